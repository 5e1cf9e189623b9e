"""From a claim to the sentences that may settle it: search, ranking and the second hop."""
