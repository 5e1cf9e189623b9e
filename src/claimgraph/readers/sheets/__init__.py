"""Reads spreadsheets as they are shown."""
