"""Whether each layer knows the number of a hidden verb (Linzen et al. 2016)."""
