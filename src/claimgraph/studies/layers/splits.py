"""The parts that a probe is trained, chosen and scored on."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

TRAIN, VALIDATION, TEST = range(3)
NAMES = ("train", "validation", "test")
Z = 1.96
_FEWEST = (40, 10, 20)
_FEWEST_OF_A_CLASS = 5

Splits = NDArray[np.intp]
"""TRAIN, VALIDATION or TEST for each example."""


def random_splits(count: int, shares: tuple[float, float], seed: int) -> Splits:
    """`shares` are those of training and validation."""
    return np.searchsorted(np.cumsum(shares) * count, np.random.default_rng(seed).permutation(count), "right")


def sizes(splits: Sequence[int] | Splits) -> dict[str, int]:
    counts = Counter(map(int, splits))
    return {name: counts[split] for split, name in enumerate(NAMES)}


def too_few(splits: Sequence[int] | Splits, labels: Sequence[Hashable] | None = None) -> str | None:
    """Why a score on these would mean nothing; None if it would."""
    counts = list(sizes(splits).values())
    if any(count < fewest for count, fewest in zip(counts, _FEWEST, strict=True)):
        found, needed = ("{:,}, {:,} and {:,}".format(*numbers) for numbers in (counts, _FEWEST))
        return f"it has {found} examples for training, validation and testing, and needs {needed}"
    if labels is None:
        return None
    seen = [Counter(label for label, own in zip(labels, splits, strict=True) if own == split) for split in range(3)]
    for name, classes in zip(NAMES, seen, strict=True):
        if len(classes) < 2:
            return f"all its {name} examples have one label"
    if seen[TRAIN][rarest := min(dict.fromkeys(labels), key=seen[TRAIN].__getitem__)] < _FEWEST_OF_A_CLASS:
        return f"the label {rarest!r} has {seen[TRAIN][rarest]} training examples, and needs {_FEWEST_OF_A_CLASS}"
    return None


def margin(share: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """Half the width of Wilson's 95% interval for a share of `count` examples."""
    spread: NDArray[np.float64] = np.sqrt(share * (1 - share) * count + Z**2 / 4)
    return Z * spread / (count + Z**2)
