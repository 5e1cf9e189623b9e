"""From a text to its claims: spans, what to skip, and wording that stands alone."""
