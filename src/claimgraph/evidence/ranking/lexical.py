"""The cut that decides which sentences a model gets to read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest

from claimgraph.core.records import Candidate
from claimgraph.text.context import (
    held_terms,
    is_lead_in,
    is_short,
    is_under_subject,
    names,
    names_subject,
    useful_names,
)
from claimgraph.text.subject import subject_terms
from claimgraph.text.terms import bare_title, terms

_SCORE_GAP = 7.0
_ALWAYS_READ = 5
_MAX_ALIKE = 5
_MOST_RIVALS = 8
_DISSENTERS = 3
_RIVALS_ALIKE = 3
_ON_SUBJECT = 0.6
_LONG_CLAIM = 8


def lexical_cut(claim: str, candidates: Iterable[Candidate], limit: int) -> list[Candidate]:
    """The best `limit` candidates, or fewer when the best stands far above the rest.

    Copies of a sentence count once, and only a few documents may match in just the same words.
    "We accept:" says nothing alone, and is read with its items.
    """
    kept: dict[tuple[str, ...], Candidate] = {}
    alike: dict[float, set[tuple[str, str]]] = defaultdict(set)
    best = None
    for candidate in candidates:
        best = best or candidate
        if len(kept) == limit or (len(kept) >= _ALWAYS_READ and candidate.score < best.score - _SCORE_GAP):
            break
        text, documents = candidate.sentence.text, alike[candidate.relevance]
        is_crowding = len(documents) == _MAX_ALIKE and candidate.document_key not in documents
        if not is_crowding and not (is_lead_in(text) and is_short(text)):
            first = kept.setdefault((text, *useful_names(names(candidate), claim)), candidate)
            documents.add(first.document_key)
    return list(kept.values())


def rivals(claim: str, candidates: Iterable[Candidate]) -> list[Candidate]:
    """The best sentence of each document that may speak of the same thing as the best one does.

    A source that disagrees lacks the very words at issue, so it counts wherever it stands. Those that hold the same
    words of the claim most likely agree, so only a few of them count, and first those that the claim names by title.
    """
    wanted, about, firsts = set(terms(claim)), subject_terms(claim), list(_firsts(candidates))
    alike, chosen = Counter[frozenset[str]](), []
    most = len(wanted & held_terms(firsts[0])) if firsts else 0
    for candidate in sorted(firsts, key=lambda own: not names_subject(claim, [bare_title(own.passage.title)])):
        shared = frozenset(wanted & held_terms(candidate))
        is_on_subject = about < shared and len(shared) >= _ON_SUBJECT * len(wanted)
        # The subject of a long claim is less sure, and says less of what it is about.
        is_as_close = len(wanted) >= _LONG_CLAIM and len(shared) >= most - 1
        if is_on_subject or is_as_close or is_under_subject(claim, candidate):
            alike[shared] += 1
            chosen += [candidate] * (alike[shared] <= _RIVALS_ALIKE)
    return with_dissenters(claim, chosen, _MOST_RIVALS)


def with_dissenters(claim: str, candidates: Sequence[Candidate], limit: int) -> list[Candidate]:
    """The first `limit`, but the last places go to those that lack most of the claim, so echoes cannot fill all."""
    if len(candidates) <= limit:
        return list(candidates)
    wanted, kept = set(terms(claim)), limit - _DISSENTERS
    return [*candidates[:kept], *nsmallest(_DISSENTERS, candidates[kept:], lambda own: len(wanted & held_terms(own)))]


def _firsts(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    seen = set()
    for candidate in candidates:
        if candidate.document_key not in seen and not is_lead_in(candidate.sentence.text):
            seen.add(candidate.document_key)
            yield candidate
