"""Ten sentence tasks (Conneau et al. 2018), probed at each layer."""
