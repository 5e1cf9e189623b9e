"""A mean over claims, with its interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from claimgraph.studies.figures import INK
from claimgraph.studies.verdicts.claims import FEWEST

_RESAMPLES = 1000

Estimate = Mapping[str, Any]
"""`mean`, its 95% `interval`, the `count` of claims, and the mean under each of the `seeds`."""


def estimate(values: ArrayLike) -> Estimate | None:
    """From [claims] or [seeds, claims], with NaN where a claim has no value. None if too few have one.

    The interval is a bootstrap that draws both the claims and the seeds.
    """
    table = np.atleast_2d(np.asarray(values, float))
    table = table[:, ~np.isnan(table).any(0)]
    if table.shape[1] < FEWEST:
        return None
    draw = np.random.default_rng(0)
    seeds, claims = (draw.multinomial(size, np.full(size, 1 / size), _RESAMPLES) / size for size in table.shape)
    interval = np.quantile(((seeds @ table) * claims).sum(1), [0.025, 0.975])
    return {
        "mean": float(table.mean()),
        "interval": interval.tolist(),
        "count": table.shape[1],
        "seeds": table.mean(1).tolist(),
    }


def estimates(measures: Mapping[str, ArrayLike]) -> dict[str, Estimate | None]:
    return {name: estimate(values) for name, values in measures.items()}


def mean_of(found: Estimate | None) -> float | None:
    return None if found is None else float(found["mean"])


def shown(found: Estimate | None, *, scale: float = 100, digits: int = 1) -> str:
    """As "81.2 ± 0.4 (78.0 to 84.0)", where ± is the standard deviation over seeds, if they differ."""
    if found is None:
        return "–"
    mean, low, high = (f"{scale * value:z.{digits}f}" for value in (found["mean"], *found["interval"]))
    spread = f" ± {scale * np.std(found['seeds'], ddof=1):.{digits}f}" if np.ptp(found["seeds"]) else ""
    return f"{mean}{spread} ({low} to {high})"


def draw_estimates(
    axes: Axes, found: Mapping[str, Estimate | None], colours: Sequence[str], scale: float = 100
) -> None:
    """A row for each from the top down: a dot at its mean, on a line along its interval."""
    for row, (own, colour) in enumerate(zip(found.values(), colours, strict=True)):
        if own:
            axes.plot([scale * end for end in own["interval"]], [row, row], color=colour)
            axes.plot(scale * own["mean"], row, "o", color=colour, markersize=4)
    axes.set_yticks(range(len(found)), list(found), color=INK)
    axes.set_ylim(len(found) - 0.5, -0.5)
    axes.tick_params("y", length=0)
