"""Heads as dependency parsers, alone and together (Clark et al. 2019, sections 4.2 and 5)."""
