"""GCN, GIN and ChebyGIN as one graph layer, and the networks that score nodes for attention."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from claimgraph.studies.pooling.settings import Architecture

_SCORER_WIDTH = 32


class Neighbours(NamedTuple):
    """`weights` are [graphs, nodes, nodes] and `degrees` [graphs, nodes, 1]. Both are zero at padded nodes."""

    weights: Tensor
    degrees: Tensor

    @classmethod
    def among(cls, adjacency: Tensor, mask: Tensor, *, loops: bool) -> "Neighbours":
        """Of the subgraph that `mask` induces: L = -D^-1/2 A D^-1/2, or with `loops` D^-1/2 (A + I) D^-1/2."""
        real = mask.unsqueeze(2).to(adjacency.dtype)
        degrees = (adjacency @ real + loops) * real
        scale = (degrees + 1e-5).rsqrt() * real
        weights = (adjacency * (scale if loops else -scale)).mul_(scale.mT)
        if loops:
            weights.diagonal(dim1=1, dim2=2).add_(scale.squeeze(2).square())
        return cls(weights, degrees)


def aggregate(features: Tensor, neighbours: Neighbours, order: int, *, summed: bool) -> Tensor:
    """[graphs, nodes, features] to [graphs, nodes, order · features]: the Chebyshev terms T_k(L) X.

    Order 1 is one step over the graph with loops. `summed` multiplies by the degree what came from the neighbours.
    """
    step = neighbours.weights.bmm(features)
    if order == 1:
        return step * neighbours.degrees if summed else step
    terms = [features, step]
    while len(terms) < order:
        terms.append(terms[-2].baddbmm(neighbours.weights, terms[-1], beta=-1, alpha=2))
    return torch.cat([features, *(term * neighbours.degrees if summed else term for term in terms[1:])], 2)


class GraphLayer(nn.Module):
    def __init__(self, inputs: int, outputs: int, order: int, *, summed: bool, hidden: int = 0) -> None:
        super().__init__()
        self.inputs, self.order, self.summed = inputs, order, summed
        widths = [order * inputs, hidden, outputs] if hidden else [order * inputs, outputs]
        self.linears = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))

    def forward(self, features: Tensor, neighbours: Neighbours) -> Tensor:
        """Before the last ReLU. A padded node gets features too, which reach no other node."""
        features = aggregate(features, neighbours, self.order, summed=self.summed)
        for number, linear in enumerate(self.linears):
            features = linear(features.relu() if number else features)
        return features


class Projection(nn.Module):
    """Scores a node by its input to the layer before the pooling, through one vector or one hidden layer."""

    def __init__(self, inputs: int, *, hidden: bool) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(inputs, _SCORER_WIDTH), nn.ReLU()) if hidden else nn.Identity()
        self.vector = nn.Linear(_SCORER_WIDTH if hidden else inputs, 1, bias=False)
        if not hidden:
            nn.init.normal_(self.vector.weight)

    def forward(self, before: Tensor, after: Tensor, neighbours: Neighbours) -> Tensor:
        scores: Tensor = self.vector(self.hidden(before))
        return scores.squeeze(2)


class GraphScorer(nn.Module):
    """Scores a node by a graph network of its own, on the output of the layer before the pooling."""

    def __init__(self, inputs: int, main: Architecture) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GraphLayer(*pair, min(main.order, 2), summed=main.aggregation == "sum")
            for pair in pairwise([inputs, _SCORER_WIDTH, _SCORER_WIDTH, 1])
        )

    def forward(self, before: Tensor, after: Tensor, neighbours: Neighbours) -> Tensor:
        for number, layer in enumerate(self.layers):
            after = layer(after.relu() if number else after, neighbours)
        return after.squeeze(2)


def multiply_adds(module: nn.Module, nodes: Tensor) -> Tensor:
    """In the matrix products of a layer or a scorer, for graphs of `nodes` nodes with a dense adjacency."""
    parts = list(module.modules())
    per_node = sum(part.weight.numel() for part in parts if isinstance(part, nn.Linear))
    per_pair = sum(max(part.order - 1, 1) * part.inputs for part in parts if isinstance(part, GraphLayer))
    return nodes * (per_node + nodes * per_pair)
