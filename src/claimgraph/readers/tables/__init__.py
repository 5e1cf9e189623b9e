"""Turns a grid of cells into rows that can be read alone, whatever format it came from."""
