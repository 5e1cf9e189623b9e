"""Judges a claim from its ranked evidence."""
