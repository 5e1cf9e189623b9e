"""Finds and ranks sentences by their meaning, which is all that a claim shares with a source in another language."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from claimgraph.core.errors import SourceWarning
from claimgraph.core.limits import MAX_EMBEDDED_PASSAGES
from claimgraph.core.records import Candidate, Passage
from claimgraph.evidence.languages.view import as_read
from claimgraph.index.stores.languages import mark
from claimgraph.index.stores.protocol import Store
from claimgraph.index.vectors import kept_vectors
from claimgraph.models.embedder import Vectors, embedder
from claimgraph.models.hub import EMBEDDER, PINNED_REVISIONS
from claimgraph.text.language import ENGLISH, KNOWN, current
from claimgraph.text.normalise import plain

_NEAREST = 12
# A sentence counts for its own likeness to the claim and for this share of its document's opening's.
_OPENING = 0.3
# A cosine of `_EVEN` is a relevance of one half. Across languages the cosine also stands in for the lexical score.
_EVEN, _STEEPNESS, _FOR_WORDS, _LEXICAL_WEIGHT = 0.5, 14.0, 5.0, 0.5


class _Embedded(NamedTuple):
    stamp: str
    places: list[tuple[Passage, int]]
    vectors: Vectors


_embedded = WeakKeyDictionary[Store, dict[str, _Embedded]]()


def nearest(claim: str, stores: Sequence[Store]) -> list[Candidate]:
    """The sentences most like the claim, of those in other languages. A store is embedded only if it has any."""
    found = []
    for store in stores:
        known = _embedded.setdefault(store, {})
        if current() not in known or known[current()].stamp != store.stamp():
            known[current()] = _embed(store)
        if (own := known[current()]).places:
            likeness = own.vectors @ embedder()([plain(claim)])[0]
            found += [(likeness[n], *own.places[n]) for n in np.argsort(-likeness, kind="stable")[:_NEAREST]]
    found.sort(key=lambda own: -own[0])
    return [Candidate(passage, position, 0.0, 0.0) for _, passage, position in found[:_NEAREST]]


def _embed(store: Store) -> _Embedded:
    passages = [own for own in _other_passages(store) if own.language != current() and own.language in KNOWN]
    places = [(passage, n) for passage in passages for n in range(len(passage.sentences))]
    texts = [own for passage, n in places for own in _texts(passage, n)]
    if not places:
        return _Embedded(store.stamp(), [], np.zeros(0, np.float32))
    path = getattr(store, "path", None)
    vectors = (
        kept_vectors(texts, embedder(), str(path), current(), PINNED_REVISIONS[EMBEDDER]) if path else embedder()(texts)
    )
    return _Embedded(store.stamp(), places, vectors[::2] + _OPENING * vectors[1::2])


def _other_passages(store: Store) -> list[Passage]:
    if current() == ENGLISH and store.size() > 1:
        passages = [hit.passage for hit in store.search([], MAX_EMBEDDED_PASSAGES + 1, title=mark())]
    else:
        passages = (
            store.passages() if store.size() <= MAX_EMBEDDED_PASSAGES else store.openings(MAX_EMBEDDED_PASSAGES + 1)
        )
    read = [as_read(passage, current()) for passage in passages]
    if max(len(passages), store.size() * (current() != ENGLISH)) <= MAX_EMBEDDED_PASSAGES:
        return read
    if any(own.language != current() for own in read):
        message = (
            f"A source has over {MAX_EMBEDDED_PASSAGES:,} passages, so those in another language than a claim's are "
            "found only by its names and figures. To have them searched by meaning, give them as smaller sources."
        )
        warnings.warn(message, SourceWarning, stacklevel=1)
    return []


def _texts(passage: Passage, position: int) -> tuple[str, str]:
    """The sentence, and what tells of its document."""
    opening = (passage.before or passage.sentences)[0].text
    return plain(passage.sentences[position].text), plain(f"{passage.title}. {opening}").lstrip(". ")


class MeaningRanker:
    def fits(self, claim: str) -> bool:
        return True

    def rank(self, claims: Sequence[str], candidates: Sequence[Sequence[Candidate]]) -> list[list[Candidate]]:
        texts = [own for group in candidates for found in group for own in _texts(found.passage, found.position)]
        vectors = iter(embedder()([*map(plain, claims), *texts]))
        asked = [next(vectors) for _ in claims]
        scored = [
            [_rescored(found, float(next(vectors) @ claim), float(next(vectors) @ claim)) for found in group]
            for claim, group in zip(asked, candidates, strict=True)
        ]
        return [sorted(group, key=lambda found: -found.score) for group in scored]


def _rescored(found: Candidate, own: float, opening: float) -> Candidate:
    logit, is_across = _STEEPNESS * (own - _EVEN), found.passage.language != current()
    score = logit + _STEEPNESS * _OPENING * opening + _LEXICAL_WEIGHT * found.score + _FOR_WORDS * own * is_across
    return replace(found, score=score, relevance=1 / (1 + math.exp(-logit)))
