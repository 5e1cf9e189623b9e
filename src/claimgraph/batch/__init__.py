"""Streaming runs over many claims: their output files, resuming, and Ray."""
