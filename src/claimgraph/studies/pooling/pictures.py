"""Test graphs, drawn with each method's attention."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from claimgraph.studies.figures import GREEN, GREY, PALE, WIDTH, panels
from claimgraph.studies.pooling.graphs import Floats, Graph, Task, collate
from claimgraph.studies.pooling.network import Network
from claimgraph.studies.pooling.scoring import deletion_weights

_NODES = range(2, 201)
_BEST_SIZE = 32
_CANDIDATES = 50
_STEPS = 200


class Attended(NamedTuple):
    attention: Floats
    kept: NDArray[np.bool_]


class Picture(NamedTuple):
    test: str
    graph: Graph
    methods: Mapping[str, Attended]


def pictures(task: Task, networks: Mapping[str, Network]) -> list[Picture]:
    """A graph from each test set, chosen for a size that draws well."""
    found = []
    for test, graphs in task.tests.items():
        drawable = [graph for graph in graphs if graph.size in _NODES and (graph.target is None or graph.target.any())]
        if drawable:
            best = max(_NODES) if drawable[0].edges is None else _BEST_SIZE
            graph = min(drawable[:_CANDIDATES], key=lambda graph: abs(graph.size - best))
            found.append(Picture(test, graph, {name: _attended(network, graph) for name, network in networks.items()}))
    return found


def draw_pictures(shown: Sequence[Picture]) -> Figure:
    columns = len(shown[0].methods)
    side = min(WIDTH / columns, 1.7)
    figure, grid = panels(len(shown), columns, side * len(shown) + 0.2, width=side * columns)
    for row, picture in enumerate(shown):
        places = _layout(picture.graph)
        grid[row * columns].set_ylabel(picture.test)
        for axes, (method, attended) in zip(grid[row * columns :], picture.methods.items(), strict=False):
            _draw(axes, picture.graph, places, attended)
            axes.set_title("" if row else method, loc="center")
    return figure


@torch.no_grad()
def _attended(network: Network, graph: Graph) -> Attended:
    if not network.pooling:
        return Attended(deletion_weights(network, [graph])[0], np.ones(graph.size, bool))
    first = network(collate([graph], network.features, network.device))[1][0]
    return Attended(first.attention[0].cpu().numpy(), first.kept[0].cpu().numpy())


def _draw(axes: Axes, graph: Graph, places: NDArray[np.float64], attended: Attended) -> None:
    if graph.edges is not None:
        axes.add_collection(LineCollection(list(places[graph.edges.T]), colors=PALE, linewidths=0.5, zorder=1))
    colours = np.where(np.zeros(graph.size) if graph.target is None else graph.target, GREEN, GREY)
    areas = 4 + 40 * attended.attention / (attended.attention.max() or 1)
    faces = np.where(attended.kept, colours, "#ffffff").tolist()
    axes.scatter(places[:, 0], places[:, 1], areas, faces, edgecolors=colours.tolist(), linewidths=0.6, zorder=2)
    axes.set(xticks=[], yticks=[])
    axes.margins(0.07)
    axes.spines[:].set(visible=True, color=PALE)


def _layout(graph: Graph) -> NDArray[np.float64]:
    """Without positions, Fruchterman and Reingold's springs, with a pull that keeps loose parts near."""
    if graph.positions is not None:
        return np.array([graph.positions[:, 1], -graph.positions[:, 0]], float).T
    adjacency = np.zeros((graph.size, graph.size), np.float32)
    graph.fill(adjacency)
    places = np.random.default_rng(0).normal(0, graph.size**0.5, (graph.size, 2))
    for reach in np.linspace(1, 0, _STEPS):
        apart = places[:, None] - places
        distance = np.linalg.norm(apart, axis=2).clip(min=0.01)
        force = (apart * (distance**-2 - adjacency * distance)[:, :, None]).sum(1) - 0.5 * places
        places += force * reach / np.linalg.norm(force, axis=1, keepdims=True).clip(min=1)
    return places
