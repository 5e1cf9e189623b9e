"""A store as a claim in one language meets it: searched by that language's stems, with figures in English notation.

The index is the same for all languages, so one that was built without a thought of them serves too.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from claimgraph.core.records import Evidence, Passage, Row, Sentence
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.stores.languages import passage_language
from claimgraph.index.stores.protocol import ANY_ENDING, Hit, Store
from claimgraph.text.language import ENGLISH, KNOWN, reading_in
from claimgraph.text.notation import in_english_notation, stated_scale
from claimgraph.text.terms import ANALYZER, UNSPACED

_SHORTEST_PREFIX = 4
_ARABIC_ARTICLES = ("", "ال", "و", "وال", "ب", "بال", "ل", "لل")
_BARE_FIGURE = re.compile(r"[-−]?(?!(?:19|20)\d\d$)\d[\d.,\s]*")


class View:
    def __init__(self, store: Store, language: str) -> None:
        self.store, self.language = store, language

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.store, self.language))

    def size(self) -> int:
        return self.store.size()

    def frequency(self, term: str) -> int:
        return sum(map(self.store.frequency, self._indexed(term)[-len(_ARABIC_ARTICLES) :]))

    def known_titles(self, keys: Iterable[str]) -> set[str]:
        return self.store.known_titles(keys)

    def search(
        self, terms: Sequence[str], limit: int, *, title: str | None = None, required: Sequence[str] = ()
    ) -> list[Hit]:
        words = list(dict.fromkeys(own for term in (*terms, *required) for own in self._indexed(term)))
        hits = self.store.search(words, limit, title=title)
        return [Hit(as_read(passage, self.language), score) for passage, score in hits]

    def document(self, id: str) -> list[Passage]:
        return self._as_read(self.store.document(id))

    def passages(self) -> list[Passage]:
        return self._as_read(self.store.passages())

    def openings(self, limit: int) -> list[Passage]:
        return self._as_read(self.store.openings(limit))

    def stamp(self) -> str:
        return self.store.stamp()

    def _as_read(self, passages: Iterable[Passage]) -> list[Passage]:
        return [as_read(passage, self.language) for passage in passages]

    def _indexed(self, term: str) -> list[str]:
        """The index's words for a term. It parts "1.234" and Hindi's conjuncts, and knows only English endings."""
        if term.isdecimal():
            return [term, term[-3:]] if len(term) > 3 and not re.fullmatch(r"(?:1\d|20)\d\d", term) else [term]
        if self.language == ENGLISH or re.match(f"[{UNSPACED}]", term):
            return [term]
        if self.language == "ar" and not term.isascii():
            stems = [term, f"أ{term[1:]}", f"إ{term[1:]}"] if term.startswith("ا") else [term]
            return [f"{article}{stem}{ANY_ENDING}" for stem in stems[::-1] for article in _ARABIC_ARTICLES]
        *first, last = ANALYZER.analyze(term) or [term]
        return [*first, last + ANY_ENDING * (len(last) >= _SHORTEST_PREFIX - (not last.isascii()))]


def search_in(language: str, stores: Sequence[Store], query: str, k: int) -> list[Evidence]:
    """By words alone, as in English."""
    with reading_in(language):
        found = Retriever([View(own, language) for own in stores]).search(in_english_notation(query, language), k)
    return [replace(own, passage=own.passage.written or own.passage).cite() for own in found]


@lru_cache(maxsize=2048)
def as_read(passage: Passage, language: str) -> Passage:
    """The passage for a claim in that language. It keeps the one that was `written`."""
    own = passage_language(passage, language)
    if own not in KNOWN:
        return replace(passage, language=own)
    sentences, before = (tuple(_sentence(one, own) for one in part) for part in (passage.sentences, passage.before))
    return replace(passage, sentences=sentences, before=before, language=own, written=passage)


def _sentence(sentence: Sentence, language: str) -> Sentence:
    if language == ENGLISH:
        return sentence
    # The readers write a sheet's and JSON's numbers with a point, whatever the language.
    convert = partial(in_english_notation, language=language, has_points=sentence.location.startswith(('Sheet "', "$")))
    row = sentence.row and _row(sentence.row, language, convert)
    return sentence._replace(text=row.text if row else convert(sentence.text), row=row)


def _row(row: Row, language: str, convert: Callable[[str], str]) -> Row:
    """A caption's scale may not hold for every row, so there the figure also stays as it is printed."""

    def cell(text: str, header: str) -> str:
        printed = convert(text)
        own = stated_scale(f"{header} {row.cells[0]}", language)
        if not _BARE_FIGURE.fullmatch(text) or not (scale := own or stated_scale(row.caption, language)):
            return printed
        scaled = convert(f"{text} {scale}")
        return scaled if own else f"{printed} ({scaled})"

    headers = tuple(map(convert, row.headers))
    return row._replace(headers=headers, cells=tuple(map(cell, row.cells, row.headers)))
