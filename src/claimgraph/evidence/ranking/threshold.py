"""GEAR's threshold τ (Zhou et al. 2019, section 3.1)."""

import math
from collections.abc import Sequence

from claimgraph.core.records import Candidate


def above_threshold(ranked: Sequence[Candidate], threshold: float) -> list[Candidate]:
    """Those whose share of the softmax over all the claim's scores is at least `threshold`.

    ESIM's score is the logarithm of its ensemble's probability, so there the share is that probability.
    """
    top = max((candidate.score for candidate in ranked), default=0.0)
    odds = [math.exp(candidate.score - top) for candidate in ranked]
    least = threshold * sum(odds)
    return [candidate for candidate, value in zip(ranked, odds, strict=True) if value >= least]
