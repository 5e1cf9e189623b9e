"""The `nli` verifier: any pretrained NLI model's own word on what the cascade reads. It needs no training."""

from collections.abc import Sequence

from claimgraph.core.records import Case, Verdict
from claimgraph.verdict.cascade import Cascade, Trace
from claimgraph.verdict.decision import decide


class NliVerifier:
    def __init__(self, cascade: Cascade) -> None:
        self.cascade = cascade

    def fits(self, claim: str) -> bool:
        return self.cascade.encoder.fits(claim)

    def verify(self, cases: Sequence[Case]) -> list[Verdict]:
        return [_verdict(trace) for trace in self.cascade.run(cases)]


def _verdict(trace: Trace) -> Verdict:
    """A document's last reading is its stance. A joint reading overrules the stances that it disagrees with."""
    latest = {p.reading.premise.sentences[0].document_key: p.reading for p in trace.passes if p.step < 3}
    joint = next((p.reading for p in trace.passes if p.step == 3), None)
    stances = [one for one in latest.values() if not joint or not one.decisive or one.label == joint.label]
    return decide(trace.case, stances, joint)
