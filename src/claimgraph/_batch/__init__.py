"""Streaming runs over many claims, and their output files."""
