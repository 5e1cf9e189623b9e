"""The one place where a label is decided, whatever the verifier."""

from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case, Verdict
from claimgraph.text.context import passage_texts
from claimgraph.text.normalise import plain
from claimgraph.text.quotations import misquotations
from claimgraph.verdict.citing import cite
from claimgraph.verdict.stances import Findings
from claimgraph.verdict.words import marks


def decide(case: Case, findings: Findings | None, min_confidence: float = 0.0) -> Verdict:
    """There are no findings if there was nothing to read."""
    if findings is None:
        nothing = {label: float(label == NOT_ENOUGH_INFO) for label in LABELS}
        return Verdict(claim=case.claim, label=NOT_ENOUGH_INFO, probabilities=nothing)
    label, probabilities, misquoted = ruling(case, findings)
    evidence = cite(case, findings, label)
    doubter = next((side for side in findings.sides if side.label != SUPPORTS), None)
    differences, unbacked = marks(case, evidence, doubter, misquoted) if evidence else ((), ())
    return Verdict(
        claim=case.claim,
        label=label if probabilities[label] >= min_confidence else NOT_ENOUGH_INFO,
        probabilities=probabilities,
        conflict=len(findings.sides) > 1,
        evidence=evidence,
        differences=differences,
        unbacked=unbacked,
    )


def ruling(case: Case, findings: Findings) -> tuple[str, dict[str, float], list[tuple[int, int]]]:
    """The label, the probabilities, and the quotations that no source has, which a model takes for paraphrase."""
    sides, misquoted = findings.sides, misquotations(plain(case.claim), passage_texts(case.candidates))
    probabilities = {label: sum(side.probabilities[label] for side in sides) / len(sides) for label in LABELS}
    if len(sides) > 1:
        return max((SUPPORTS, REFUTES), key=probabilities.__getitem__), probabilities, misquoted
    if misquoted and findings.whole.label == SUPPORTS:
        return NOT_ENOUGH_INFO, probabilities | {SUPPORTS: 0.0, NOT_ENOUGH_INFO: 1 - probabilities[REFUTES]}, misquoted
    return findings.whole.label, probabilities, misquoted
