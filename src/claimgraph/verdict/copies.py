"""Spots a source that is an earlier or a later version of the text, and so would vouch for its errors."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from claimgraph.core.results import CheckedClaim
from claimgraph.text.terms import terms

_SAME_WORDS = 0.75
_SAME_SENTENCES = 0.6
_FEWEST_SENTENCES = 2


def copy_warnings(claims: Sequence[CheckedClaim], given: Collection[str]) -> Iterator[str]:
    """`given` has the ids of the texts that were handed over, which an answer is right to quote."""
    copied = Counter(
        source
        for claim in claims
        for source in {
            own.source for own in claim.evidence if own.document not in given and _is_copy(claim.text, own.text)
        }
    )
    for source, count in sorted(copied.items()):
        if count >= max(_FEWEST_SENTENCES, _SAME_SENTENCES * len(claims)):
            yield (
                f"{source} is nearly a copy of the text: it has {count} of its {len(claims)} claims in much the same "
                "words. If it is a version of the text, leave it out of the sources."
            )


def _is_copy(ours: str, theirs: str) -> bool:
    mine, other = set(terms(ours)), set(terms(theirs))
    return bool(mine) and len(mine & other) >= _SAME_WORDS * len(mine | other)
