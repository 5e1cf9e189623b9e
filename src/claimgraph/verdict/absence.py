"""Judges "The documents don't mention a late fee" by asking whether they do."""

import math

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case, Verdict
from claimgraph.verdict.citing import cite
from claimgraph.verdict.stances import Findings, Stance

# Models are slow to agree that a text says something, and the head never met such claims. So the reader's own logits
# count, shifted so that its one in ten is an even chance.
_SHIFT, _TEMPERATURE = 2.2, 2.0


def on_absence(case: Case, findings: Findings) -> Verdict:
    """The case's claim is that the sources have the thing, so its support refutes the writer."""
    stances = [findings.whole, *findings.documents.values()]
    best = max(stances, key=lambda own: (len(own.node.readings) if own.node else 0, _chance(own)))
    has = _chance(best)
    probabilities = {SUPPORTS: 1 - has, REFUTES: has, NOT_ENOUGH_INFO: 0.0}
    if has <= 0.5:
        return Verdict(claim=case.claim, label=SUPPORTS, probabilities=probabilities, risk=has)
    cited = cite(case, Findings(best, {}), REFUTES)
    return Verdict(claim=case.claim, label=REFUTES, probabilities=probabilities, evidence=cited, risk=has)


def _chance(stance: Stance) -> float:
    if stance.node is None:
        return stance.probabilities[SUPPORTS]
    supports, *others = stance.node.last.logits
    lead = supports - math.log(sum(map(math.exp, others)))
    return 1 / (1 + math.exp(-(lead + _SHIFT) / _TEMPERATURE))
