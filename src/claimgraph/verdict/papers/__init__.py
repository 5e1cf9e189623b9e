"""GEAR, KGAT and their baselines: evidence graphs over an encoder that may be trained with them."""
