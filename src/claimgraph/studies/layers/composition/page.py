"""The figures and the report of `lab composition`."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from claimgraph.studies.figures import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, layer_axis, panels, with_band
from claimgraph.studies.page import Page, Plot, Section, Table, counted, percent

if TYPE_CHECKING:
    from claimgraph.studies.layers.composition.study import CompositionStudy

_SCHEMES = {
    "left_to_right": ("Left to right", BLUE),
    "right_to_left": ("Right to left", GREEN),
    "bag_of_words": ("Bag of words", GREY),
    "bidirectional": ("Bidirectional", PURPLE),
    "tree": ("Tree", RED),
    "random_tree": ("Random tree", ORANGE),
}


def composition_page(study: "CompositionStudy") -> Page:
    names, schemes = [_SCHEMES[name][0] for name in study.schemes], study.schemes.values()
    errors = [
        [
            layer + 1,
            f"{mean:.3g}",
            *(f"{own['error'][layer]:.3g} ({percent(own['error'][layer] / mean)})" for own in schemes),
        ]
        for layer, mean in enumerate(study.mean_error)
    ]
    roles = [
        ["Roles", *(f"{own['roles']:,}" for own in schemes)],
        ["Unknown (%)", *(percent(own["unknown"]) for own in schemes)],
    ]
    fits = Section(
        "Six schemes of roles",
        "Each piece is bound to a role, such as its place or its path in the parse, and a network learns to give a "
        "layer's [CLS] vector from the sum. The scheme with the least error describes the layer best. Layers differ in "
        "variance, so an error is also given as a share of that of predicting the mean.",
        [
            Plot(
                "schemes",
                "On the right, a scheme above zero fits worse than the tree. The bands are 95% intervals over test "
                "sentences, and leave out the chance of training.",
                _figure(study),
            ),
            Table("Mean squared error, and the variance left in percent.", ["Layer", "Mean", *names], errors),
            Table("Roles that were learned, and test pieces that had none of them.", ["", *names], roles),
        ],
    )
    facts = {"Sentences": counted(study.sentences), "Sentences dropped": counted(study.dropped)}
    if doubt := study._doubt():
        facts["Do not rank the schemes"] = doubt
    return Page("Composition by layer", facts, [fits, study._tree._section()])


def _figure(study: "CompositionStudy") -> Figure:
    figure, (left, right) = panels(1, 2, 2.8)
    scale, of_tree = 100 / study.mean_error, study.schemes["tree"]["error"]
    for name, own in study.schemes.items():
        label, colour = _SCHEMES[name]
        left.plot(range(1, len(scale) + 1), scale * own["error"], color=colour, label=label, marker="o", markersize=2)
        with_band(right, scale * (own["error"] - of_tree), scale * own["margin"], colour, label, first=1)
    for axes, label in ((left, "Variance left (%)"), (right, "Points more than the tree")):
        axes.set(ylabel=label)
        layer_axis(axes, len(scale))
    figure.legend(
        *left.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=len(_SCHEMES),
        columnspacing=0.8,
        handlelength=1.2,
    )
    return figure
