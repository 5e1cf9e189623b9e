"""The lexical score of a sentence: a weighted sum of a few things that can be counted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import chain, pairwise
from operator import mul
from typing import NamedTuple

from claimgraph.core.records import Candidate, Key, Passage
from claimgraph.evidence.search.query import Query
from claimgraph.text.context import held_terms, titles
from claimgraph.text.terms import terms, terms_of, title_key, title_stems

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
    context: float  # coverage of what the writer said before, by the passage and its document's opening

    def score(self) -> float:
        return float(sum(map(mul, WEIGHTS, self)))


# Fitted by `benchmarks/fit_lexical.py`.
WEIGHTS = Features(bm25=10.9, exact=1.4, nested=0.6, subject=2.4, coverage=7.9, bigrams=1.4, first=0.4, context=4.0)
TOP_SCORE = sum(WEIGHTS._replace(context=0.0))


def scored(query: Query, passages: Iterable[Passage]) -> Iterator[Candidate]:
    """Sentences, best first. Finding a sentence's names is slow, so until it may be the next it has only a ceiling."""
    found = [
        (passage, position, ceiling)
        for passage in passages
        for position, ceiling in enumerate(_ceilings(query, passage))
    ]
    waiting = sorted(((ceiling.score(), number) for number, (_, _, ceiling) in enumerate(found)), reverse=True)
    ready: list[tuple[float, Key, int, Candidate]] = []
    for most, number in waiting:
        while ready and -ready[0][0] > most:
            yield heappop(ready)[-1]
        passage, position, _ = found[number]
        features = _exact(query, *found[number])
        candidate = Candidate(passage, position, features.score(), features.coverage)
        heappush(ready, (-candidate.score, candidate.key, number, candidate))
    yield from (entry[-1] for entry in sorted(ready))


def sentence_features(query: Query, passage: Passage) -> list[Features]:
    """The features of each sentence of the passage."""
    return [_exact(query, passage, *each) for each in enumerate(_ceilings(query, passage))]


def _exact(query: Query, passage: Passage, position: int, ceiling: Features) -> Features:
    coverage = query.coverage(held_terms(Candidate(passage, position, 0.0, 0.0)))
    return ceiling._replace(coverage=min(coverage, ceiling.coverage))  # A name may be a piece of a word: 4 of 4,960.


def _ceilings(query: Query, passage: Passage) -> Iterator[Features]:
    """Each sentence's features, if its names held every word that comes before it."""
    sentences = [terms(sentence.text) for sentence in passage.sentences]
    counts = Counter(chain(terms(passage.title), *sentences))
    saturation = _K1 * (1 - _B + _B * counts.total() / _TYPICAL_LENGTH)
    bm25 = sum(weight * counts[term] / (counts[term] + saturation) for term, weight in query.weights.items())
    page = max((_title_features(query, title) for title in titles(passage)), default=(False, False, 0.0))
    headings = {sentence.heading for sentence in passage.sentences}
    seen = terms_of([passage.title, *headings, *(sentence.text for sentence in passage.before)])
    context = sum(weight for term, weight in query.context.items() if term in counts or term in seen)
    for sentence, words in zip(passage.sentences, sentences, strict=True):
        seen.update(words)
        bigrams = len(query.bigrams.intersection(pairwise(words))) / max(1, len(query.bigrams))
        yield Features(bm25, *page, query.coverage(seen), bigrams, sentence.number == 0, context)


def _title_features(query: Query, title: str) -> tuple[bool, bool, float]:
    mention = query.mentions.get(title_key(title_stems(title)))
    words = set(terms(title))
    return (
        mention is not None and mention.text == title,
        mention is not None and mention.nested,
        len(words & query.subject) / max(1, len(words | query.subject)),
    )
