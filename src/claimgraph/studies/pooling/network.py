"""A graph network that may attend to its nodes and drop some, between its layers."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from claimgraph.studies.pooling.graphs import Batch
from claimgraph.studies.pooling.layers import GraphLayer, GraphScorer, Neighbours, Projection, multiply_adds
from claimgraph.studies.pooling.settings import Architecture, Pooling
from claimgraph.training.supervision import keep_above, keep_top, renormalised

_MOST_SCORE = 60
_NO_SCORE = -1e4  # Not -inf, for which a graph with no node left would give NaN.


class Stage(NamedTuple):
    """One pooling. Each is [graphs, nodes] over the nodes that reached it, in their first order."""

    attention: Tensor
    target: Tensor
    mask: Tensor
    kept: Tensor


class Network(nn.Module):
    def __init__(self, features: int, outputs: int, architecture: Architecture, pooling: Pooling | None) -> None:
        super().__init__()
        self.features, self.architecture, self.pooling = features, architecture, pooling
        widths, summed = [features, *architecture.widths], architecture.aggregation == "sum"
        self.layers = nn.ModuleList(
            GraphLayer(*pair, architecture.order, summed=summed, hidden=architecture.hidden)
            for pair in pairwise(widths)
        )
        self.dropout = nn.Dropout(architecture.dropout)
        self.output = nn.Linear(widths[-1], outputs)
        # Drawn last, so that a seed starts the layers alike under every method.
        self.scorers = nn.ModuleDict()
        if pooling and pooling.attention != "true":
            for layer in pooling.after:
                self.scorers[str(layer)] = (
                    GraphScorer(widths[layer], architecture)
                    if pooling.attention == "gnn"
                    else Projection(widths[layer - 1], hidden=pooling.attention == "mlp")
                )

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def forward(self, batch: Batch) -> tuple[Tensor, list[Stage]]:
        """The outputs, [graphs, outputs], and the poolings. A graph with no node left reads out as zeros."""
        features, adjacency, mask, target, _ = batch
        neighbours, stages = None, []
        for number, layer in enumerate(self.layers, 1):
            neighbours = neighbours or Neighbours.among(adjacency, mask, loops=self.architecture.order == 1)
            before, features = features, layer(features, neighbours).relu()
            if self.pooling and number in self.pooling.after:
                attention = target = renormalised(target, mask)
                if self.scorers:
                    attention = _softmax(self.scorers[str(number)](before, features, neighbours), mask)
                stages.append(Stage(attention, target, mask, _kept(attention.detach(), mask, self.pooling)))
                features, adjacency, mask, target = _subgraph(features, adjacency, stages[-1])
                neighbours = None
        features = features * mask.unsqueeze(2)  # None is negative, so these zeros never exceed a real maximum.
        read = features.sum(1) if self.architecture.readout == "sum" else features.max(1).values
        return self.output(self.dropout(read)), stages

    def multiply_adds(self, mask: Tensor, stages: Sequence[Stage]) -> Tensor:
        """For each graph of a batch that gave these `stages`, were it read alone."""
        nodes, remaining = mask.sum(1), iter(stages)
        total = torch.full_like(nodes, self.output.weight.numel())
        for number, layer in enumerate(self.layers, 1):
            total += multiply_adds(layer, nodes)
            if str(number) in self.scorers:
                total += multiply_adds(self.scorers[str(number)], nodes)
            if self.pooling and number in self.pooling.after:
                nodes = next(remaining).kept.sum(1)
        return total


def _softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.clamp(-_MOST_SCORE, _MOST_SCORE).where(mask, _NO_SCORE).softmax(1) * mask


def _kept(attention: Tensor, mask: Tensor, pooling: Pooling) -> Tensor:
    if pooling.top_k is None:
        return keep_above(attention, mask, pooling.threshold)
    return keep_top(attention, mask, pooling.top_k)


def _subgraph(features: Tensor, adjacency: Tensor, stage: Stage) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The features times the attention, the adjacency, the mask and the target, cut down to the kept nodes."""
    width = max(int(stage.kept.sum(1).max()), 1)
    order = stage.kept.byte().argsort(dim=1, descending=True, stable=True)[:, :width]
    places = order + stage.kept.shape[1] * torch.arange(len(order), device=order.device).unsqueeze(1)

    def rows(values: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, places.flatten()).view(*order.shape, -1)

    scaled = rows(features) * stage.attention.gather(1, order).unsqueeze(2)
    among = rows(adjacency).gather(2, order.unsqueeze(1).expand(-1, width, -1))
    return scaled, among, stage.kept.gather(1, order), stage.target.gather(1, order)
