"""One verdict, opened up."""
