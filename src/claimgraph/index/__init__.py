"""Joins readers to stores: the indexes that users keep, and the cache behind `--source`."""
