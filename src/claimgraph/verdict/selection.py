"""Which sentences the cascade reads at each step. Gaps are in the ranker's score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from claimgraph.core.effort import RIVAL_SHARE, THOROUGH
from claimgraph.core.records import MAX_EVIDENCE, Candidate, Case
from claimgraph.text.context import held_terms, is_lead_in, is_named_by
from claimgraph.text.subject import refers_back, row_key, subject_terms
from claimgraph.text.terms import terms
from claimgraph.text.topic import has_other_subject

_MAX_DOCUMENTS = 4
_MAX_JOINED = 3
_TIE_GAP = 0.5
_JOIN_GAP = 4.0
_RIVAL_RELEVANCE = 0.95
_NAMED_RELEVANCE = 0.5
_GIVEN_RELEVANCE = 0.5
_GIVEN_COVERAGE = 0.5


def subject_first(case: Case) -> Case:
    """The case with sentences on other things last. "The Basic plan costs $5" must not lead for the Premium plan."""
    wanted = set(terms(case.claim))

    def place(candidate: Candidate) -> tuple[bool, bool, bool]:
        if candidate.bridge:
            return True, False, False
        return False, has_other_subject(case.claim, candidate), _is_other_row(candidate, wanted)

    return replace(case, candidates=tuple(sorted(case.candidates, key=place)))


def documents_to_judge(case: Case) -> list[list[Candidate]]:
    """The candidates of the best document, and of each other one that might agree or disagree with it."""
    wanted, alike, judged = set(terms(case.claim)), Counter[frozenset[str]](), []
    for document in _documents(case):
        if _is_rival(case, document[0]):
            # Sources that hold the same words of the claim most likely agree; one that does not needs room.
            alike[words := frozenset(wanted & held_terms(document[0]))] += 1
            if alike[words] < _MAX_DOCUMENTS:
                judged.append(document)
    return judged[:_MAX_DOCUMENTS]


def named_documents(case: Case) -> list[list[Candidate]]:
    """The candidates of each relevant document that is about something that the claim names, whatever its rank."""
    wanted = set(terms(case.claim))

    def is_named(best: Candidate) -> bool:
        named = is_named_by(best.passage, wanted)
        return named and best.relevance >= _NAMED_RELEVANCE and not has_other_subject(case.claim, best)

    return [document for document in _documents(case) if is_named(document[0])][:_MAX_DOCUMENTS]


def covering(claim: str, ranked: Sequence[Candidate]) -> list[Candidate]:
    """The best sentence, then each one that adds a word of the claim."""
    chosen = [ranked[0]]
    missing = set(terms(claim)) - held_terms(ranked[0])
    for candidate in _on_subject(claim, ranked) if missing else ():
        if len(chosen) < _MAX_JOINED and (added := missing & held_terms(candidate)):
            chosen.append(candidate)
            missing -= added
    return chosen


def widened(case: Case, document: Sequence[Candidate], *, decisive: bool) -> list[Candidate]:
    """The covering sentences of one document, filled up with its next best. A side taken in doubt gets more."""
    chosen = covering(case.claim, document)
    rest = [candidate for candidate in _on_subject(case.claim, document) if candidate not in chosen]
    if not case.searched:
        return (chosen + rest)[:MAX_EVIDENCE]
    gap = (THOROUGH if decisive else case.effort).fill_gap
    close = [other for other in rest if other.score >= document[0].score - gap]
    return chosen + close[: max(0, case.effort.filled - len(chosen))]


def across_documents(case: Case) -> list[Candidate]:
    """Sentences of several documents that may settle the claim only together."""
    best = case.candidates[0]
    if not case.searched:
        distinct = {candidate.key: candidate for candidate in (best, *_on_subject(case.claim, case.candidates))}
        return list(distinct.values())[:MAX_EVIDENCE]
    about = subject_terms(case.claim)
    linked = [
        candidate
        for candidate in case.candidates
        if candidate.bridge
        or candidate.document_key == best.document_key
        or (candidate.score >= best.score - _JOIN_GAP and about <= held_terms(candidate))
    ]
    chosen = covering(case.claim, linked)
    bridges = [candidate.bridge for candidate in chosen if candidate.bridge]
    return list({candidate.key: candidate for candidate in (best, *bridges, *chosen)}.values())


def _documents(case: Case) -> list[list[Candidate]]:
    documents: dict[tuple[str, str], list[Candidate]] = {}
    for candidate in case.candidates:
        if candidate.bridge is None:
            documents.setdefault(candidate.document_key, []).append(candidate)
    return list(documents.values())


def _is_rival(case: Case, candidate: Candidate) -> bool:
    """A source that disagrees lacks the very words at issue and ranks lower for it, so its score cannot decide."""
    if candidate.score >= case.candidates[0].score - _TIE_GAP:
        return True
    wanted, about, held = set(terms(case.claim)), subject_terms(case.claim), held_terms(candidate)
    coverage = len(wanted & held) / max(1, len(wanted))
    if case.searched:
        return about <= held and coverage >= RIVAL_SHARE and candidate.relevance >= _RIVAL_RELEVANCE
    return candidate.relevance >= _GIVEN_RELEVANCE or (bool(about & held) and coverage >= _GIVEN_COVERAGE)


def _on_subject(claim: str, ranked: Sequence[Candidate]) -> list[Candidate]:
    """The sentences after the best that speak of the claim's subject, or of something that the best one names."""
    best, wanted = ranked[0], set(terms(claim))
    named = held_terms(best) - wanted
    in_heading = subject_terms(claim).intersection(terms(best.sentence.heading))
    has_its_row = bool(row_key(best.sentence.text)) and not _is_other_row(best, wanted)

    def belongs(candidate: Candidate) -> bool:
        text = candidate.sentence.text
        if candidate.bridge or (not refers_back(text) and subject_terms(text) <= named):
            return True
        if is_lead_in(text) or (has_its_row and _is_other_row(candidate, wanted)):
            return False
        return in_heading <= held_terms(candidate) and not has_other_subject(claim, candidate)

    return [candidate for candidate in ranked[1:] if belongs(candidate)]


def _is_other_row(candidate: Candidate, wanted: set[str]) -> bool:
    """Whether it is a table's row whose key has a word that the claim lacks: New Ashby, for a claim on Ashby."""
    return not wanted.issuperset(term for term in terms(row_key(candidate.sentence.text)) if term.isalpha())
