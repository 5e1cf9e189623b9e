"""What each head does on one input (Clark et al. 2019, sections 3.1 to 3.3)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from claimgraph.studies.inputs import Input, Maps

PerHead = NDArray[np.float64]
"""[layers, heads]"""

_SMOOTHING = 0.0001
_BROAD = 3.8 / np.log(128)  # The authors' 3.8 nats, as a share of the most that their 128 tokens allow.


def head_statistics(item: Input, maps: Maps) -> dict[str, PerHead]:
    """Means over the T rows. `next` and `previous` divide by T too, though one row has no such token."""
    length, separators = maps.shape[-1], item.separators
    to_sep = maps[..., separators].sum(-1)
    entropy = np.stack([_entropy(layer) for layer in maps])
    statistics = {
        "current": maps.diagonal(0, -2, -1).sum(-1) / length,
        "next": maps.diagonal(1, -2, -1).sum(-1) / length,
        "previous": maps.diagonal(-1, -2, -1).sum(-1) / length,
        "to_cls": maps[..., 0].mean(-1),
        "to_sep": to_sep.mean(-1),
        "to_punctuation": maps[..., item.punctuation].sum(-1).mean(-1),
        "sep_to_sep": to_sep[..., separators].mean(-1),
        "other_to_sep": to_sep[..., ~separators].mean(-1),
        "entropy": entropy.mean(-1),
        "cls_entropy": entropy[..., 0],
    }
    return {name: values.astype(np.float64) for name, values in statistics.items()}


def behaviours(statistics: Mapping[str, PerHead], uniform_entropy: float) -> list[list[str]]:
    """The authors' name for what each head mostly does. A later rule overrides an earlier one."""
    names = np.full(statistics["next"].shape, "other", dtype=object)
    names[statistics["next"] > 0.5] = "next"
    names[statistics["previous"] > 0.5] = "previous"
    names[statistics["entropy"] > _BROAD * uniform_entropy] = "broad"
    names[statistics["to_cls"] > 0.6] = "[CLS]"
    names[statistics["to_sep"] > 0.6] = "[SEP]"
    names[statistics["to_punctuation"] > 0.6] = "punctuation"
    return [list(layer) for layer in names]


def _entropy(weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """H = -Σ p ln p for each row, smoothed as p = 0.9999 A + 0.0001 / T."""
    smoothed = weights * np.float32(1 - _SMOOTHING)
    smoothed += np.float32(_SMOOTHING / weights.shape[-1])
    entropy: NDArray[np.float32] = -np.einsum("...j,...j->...", smoothed, np.log(smoothed))
    return entropy
