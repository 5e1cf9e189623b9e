"""The figure and the report of `lab weights`."""

from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from claimgraph.studies.figures import BLUE, GREY, RED, panels
from claimgraph.studies.page import Page, Plot, Section, Table

if TYPE_CHECKING:
    from claimgraph.studies.verdicts.weights.study import WeightsStudy

_FIELDS = {"heaviest": 3, "other": 3, "ratio": 1}


def weights_page(study: "WeightsStudy") -> Page:
    rows = [
        [
            group.capitalize(),
            own["count"],
            *(
                "{1:.{0}f} ({2:.{0}f} to {3:.{0}f})".format(digits, own[field], *own["intervals"][field])
                for field, digits in _FIELDS.items()
            ),
        ]
        for group, own in study.changes.items()
    ]
    section = Section(
        "Removing a sentence",
        "Each sentence that has a weight is removed in turn, and the claim is judged again. If the weights are "
        "faithful, the probability of the verdict's label moves most without the heaviest. It moves little when "
        "another sentence says the same, or when the verdict is not enough info either way.",
        [
            Plot("weights", "A dot for each sentence.", _figure(study)),
            Table(
                "The mean size of the change, with 95% intervals over claims.",
                ["Verdicts", "Count", "Without the heaviest", "Without another", "Ratio"],
                rows,
            ),
        ],
    )
    facts = {"Claims": f"{study.claims:,}, of which {len(study.removals):,} have several sentences with a weight"}
    return Page("Are the weights faithful?", facts, [section])


def _figure(study: "WeightsStudy") -> Figure:
    figure, (axes,) = panels(1, 1, 2.8, width=4.2)
    axes.axhline(0, color=GREY, linewidth=0.6)
    for label, colour, part in (("Another", BLUE, slice(1, None)), ("The heaviest", RED, slice(1))):
        x, y = ([value for own in study.removals for value in own[field][part]] for field in ("weights", "changes"))
        axes.scatter(x, y, s=6, color=colour, alpha=0.5, linewidths=0, label=label)
    axes.set(xlabel="Weight", ylabel="Change in the label's probability", xlim=(0, 1))
    figure.legend(loc="outside upper center", ncols=2, markerscale=2)
    return figure
