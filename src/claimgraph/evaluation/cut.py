"""Fits the risk above which a text is flagged to people's labels, and says how well such a cut does on new texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimgraph.core.shares import share

_RESAMPLES = 200
_FOLDS = 10
_SUREST = 1e-4

Risks = NDArray[np.float64]


def fit_cut(sound: Risks, faulty: Risks, recall: float | None = None) -> float:
    """The cut with the best balanced accuracy, or else the highest that flags the share `recall` of faulty texts.

    The best cut of one sample jumps about, so this is the mean, in logits, of those of many resamples.
    """
    if recall is not None:
        kept = np.sort(faulty)[max(0, int((len(faulty) + 1) * (1 - recall) + 1e-9) - 1)]
        return max(0.0, float(np.nextafter(kept, 0)))
    draw, sides = np.random.default_rng(0), [_logits(np.sort(own)) for own in (sound, faulty)]
    if sides[0][-1] < sides[1][0]:
        cuts = [(sides[0][-1] + sides[1][0]) / 2]
    else:
        cuts = [_best_cut(*(np.sort(draw.choice(own, len(own))) for own in sides)) for _ in range(_RESAMPLES)]
    return float(1 / (1 + np.exp(-np.mean(cuts))))


def _best_cut(sound: Risks, faulty: Risks) -> float:
    """Both are sorted. It lies halfway between two neighbouring values."""
    values = np.unique(np.concatenate([sound, faulty]))
    cuts = (values + np.append(values[1:], values[-1])) / 2
    passed, missed = (np.searchsorted(own, cuts, "right") / len(own) for own in (sound, faulty))
    return float(cuts[np.argmax(passed - missed)])


def _logits(risks: Risks) -> Risks:
    return np.log((risks + _SUREST) / (1 - risks + _SUREST))


def cross_validated(sound: Risks, faulty: Risks, recall: float | None = None) -> dict[str, Any]:
    """Each text is judged by a cut that was fitted without it. It takes at least two texts of each kind."""
    draw = np.random.default_rng(0)
    sides = [draw.permutation(np.sort(own)) for own in (sound, faulty)]
    flagged: tuple[list[bool], list[bool]] = ([], [])
    for fold in range(_FOLDS):
        held = [np.arange(len(own)) % _FOLDS == fold for own in sides]
        cut = fit_cut(sides[0][~held[0]], sides[1][~held[1]], recall)
        for own, risks, is_held in zip(flagged, sides, held, strict=True):
            own += (risks[is_held] > cut).tolist()
    return flagging(*flagged)


def flagging(sound: Sequence[bool], faulty: Sequence[bool]) -> dict[str, Any]:
    """From whether each sound and each faulty text was flagged."""
    shares = {
        "precision": share(sum(faulty), sum(faulty) + sum(sound)),
        "recall": share(sum(faulty), len(faulty)),
        "sound_passed": share(len(sound) - sum(sound), len(sound)),
    }
    return {
        **{name: own.value for name, own in shares.items()},
        "balanced_accuracy": (shares["recall"].value + shares["sound_passed"].value) / 2,
        "intervals": {name: [own.low, own.high] for name, own in shares.items()},
    }


def auc(sound: Risks, faulty: Risks) -> float:
    """The chance that a faulty text has a higher risk than a sound one. A tie counts half."""
    ranked = np.sort(sound)
    below = np.searchsorted(ranked, faulty, "left") + np.searchsorted(ranked, faulty, "right")
    return float(below.mean() / 2 / len(sound))
