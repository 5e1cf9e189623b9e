"""Graphs, a task on them, and padded batches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from claimgraph.studies.cache import fingerprint

Floats = NDArray[np.float32]

_REACH = (0.1 * np.pi) ** 2
_WIDEST_LAYER = 512


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    """It has either `edges` or `positions`.

    Attributes:
        features: [nodes, features], or [nodes] with the place of the 1 in each node's one-hot vector.
        edges: [2, edges], with each edge in one direction.
        positions: [nodes, 2], in the unit square. All nodes are joined, the more weakly the farther apart.
        target: [nodes]: the attention to learn or to be scored against. It sums to 1, or is all zeros.
    """

    features: NDArray[Any]
    label: int
    edges: NDArray[np.int32] | None = None
    positions: Floats | None = None
    target: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.features)

    def fill(self, adjacency: Floats) -> None:
        """Writes the edges' weights into the corner of a matrix of zeros."""
        if self.edges is not None:
            adjacency[self.edges[0], self.edges[1]] = adjacency[self.edges[1], self.edges[0]] = 1
        elif self.positions is not None:
            rows, columns = (line[:, None] - line for line in self.positions.T)
            # The distance is not squared, as in all the published results.
            adjacency[: self.size, : self.size] = np.exp(np.sqrt(rows * rows + columns * columns) / -_REACH)
            np.fill_diagonal(adjacency, 0)


@dataclass(frozen=True, eq=False)
class Task:
    """`classes` is None where the label is a count. `facts` tell where the graphs came from."""

    name: str
    train: Sequence[Graph]
    tests: Mapping[str, Sequence[Graph]]
    features: int
    classes: int | None
    facts: Mapping[str, str] = field(default_factory=dict)


class Batch(NamedTuple):
    """[graphs, nodes, features], [graphs, nodes, nodes], [graphs, nodes] twice, and [graphs]."""

    features: Tensor
    adjacency: Tensor
    mask: Tensor
    target: Tensor
    labels: Tensor


def collate(graphs: Sequence[Graph], features: int, device: torch.device) -> Batch:
    sizes = np.array([graph.size for graph in graphs])
    mask = np.arange(sizes.max()) < sizes[:, None]
    inputs = np.zeros((*mask.shape, features), np.float32)
    adjacency = np.zeros((*mask.shape, mask.shape[1]), np.float32)
    target = np.zeros(mask.shape, np.float32)
    joined = np.concatenate([graph.features for graph in graphs])
    if joined.ndim == 1:
        inputs[*mask.nonzero(), joined] = 1
    else:
        inputs[mask] = joined
    if targets := [graph.target for graph in graphs if graph.target is not None]:
        target[mask] = np.concatenate(targets)
    for graph, matrix in zip(graphs, adjacency, strict=True):
        graph.fill(matrix)
    labels = np.array([graph.label for graph in graphs], np.int64)
    return Batch(*(torch.from_numpy(array).to(device) for array in (inputs, adjacency, mask, target, labels)))


def by_size(graphs: Sequence[Graph], numbers: int) -> Iterator[list[int]]:
    """The graphs' places, in groups of like size for which a layer holds about `numbers` numbers, or alone."""
    group: list[int] = []
    for size, place in sorted((graph.size, place) for place, graph in enumerate(graphs)):
        if group and (len(group) + 1) * size * (size + _WIDEST_LAYER) > numbers:
            yield group
            group = []
        group.append(place)
    if group:
        yield group


def graphs_fingerprint(graphs: Sequence[Graph]) -> str:
    parts = ((graph.features, graph.label, graph.edges, graph.positions, graph.target) for graph in graphs)
    return fingerprint(*(part for five in parts for part in five))
