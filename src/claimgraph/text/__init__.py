"""Plain-text tools: sentence spans, normalisation and search terms."""
