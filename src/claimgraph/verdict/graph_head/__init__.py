"""The default verifier: a small trained graph over what a frozen NLI model has read."""
