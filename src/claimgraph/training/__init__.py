"""Trains verifiers and rankers: rows, examples, the loop, and the folder that a run leaves."""
