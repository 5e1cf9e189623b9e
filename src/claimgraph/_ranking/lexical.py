"""The cut that decides which sentences a model gets to read."""

from collections import defaultdict
from collections.abc import Sequence

from claimgraph._records import Candidate
from claimgraph._text.context import is_lead_in, is_short, names, useful_names

_SCORE_GAP = 7.0
_ALWAYS_READ = 5
_MAX_ALIKE = 5


def lexical_cut(claim: str, candidates: Sequence[Candidate], limit: int) -> list[Candidate]:
    """The best `limit` candidates, or fewer when the best stands far above the rest.

    Copies of a sentence count once, and only a few documents may match in just the same words, so that the many sources
    that agree cannot crowd out the one that does not. "We accept:" says nothing alone, and is read with its items.
    """
    kept: dict[tuple[str, ...], Candidate] = {}
    alike: dict[float, set[tuple[str, str]]] = defaultdict(set)
    for candidate in candidates:
        if len(kept) == limit or (len(kept) >= _ALWAYS_READ and candidate.score < candidates[0].score - _SCORE_GAP):
            break
        text, documents = candidate.sentence.text, alike[candidate.relevance]
        is_crowding = len(documents) == _MAX_ALIKE and candidate.document_key not in documents
        if not is_crowding and not (is_lead_in(text) and is_short(text)):
            first = kept.setdefault((text, *useful_names(names(candidate), claim)), candidate)
            documents.add(first.document_key)
    return list(kept.values())
