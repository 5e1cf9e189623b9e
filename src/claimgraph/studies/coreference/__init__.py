"""Heads as pickers of antecedents (Clark et al. 2019, section 4.3)."""
