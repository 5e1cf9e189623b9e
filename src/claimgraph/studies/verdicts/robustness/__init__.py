"""What a fabricated page, or unrelated sentences, do to a verdict."""
