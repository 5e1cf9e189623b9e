"""From a case to its verdict: read the premises, weigh the readings, decide, and mark the words at fault."""
