"""Orders candidate sentences: a cheap lexical cut, then a cross-encoder."""
