"""Finds the sentences that may bear on a claim, without a model."""
