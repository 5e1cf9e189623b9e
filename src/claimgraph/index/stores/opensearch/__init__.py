"""An index on an OpenSearch server, for a corpus that many machines share."""
