"""The cut that decides which sentences a model gets to read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from claimgraph.core.effort import RIVAL_SHARE, Effort
from claimgraph.core.records import Candidate
from claimgraph.text.context import held_terms, is_lead_in, is_named_by, is_short, names, useful_names
from claimgraph.text.subject import subject_terms
from claimgraph.text.terms import terms

_SCORE_GAP = 7.0
_ALWAYS_READ = 5
_MAX_ALIKE = 5
_UNRANKED = 4
_FAR = 3.0
_NEARLY = 0.8


def lexical_cut(claim: str, candidates: Iterable[Candidate], limit: int) -> list[Candidate]:
    """The best `limit` candidates, or fewer when the best stands far above the rest.

    Copies of a sentence count once, and only a few documents may match in just the same words, so that the many sources
    that agree cannot crowd out the one that does not. "We accept:" says nothing alone, and is read with its items.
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


def contenders(claim: str, cut: Sequence[Candidate], effort: Effort) -> list[Candidate]:
    """Those of a cut that are worth the ranker's time: the best, and the best of each document that might disagree.

    A source that disagrees lacks the very words at issue, so one on the claim's subject counts wherever it stands.
    """
    wanted, about, chosen = set(terms(claim)), subject_terms(claim), []

    def may_disagree(candidate: Candidate) -> bool:
        if candidate.relevance >= _NEARLY * cut[0].relevance or is_named_by(candidate.passage, wanted):
            return True
        held = held_terms(candidate)
        return about <= held and len(wanted & held) >= RIVAL_SHARE * len(wanted)

    for place, candidate in enumerate(cut):
        is_close = place < effort.most_ranked and cut[0].score - candidate.score <= effort.lexical_gap
        is_first = all(candidate.document_key != other.document_key for other in cut[:place])
        if is_close or (effort.seeks_rivals and is_first and may_disagree(candidate)):
            chosen.append(candidate)
    return chosen


def unranked(cut: Sequence[Candidate], ranked: Sequence[Candidate]) -> list[Candidate]:
    keys = {candidate.key for candidate in ranked}
    return [candidate for candidate in cut if candidate.key not in keys]


def with_unranked(ranked: Sequence[Candidate], cut: Sequence[Candidate]) -> list[Candidate]:
    """The ranked candidates, then the next of the cut. These can fill a gap in the claim or be cited, but not lead."""
    rest = unranked(cut, ranked)[:_UNRANKED]
    return [*ranked, *(replace(c, score=ranked[-1].score - _FAR, relevance=ranked[-1].relevance / 2) for c in rest)]
