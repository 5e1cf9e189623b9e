"""The figures and the report of `lab spans`."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from claimgraph.reports.wording import visible
from claimgraph.studies.figures import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PALE,
    PURPLE,
    RED,
    SKY,
    layer_axis,
    panels,
    with_band,
)
from claimgraph.studies.page import Page, Plot, Section, Table, counted

if TYPE_CHECKING:
    from claimgraph.studies.layers.spans.study import SpansStudy

_COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK)


def spans_page(study: "SpansStudy") -> Page:
    deviations = study.nmi_by_shuffle.std(1, ddof=1)
    rows = [
        [layer, *(f"{value:.3f}" for value in values)]
        for layer, values in enumerate(zip(study.nmi, deviations, study.chance, strict=True))
    ]
    caption = f"The mean and the standard deviation over {study.nmi_by_shuffle.shape[1]} shuffles."
    clusters = Section(
        "Clusters against kinds of phrase",
        "A span's vector joins the states of its first and last pieces, their product and their difference. k-means "
        "finds as many clusters as there are labels. Normalised mutual information (NMI) is 1 if the clusters of "
        "held-out spans are their labels, and near 0 if the two are unrelated.",
        [
            Plot("nmi", caption, _nmi(study, deviations)),
            Table(caption, ["Layer", "NMI", "Deviation", "Chance"], rows),
        ],
    )
    maps = Section(
        "Maps",
        "t-SNE keeps neighbours together. The distances between groups, and their sizes, mean little.",
        [Plot("span-maps", 'The spans in two dimensions. "O" is outside any chunk.', _maps(study))],
    )
    facts = {"Spans": counted(study.spans), "Spans dropped": counted(study.dropped)}
    return Page("Phrases by layer", facts, [clusters, maps])


def _nmi(study: "SpansStudy", deviations: object) -> Figure:
    figure, (axes,) = panels(1, 1, 2.2, width=3.6)
    with_band(axes, study.nmi, deviations, BLUE, "Labels", marker="o", markersize=3)
    axes.plot(study.chance, color=GREY, linestyle=":", label="Shuffled labels")
    axes.set(ylabel="NMI", ylim=(0, None))
    layer_axis(axes, len(study.nmi) - 1, first=0)
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _maps(study: "SpansStudy") -> Figure:
    figure, grid = panels(1, len(study._maps), 2.2, width=max(4.5, 1.68 * len(study._maps)))
    labels, named = np.array(study._labels), list(study.spans)[: len(_COLOURS)]
    groups = [(name, labels == name, colour) for name, colour in zip(named, _COLOURS, strict=False)]
    if (rest := ~np.isin(labels, named)).any():
        groups.append(("others", rest, PALE))
    for axes, (layer, points) in zip(grid, study._maps.items(), strict=True):
        x, y = points.T
        dots = [axes.scatter(x[own], y[own], s=2, c=colour, linewidths=0, rasterized=True) for _, own, colour in groups]
        axes.set(title=f"Layer {layer}", xticks=[], yticks=[], box_aspect=1)
        axes.spines[:].set_visible(False)
    names = [visible(name[:8]) for name, _, _ in groups]
    figure.legend(dots, names, loc="outside lower center", ncols=len(groups), markerscale=4, columnspacing=0.6)
    return figure
