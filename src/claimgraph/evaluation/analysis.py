"""What lies behind a score: its interval, the confusion of labels, and whether probabilities mean what they say."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from claimgraph.core.records import LABELS

_BINS = 10
_RESAMPLES = 1000

_Item = TypeVar("_Item")


def confusion(labels: Sequence[tuple[str, str]]) -> dict[str, dict[str, int]]:
    """From pairs of a predicted and a gold label, the counts by gold label and then by predicted."""
    counts = Counter(labels)
    return {gold: {predicted: counts[predicted, gold] for predicted in LABELS} for gold in LABELS}


def calibration_error(verdicts: Sequence[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy, over ten bins of equal width (Guo et al. 2017).

    A verdict is its confidence, and whether it was right.
    """
    gaps: dict[int, float] = defaultdict(float)
    for confidence, is_right in verdicts:
        gaps[min(int(confidence * _BINS), _BINS - 1)] += confidence - is_right
    return sum(map(abs, gaps.values())) / len(verdicts)


def intervals(
    score: Callable[[Sequence[_Item]], Mapping[str, float]], items: Sequence[_Item]
) -> dict[str, list[float]]:
    """The middle 95% of each figure, over seeded resamples of the items."""
    draw = random.Random(0)
    samples = [score(draw.choices(items, k=len(items))) for _ in range(_RESAMPLES)]
    ranked = {name: sorted(sample[name] for sample in samples) for name in samples[0]}
    tail = _RESAMPLES // 40
    return {name: [values[tail], values[-1 - tail]] for name, values in ranked.items()}
