"""A verdict on a claim's wording, put in terms of what its writer wrote."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

from claimgraph.claims.claims import Claim
from claimgraph.core.records import FINDING_RISK, NOT_ENOUGH_INFO, Case, Difference, Evidence, Span, Verdict
from claimgraph.core.results import CheckedClaim, Citation, Context
from claimgraph.text.context import passage_texts
from claimgraph.text.language import ENGLISH
from claimgraph.text.quantities import figures_not_in, quantities
from claimgraph.text.spans import moved
from claimgraph.text.terms import terms


def checked_claim(claim: Claim, verdict: Verdict, case: Case | None, citations: tuple[Citation, ...]) -> CheckedClaim:
    """There is no case if no model read the claim."""
    written = {words: _as_written(words, claim) for words in verdict.unbacked}
    is_open = verdict.label == NOT_ENOUGH_INFO and verdict.evidence
    if verdict.risk is not None and any(own.fails for own in citations):
        verdict = replace(verdict, risk=max(verdict.risk, FINDING_RISK))
    return CheckedClaim(
        **{own.name: getattr(verdict, own.name) for own in fields(Verdict) if own.name not in ("claim", "unbacked")},
        claim=claim.wording,
        citations=citations,
        language=claim.language,
        unbacked=tuple(dict.fromkeys(filter(None, written.values()))),
        implied=tuple(words.text for words, span in written.items() if span is None),
        start=claim.start,
        end=claim.end,
        text=claim.text,
        missing=_missing_figures(case, claim) if case and is_open else (),
        contexts=tuple(_context(item, case) for item in verdict.evidence) if case else (),
    )


def _as_written(words: Span, claim: Claim) -> Span | None:
    start, end = moved(words.start, words.end, claim.wording, claim.text) or (0, 0)
    text = claim.text[start:end]
    is_there = text == words.text or set(terms(text)).intersection(terms(words.text))
    return Span(text, claim.start + start, claim.start + end) if is_there else None


def as_given(checked: CheckedClaim) -> Verdict:
    """The verdict on a claim that was all of its text."""
    verdict = Verdict(**{field.name: getattr(checked, field.name) for field in fields(Verdict)})
    return replace(verdict, claim=checked.text, differences=tuple(_moved(checked.differences, checked)))


def _moved(differences: Sequence[Difference], checked: CheckedClaim) -> Iterator[Difference]:
    for words in differences:
        if span := moved(words.start, words.end, checked.claim, checked.text):
            yield replace(words, text=checked.text[slice(*span)], start=span[0], end=span[1])


def _missing_figures(case: Case, claim: Claim) -> tuple[str, ...]:
    """A count in words is often the writer's own."""
    stated = [figure for figure in quantities(case.claim) if not figure.spelled]
    lacking = (
        figures_not_in(stated, " ".join([*passage_texts(case.candidates), *(fact.text for fact in case.facts)]))
        if stated
        else []
    )
    read = case.claim if claim.language == ENGLISH else claim.wording
    spans = (moved(figure.start, figure.end, case.claim, read) for figure in lacking)
    return tuple(dict.fromkeys(read[slice(*span)] for span in spans if span))


def _context(item: Evidence, case: Case) -> Context:
    near = {
        sentence.number: sentence.text
        for candidate in case.candidates
        if candidate.document_key == (item.source, item.document)
        for passage in [candidate.passage.written or candidate.passage]
        for sentence in passage.before + passage.sentences
    }
    return Context(near.get(item.sentence - 1, ""), near.get(item.sentence + 1, ""))
