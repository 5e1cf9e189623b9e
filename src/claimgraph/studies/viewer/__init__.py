"""An interactive page of the attention on one input."""
