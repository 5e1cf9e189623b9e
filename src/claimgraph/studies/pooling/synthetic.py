"""COLORS and TRIANGLES: random graphs in which something is to be counted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count, islice

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from claimgraph.studies.pooling.graphs import Graph, Task

GREEN = 1
_COLOURS = 4
_DEGREES = 14
_MOST = 10
_SMALL = range(4, 26)

_Seen = set[tuple[int, bytes, bytes]]


def colors(train: int, test: int, seed: int) -> Task:
    """Count the green nodes. `large_c` has the graphs of `large`, with new colours on the other nodes."""
    rng, seen = np.random.default_rng(seed), _Seen()
    training, orig, large = (
        list(islice(_coloured(sizes, rng, seen), number))
        for sizes, number in ((_SMALL, train), (_SMALL, test), (range(26, 201), test))
    )
    tests = {"orig": orig, "large": large, "large_c": [_recoloured(graph, rng) for graph in large]}
    return Task("COLORS", training, tests, _COLOURS, None, {"Task": "Count the green nodes, from 0 to 10"})


def triangles(train: int, test: int, seed: int) -> Task:
    """Count the triangles. A node's feature is its degree."""
    rng, seen = np.random.default_rng(seed), _Seen()
    training, orig, large = (
        _with_triangles(sizes, number, rng, seen)
        for sizes, number in ((_SMALL, train), (_SMALL, test), (range(26, 101), test))
    )
    facts = {"Task": "Count the triangles, from 1 to 10"}
    return Task("TRIANGLES", training, {"orig": orig, "large": large}, _DEGREES, None, facts)


def _coloured(sizes: range, rng: Generator, seen: _Seen) -> Iterator[Graph]:
    for turn in count():
        for size in rng.permutation(sizes).tolist():
            label = (turn + size) % (min(size, _MOST) + 1)
            colours = 2 * rng.integers(2, size=size)
            colours[rng.permutation(size)[:label]] = GREEN
            target = (colours == GREEN).astype(np.float32) / max(label, 1)
            graph = Graph(np.eye(_COLOURS, dtype=np.float32)[colours], label, _edges(size, rng), target=target)
            if _is_new(graph, seen):
                yield graph


def _recoloured(graph: Graph, rng: Generator) -> Graph:
    mixed = rng.integers(2, size=graph.features.shape).astype(np.float32)
    mixed[:, GREEN] = 0
    return replace(graph, features=np.where(graph.features[:, [GREEN]] == 1, graph.features, mixed))


def _with_triangles(sizes: range, number: int, rng: Generator, seen: _Seen) -> list[Graph]:
    wanted = Counter(place % _MOST + 1 for place in range(number))
    graphs: list[Graph] = []
    while len(graphs) < number:
        size = int(rng.integers(sizes.start, sizes.stop))
        edges, adjacency = _edges(size, rng), np.zeros((size, size), np.float32)
        adjacency[edges[0], edges[1]] = adjacency[edges[1], edges[0]] = 1
        through = (adjacency @ adjacency * adjacency).sum(1) / 2
        if wanted[label := int(through.sum()) // 3]:
            degrees = adjacency.sum(1).astype(np.int32).clip(max=_DEGREES - 1)
            graph = Graph(degrees, label, edges, target=through / through.sum())
            if _is_new(graph, seen):
                wanted[label] -= 1
                graphs.append(graph)
    return [graphs[place] for place in rng.permutation(number)]


def _edges(size: int, rng: Generator) -> NDArray[np.int32]:
    pairs = _pairs(size)
    number = min(int((1 + rng.random()) * size), pairs.shape[1])
    return pairs[:, np.sort(rng.choice(pairs.shape[1], number, replace=False))]


@cache
def _pairs(size: int) -> NDArray[np.int32]:
    return np.array(np.triu_indices(size, 1), np.int32)


def _is_new(graph: Graph, seen: _Seen) -> bool:
    before = len(seen)
    seen.add((graph.size, graph.features.tobytes(), np.asarray(graph.edges).tobytes()))
    return len(seen) > before
