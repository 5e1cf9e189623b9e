"""Studies of encoders. Each has a package; the modules beside them are what the studies share."""
