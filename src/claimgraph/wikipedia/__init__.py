"""Evidence from a live MediaWiki site."""
