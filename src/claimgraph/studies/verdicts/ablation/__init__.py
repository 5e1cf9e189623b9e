"""What a verifier loses without each of its parts."""
