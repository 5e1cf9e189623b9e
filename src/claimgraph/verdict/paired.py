"""The verifiers of `--quality fast` and `best`, each of which pairs a model of its own with the default's."""

from collections.abc import Sequence
from dataclasses import replace

from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, Case, Verdict
from claimgraph.verdict.graph_head.verifier import GraphHeadVerifier
from claimgraph.verdict.reading import likeliest

# About a sixth of the verdicts on FEVER's paper_dev are less sure, and most of the default model's gain is on those.
_SURE = 0.55


class PairedVerifier(GraphHeadVerifier):
    def __init__(self, own: GraphHeadVerifier, default: GraphHeadVerifier) -> None:
        super().__init__(own.cascade, own.head)
        self.default = default

    def fits(self, claim: str) -> bool:
        return super().fits(claim) and self.default.fits(claim)


class ReferringVerifier(PairedVerifier):
    """A small model first, and the default for its doubts."""

    def verify(self, cases: Sequence[Case]) -> list[Verdict]:
        verdicts = super().verify(cases)
        doubts = [number for number, verdict in enumerate(verdicts) if verdict.confidence < _SURE]
        second = dict(zip(doubts, self.default.verify([cases[number] for number in doubts]), strict=True))
        return [second.get(number, verdict) for number, verdict in enumerate(verdicts)]


class AveragingVerifier(PairedVerifier):
    """A large model and the default, with equal say. On FEVER's paper_dev the large one alone is no better."""

    def verify(self, cases: Sequence[Case]) -> list[Verdict]:
        return list(map(averaged, super().verify(cases), self.default.verify(cases)))


def averaged(first: Verdict, second: Verdict) -> Verdict:
    """The mean probabilities, with the evidence of one that has their label. A conflict stands as it was found."""
    if first.conflict or second.conflict:
        return first if first.conflict else second
    mean = {label: (first.probabilities[label] + second.probabilities[label]) / 2 for label in LABELS}
    if agreeing := [verdict for verdict in (first, second) if verdict.label == likeliest(mean)]:
        return replace(agreeing[0], probabilities=mean)
    if undecided := [verdict for verdict in (first, second) if verdict.label == NOT_ENOUGH_INFO]:
        return undecided[0]  # The mean takes a side that neither has citations for.
    # One supports and the other refutes, and the mean favours neither.
    unsettled = tuple(replace(item, label=item.label and NOT_ENOUGH_INFO) for item in first.evidence)
    return replace(first, label=NOT_ENOUGH_INFO, probabilities=mean, evidence=unsettled)
