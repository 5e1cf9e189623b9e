"""Attention diagrams: tokens in two columns, and a line from left to right as opaque as each weight."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from numpy.typing import NDArray

from claimgraph.reports.wording import visible
from claimgraph.studies.figures import BLUE, INK, RED, WIDTH, panels

_FAINTEST = 0.01
_LONGEST_LABEL = 14
_ROW_INCHES = 0.125


@dataclass(frozen=True, eq=False)
class Diagram:
    """`weights` is [labels, labels]. Lines from the `sources` are orange; they and their `targets` are in bold."""

    title: str
    labels: Sequence[str]
    weights: NDArray[np.float32]
    sources: Collection[int] = ()
    targets: Collection[int] = ()


def cropped(weights: NDArray[np.float32], kept: Sequence[int]) -> NDArray[np.float32]:
    """The rows and columns of the kept tokens, with each row made to sum to 1 again."""
    part: NDArray[np.float32] = weights[np.ix_(kept, kept)]
    part /= np.maximum(part.sum(-1, keepdims=True), np.finfo(np.float32).tiny)
    return part


def draw_diagrams(diagrams: Sequence[Diagram], columns: int) -> Figure:
    """A full row has `columns` diagrams."""
    width = WIDTH * max(min(columns, len(diagrams)) / columns, 0.4)
    columns = min(columns, len(diagrams))
    rows, longest = math.ceil(len(diagrams) / columns), max(len(diagram.labels) for diagram in diagrams)
    figure, grid = panels(rows, columns, rows * (longest * _ROW_INCHES + 0.5), width=width)
    figure.set_layout_engine("constrained", w_pad=0.08)
    for axes in grid:
        axes.set_axis_off()
    for axes, diagram in zip(grid, diagrams, strict=False):
        _draw(axes, diagram)
        axes.set(xlim=(0, 1), ylim=(longest - 0.5, -0.5))
    return figure


def _draw(axes: Axes, diagram: Diagram) -> None:
    pairs = sorted(np.argwhere(diagram.weights >= _FAINTEST).tolist(), key=lambda pair: pair[0] in diagram.sources)
    colours = [to_rgba(RED if i in diagram.sources else BLUE, min(1, float(diagram.weights[i, j]))) for i, j in pairs]
    widths = [2 if i in diagram.sources else 0.8 if diagram.sources else 1.1 for i, _ in pairs]
    axes.add_collection(LineCollection([[(0, i), (1, j)] for i, j in pairs], colors=colours, linewidths=widths))
    for place, label in enumerate(diagram.labels):
        shown = visible(label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…")
        for x, align, marked in ((-0.04, "right", diagram.sources), (1.04, "left", diagram.targets)):
            colour, weight = (RED, "bold") if place in marked else (INK, "normal")
            axes.text(x, place, shown, ha=align, va="center", size=6.5, color=colour, weight=weight)
    axes.set_title(visible(diagram.title), loc="center", size=8)
