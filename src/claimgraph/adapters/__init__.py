"""claimgraph in other tools' runners. Each module needs its tool, and none is needed by the rest of the package."""
