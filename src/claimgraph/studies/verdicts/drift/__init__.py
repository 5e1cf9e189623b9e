"""What training changed in an encoder."""
