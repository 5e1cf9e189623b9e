"""A claim as retrieval sees it."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from claimgraph.evidence.search.mentions import Mention, find_mentions
from claimgraph.index.stores.protocol import Store
from claimgraph.text.normalise import plain
from claimgraph.text.subject import subject_terms
from claimgraph.text.terms import terms, title_stems

# Word counts from a handful of passages say nothing, so they are drawn towards "every word is equally rare".
_PRIOR_PASSAGES = 100


@dataclass(frozen=True)
class Query:
    """`weights` holds each term's IDF, scaled to sum to 1; `mentions` is by title key.

    `context` holds the other terms of what the writer said before, weighted likewise.
    """

    weights: Mapping[str, float]
    bigrams: frozenset[tuple[str, str]]
    subject: frozenset[str]
    title_stems: frozenset[str]
    mentions: Mapping[str, Mention]
    context: Mapping[str, float]

    @classmethod
    def parse(cls, claim: str, stores: Sequence[Store], context: str = "") -> "Query":
        claim = plain(claim)
        words = terms(claim)
        return cls(
            weights=_weights(words, stores),
            bigrams=frozenset(pairwise(words)),
            subject=frozenset(subject_terms(claim)),
            title_stems=frozenset(title_stems(claim)),
            mentions={mention.key: mention for mention in find_mentions(claim, stores)},
            context=_weights([term for term in terms(plain(context)) if term not in words], stores),
        )

    def coverage(self, held: Container[str]) -> float:
        """The share of the claim's IDF that these terms hold."""
        return sum((weight for term, weight in self.weights.items() if term in held), 0.0)


def _weights(words: Sequence[str], stores: Sequence[Store]) -> dict[str, float]:
    size = sum(store.size() for store in stores) + _PRIOR_PASSAGES
    idf = {term: _idf(sum(store.frequency(term) for store in stores), size) for term in words}
    total = sum(idf.values())
    return {term: value / total for term, value in idf.items()}


def _idf(frequency: int, size: int) -> float:
    frequency = min(frequency, size)  # Removed passages still count until their segment is merged.
    return math.log(1 + (size - frequency + 0.5) / (frequency + 0.5))
