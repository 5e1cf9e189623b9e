"""One layer's weights, in the same terms for every architecture and every way of running it."""

from collections.abc import Mapping
from typing import NamedTuple

from torch import Tensor

Affine = tuple[Tensor, Tensor]
"""A weight and a bias."""


class Positions(NamedTuple):
    """DeBERTa's position queries and keys, each [buckets, width], and the bucket of each distance i-j about 0."""

    queries: Tensor
    keys: Tensor
    buckets: Tensor


class LayerWeights(NamedTuple):
    """`linears`, `norms` and `channels` go by the names of `Layer`'s fields. Only int8 has `channels`."""

    heads: int
    linears: Mapping[str, Affine]
    channels: Mapping[str, Tensor]
    norms: Mapping[str, Affine]
    epsilon: float
    positions: Positions | None
