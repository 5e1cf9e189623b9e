"""The lexical score of a sentence: a weighted sum of a few things that can be counted."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from claimgraph._records import Candidate, Passage
from claimgraph._retrieval.query import Query
from claimgraph._text.context import names, titles
from claimgraph._text.terms import terms, title_key, title_stems

# tantivy's own k1 and b are fixed and favour short pages, and its scores do not compare between stores.
_K1, _B, _TYPICAL_LENGTH = 0.9, 0.4, 100


class Features(NamedTuple):
    bm25: float  # of the passage, with the claim's IDF summing to 1
    exact: float  # the claim spells the title letter for letter
    nested: float  # but only inside a longer title
    subject: float  # overlap of the title and the claim's subject
    coverage: float  # of the claim, by the sentence and the names that it stands under
    bigrams: float  # share of the claim's word pairs in the sentence
    first: float  # it is the document's first sentence

    def score(self) -> float:
        return sum(weight * value for weight, value in zip(WEIGHTS, self, strict=True))


# Fitted by `benchmarks/fit_lexical.py`.
WEIGHTS = Features(bm25=10.9, exact=1.4, nested=0.6, subject=2.4, coverage=7.9, bigrams=1.4, first=0.4)
TOP_SCORE = sum(weight for weight in WEIGHTS if weight > 0)


def sentence_features(query: Query, passage: Passage) -> Iterator[Features]:
    """The features of each sentence of the passage."""
    sentences = [terms(sentence.text) for sentence in passage.sentences]
    counts = Counter(chain(terms(passage.title), *sentences))
    saturation = _K1 * (1 - _B + _B * counts.total() / _TYPICAL_LENGTH)
    bm25 = sum(weight * counts[term] / (counts[term] + saturation) for term, weight in query.weights.items())
    page = max((_title_features(query, title) for title in titles(passage)), default=(False, False, 0.0))
    name_terms: dict[str, list[str]] = {}
    for position, words in enumerate(sentences):
        held = set(words)
        for name in names(Candidate(passage, position, 0.0, 0.0)):
            if name not in name_terms:
                name_terms[name] = terms(name)
            held.update(name_terms[name])
        bigrams = len(query.bigrams.intersection(pairwise(words))) / max(1, len(query.bigrams))
        yield Features(bm25, *page, query.coverage(held), bigrams, passage.sentences[position].number == 0)


def _title_features(query: Query, title: str) -> tuple[bool, bool, float]:
    mention = query.mentions.get(title_key(title_stems(title)))
    words = set(terms(title))
    return (
        mention is not None and mention.text == title,
        mention is not None and mention.nested,
        len(words & query.subject) / max(1, len(words | query.subject)),
    )
