"""PDF holds only placed characters and lines, so its structure is inferred."""
