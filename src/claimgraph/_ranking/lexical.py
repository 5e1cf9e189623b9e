"""The cut that decides which sentences a model gets to read."""

from collections.abc import Sequence

from claimgraph._records import Candidate
from claimgraph._text.context import names, useful_names

_SCORE_GAP = 7.0
_ALWAYS_READ = 5


def lexical_cut(claim: str, candidates: Sequence[Candidate], limit: int) -> list[Candidate]:
    """The best `limit` candidates, or fewer when the best stands far above the rest.

    Copies of a sentence count once, so that a file saved many times cannot crowd out the one that disagrees with it.
    """
    kept: dict[tuple[str, ...], Candidate] = {}
    for candidate in candidates:
        if len(kept) == limit or (len(kept) >= _ALWAYS_READ and candidate.score < candidates[0].score - _SCORE_GAP):
            break
        kept.setdefault((candidate.sentence.text, *useful_names(names(candidate), claim)), candidate)
    return list(kept.values())
