"""The one place where a label is decided, whatever the verifier."""

from claimgraph.core.records import (
    FINDING_RISK,
    LABELS,
    NOT_ENOUGH_INFO,
    REFUTES,
    SUPPORTS,
    Case,
    Fact,
    Span,
    Verdict,
    certain,
)
from claimgraph.evidence.premises import is_across
from claimgraph.evidence.working.asking import asked
from claimgraph.text.context import passage_texts
from claimgraph.text.literals import is_in, literals
from claimgraph.text.normalise import plain
from claimgraph.text.quantities import figures_not_in
from claimgraph.text.quotations import misquotations
from claimgraph.verdict.absence import on_absence
from claimgraph.verdict.citing import cite
from claimgraph.verdict.risk import risk, signs
from claimgraph.verdict.stances import Findings
from claimgraph.verdict.words import marks


def decide(case: Case, findings: Findings | None, min_confidence: float = 0.0) -> Verdict:
    """There are no findings if there was nothing to read."""
    if findings is None:
        return certain(case.claim, SUPPORTS if case.denied else NOT_ENOUGH_INFO)
    if case.denied:
        return on_absence(case, findings)
    label, probabilities, misquoted = ruling(case, findings)
    facts = _rested_on(case, findings, label)
    evidence = cite(case, findings, label, facts)
    doubter = next((side for side in findings.sides if side.label != SUPPORTS), None)
    differences, unbacked = marks(case, evidence, doubter, misquoted) if evidence else ((), ())
    if facts:  # No words of a source stand in the place of a wrong result.
        unbacked = (*unbacked, *(Span(own.text, own.start, own.end) for own in differences))
        differences = ()
    is_invented = bool(misquoted) and not set(misquoted).isdisjoint(literals(plain(case.claim), case.code))
    return Verdict(
        claim=case.claim,
        label=label if probabilities[label] >= min_confidence else NOT_ENOUGH_INFO,
        probabilities=probabilities,
        conflict=len(findings.sides) > 1,
        evidence=evidence,
        differences=differences,
        unbacked=tuple(sorted(unbacked, key=lambda span: span.start)),
        working="; ".join(fact.working for fact in facts) or None,
        risk=max(risk(signs(case, findings, is_misquoted=bool(misquoted))), FINDING_RISK * is_invented),
    )


def ruling(case: Case, findings: Findings) -> tuple[str, dict[str, float], list[tuple[int, int]]]:
    """The label, the probabilities, and the words that no source has to the letter, though a model may pass them."""
    sides, misquoted = findings.sides, _misquoted(case)
    probabilities = {label: sum(side.probabilities[label] for side in sides) / len(sides) for label in LABELS}
    if len(sides) > 1:
        return max((SUPPORTS, REFUTES), key=probabilities.__getitem__), probabilities, misquoted
    if misquoted and findings.whole.label == SUPPORTS:
        return NOT_ENOUGH_INFO, probabilities | {SUPPORTS: 0.0, NOT_ENOUGH_INFO: 1 - probabilities[REFUTES]}, misquoted
    return findings.whole.label, probabilities, misquoted


def _rested_on(case: Case, findings: Findings, label: str) -> tuple[Fact, ...]:
    """The facts of the premise that decided, unless its sentences themselves have all of the claim's figures."""
    node = findings.whole.node
    if label == NOT_ENOUGH_INFO or len(findings.sides) > 1 or not node or not node.premise.facts:
        return ()
    question, stated = asked(case.claim, case.context), node.premise.text[: max(end for _, end in node.premise.spans)]
    is_comparison = question.ratio or question.operations & {"compare", "extreme"}
    is_looked_up = (
        question.figures and not is_comparison and not question.counts and not figures_not_in(question.figures, stated)
    )
    return () if is_looked_up else node.premise.facts


def _misquoted(case: Case) -> list[tuple[int, int]]:
    """Quotations, addresses, phone numbers and identifiers. Markup is searched too, for a link's address."""
    claim, unfound = plain(case.claim), []
    if spans := literals(claim, case.code):
        passages = dict.fromkeys(found.passage for found in case.candidates)
        written = [text for own in passages for text in (own.source, own.title, *(one.text for one in own.sentences))]
        unfound = [span for span in spans if not is_in(claim[slice(*span)], written)]
    is_translated = any(map(is_across, case.candidates[:1]))
    return sorted([*([] if is_translated else misquotations(claim, passage_texts(case.candidates))), *unfound])
