"""The look of the lab's figures: a paper's text width, 8-point type, and colours that the colour-blind tell apart."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

WIDTH = 6.75
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"
INK, GREY, PALE = "#1f2328", "#7a7f87", "#c9ccd1"

BEHAVIOURS = {
    "other": (PALE, "o"),
    "[SEP]": (BLUE, "s"),
    "[CLS]": (RED, "D"),
    "punctuation": (GREEN, "P"),
    "broad": (SKY, "o"),
    "next": (ORANGE, ">"),
    "previous": (PURPLE, "<"),
}
"""The colour and the marker of each kind of head."""

_NOT_XML = re.compile("\ufffe|\uffff".encode())  # One of them in a label would keep the whole SVG from opening.

_STYLE = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "savefig.dpi": 300,
    "svg.fonttype": "none",
    "svg.hashsalt": "claimgraph",
    "text.parse_math": False,
}


@contextmanager
def paper_style() -> Iterator[None]:
    """A letter that the font lacks is a box in a PNG. In an SVG it is text, and the reader's fonts show it."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def panels(
    rows: int, columns: int, height: float, *, width: float = WIDTH, **options: Any
) -> tuple[Figure, list[Axes]]:
    figure = Figure((width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def render_figure(figure: Figure, kind: str) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, metadata={"Date": None} if kind == "svg" else None)
    return _NOT_XML.sub("\ufffd".encode(), stream.getvalue()) if kind == "svg" else stream.getvalue()


def by_layer(axes: Axes, values: NDArray[np.floating[Any]], colour: str, label: str, shift: float = 0.0) -> None:
    """From [layers, heads]: a dot for each head, and a line through the layers' means."""
    layers = np.arange(1, len(values) + 1) + shift
    axes.scatter(layers.repeat(values.shape[1]), values.ravel(), s=5, color=colour, alpha=0.45, linewidths=0)
    axes.plot(layers, values.mean(1), color=colour, label=label)
    layer_axis(axes, len(values))


def layer_axis(axes: Axes, last: int, *, first: int = 1, ticks: int = 12) -> None:
    axes.set(xlabel="Layer", xlim=(first - 0.5, last + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, min_n_ticks=1))


def with_band(axes: Axes, values: Any, margins: Any, colour: str, label: str, *, first: int = 0, **line: Any) -> None:
    """A value for each layer from `first`, in a band that reaches `margins` to either side."""
    layers, values = np.arange(first, first + len(values)), np.asarray(values, float)
    axes.fill_between(layers, values - margins, values + margins, color=colour, alpha=0.15, linewidth=0)
    axes.plot(layers, values, color=colour, label=label, **line)


def head_grid(axes: Axes, values: NDArray[np.floating[Any]], top: float) -> Any:
    """[layers, heads] as a heat map, with layer 1 at the top. Returns what a colour bar is made from."""
    layers, heads = values.shape
    mesh = axes.pcolormesh(
        np.arange(heads + 1) + 0.5, np.arange(layers + 1) + 0.5, values, cmap="Blues", vmin=0, vmax=top
    )
    axes.set(xlabel="Head", ylabel="Layer", ylim=(layers + 0.5, 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return mesh


def bars(axes: Axes, shares: Mapping[str, float], stressed: Sequence[bool], label: str) -> None:
    """Fractions as bars in percent, from the top down. Those not stressed are grey."""
    colours = [BLUE if is_stressed else PALE for is_stressed in stressed]
    drawn = axes.barh(list(shares), [100 * share for share in shares.values()], 0.7, color=colours)
    axes.bar_label(drawn, fmt="%.1f", padding=2, size=7)
    axes.set(xlabel=label, xlim=(0, 100), ylim=(len(shares) - 0.4, -0.6))
    axes.tick_params("y", length=0)
