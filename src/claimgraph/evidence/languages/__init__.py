"""Evidence for a claim where it, or a source, is not in English."""
