"""Benchmarks: their files, their official metrics, and running the checker on them."""
