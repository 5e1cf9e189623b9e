"""Which structure the [CLS] vector of each layer has (McCoy et al. 2019)."""
