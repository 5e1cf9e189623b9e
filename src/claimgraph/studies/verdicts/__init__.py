"""What decides a verdict: studies of a whole verifier."""
