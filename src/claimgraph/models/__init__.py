"""Models that read a pair of texts: finding them, loading them, and running them fast."""
