"""Whether a sentence's `weight` tells how much the verdict rests on it."""
