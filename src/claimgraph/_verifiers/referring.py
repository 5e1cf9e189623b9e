"""The verifier of `--quality fast`: a small model first, and a larger one for its doubts."""

from collections.abc import Sequence

from claimgraph._records import Case, Verdict
from claimgraph._verifiers.graph_head.verifier import GraphHeadVerifier

# About a sixth of the verdicts on FEVER's paper_dev are less sure, and most of the larger model's gain is on those.
_SURE = 0.55


class ReferringVerifier(GraphHeadVerifier):
    def __init__(self, small: GraphHeadVerifier, larger: GraphHeadVerifier) -> None:
        super().__init__(small.cascade, small.head)
        self.larger = larger

    def fits(self, claim: str) -> bool:
        return super().fits(claim) and self.larger.fits(claim)

    def verify(self, cases: Sequence[Case]) -> list[Verdict]:
        verdicts = super().verify(cases)
        doubts = [number for number, verdict in enumerate(verdicts) if verdict.confidence < _SURE]
        second = dict(zip(doubts, self.larger.verify([cases[number] for number in doubts]), strict=True))
        return [second.get(number, verdict) for number, verdict in enumerate(verdicts)]
