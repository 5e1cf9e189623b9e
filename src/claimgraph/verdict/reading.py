"""One pass of the NLI model over one premise, turned into probabilities that can be trusted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Key
from claimgraph.verdict.premise import Premise

# The stock model is above 0.95 on nearly everything, right or wrong.
_TEMPERATURE = 2.3
# A search brings up whatever looks most like the claim, so its finds settle a claim less often than they seem to.
_SEARCH_PENALTY = {SUPPORTS: 0.4, REFUTES: 2.2, NOT_ENOUGH_INFO: 0.0}
# What is left of a refutation that the gate stops.
_GATED_SHARE = 0.15
_SURE = 0.76
_CONTEXT_SHARE = 0.15


@dataclass(frozen=True)
class Reading:
    """`shares` has the part that each sentence of the premise plays in the probabilities. They sum to 1."""

    premise: Premise
    probabilities: Mapping[str, float]
    shares: Mapping[Key, float]

    @property
    def label(self) -> str:
        return likeliest(self.probabilities)

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]

    @property
    def decisive(self) -> bool:
        return self.label != NOT_ENOUGH_INFO

    @property
    def sure(self) -> bool:
        return self.decisive and self.confidence >= _SURE


def likeliest(probabilities: Mapping[str, float]) -> str:
    """A tie goes to not enough info."""
    return max(reversed(LABELS), key=probabilities.__getitem__)


def fixed_shares(premise: Premise) -> dict[Key, float]:
    """Each sentence counts half as much as the one before."""
    return with_context(premise, [0.5**place for place in range(len(premise.sentences))])


def with_context(premise: Premise, parts: Sequence[float]) -> dict[Key, float]:
    """Shares from a part for each of the premise's sentences. Its context gets a little of the largest."""
    shares = {candidate.key: part for candidate, part in zip(premise.sentences, parts, strict=True)}
    shares |= {candidate.key: _CONTEXT_SHARE * max(parts) for candidate in premise.context}
    return {key: share / sum(shares.values()) for key, share in shares.items()}


def calibrate(logits: Sequence[float], *, searched: bool, doubt: float, can_refute: bool) -> dict[str, float]:
    """Probabilities from logits in the order of LABELS. `doubt` is added to the logit of not enough info."""
    scores = dict(zip(LABELS, logits, strict=True))
    if searched:
        scores = {label: score - _SEARCH_PENALTY[label] for label, score in scores.items()}
    scores[NOT_ENOUGH_INFO] += doubt
    top = max(scores.values())
    odds = {label: math.exp((score - top) / _TEMPERATURE) for label, score in scores.items()}
    if not can_refute:
        odds[NOT_ENOUGH_INFO] += odds[REFUTES] * (1 - _GATED_SHARE)
        odds[REFUTES] *= _GATED_SHARE
    total = sum(odds.values())
    return {label: value / total for label, value in odds.items()}
