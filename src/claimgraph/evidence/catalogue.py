"""Finds the source that a writer's citation names: by its number, id, address, file name, title, authors or DOI."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby, product
from typing import NamedTuple
from urllib.parse import unquote

from claimgraph.core.records import Document, Given, Marker, Passage
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.index.stores.protocol import Store
from claimgraph.text.literals import ADDRESS, DOI, FILE_NAME, bare_address, is_in, whole_word
from claimgraph.text.references import YEAR, is_bibliographic
from claimgraph.text.terms import terms

# Among more documents than this, only those are compared that a search for the citation's words finds.
_LISTED, _SEARCHED = 2000, 20
_HEAD_CHARACTERS = 800
_TITLE_TERMS = 3
_ADDRESS, _FILE, _ID, _TITLE, _AUTHORS = range(5, 0, -1)

_OWN_LABEL = re.compile(
    r"(?m)^(?:\[(?:[a-z]+ ?)?(\d{1,3})\]|(?:source|doc(?:ument)?|passage|context) (\d{1,3}):)", re.I
)
_PAGE = re.compile(r"\b(?:pp?\.|pages?) ?(\d+)", re.IGNORECASE)
_ENTRY_PARTS = re.compile(r"""[.?!]\s|["“”*_\[\]()]|,\s|\s[-–—|]\s""")
_SURNAME = re.compile(r"\W*(?:[A-Z]\. ?)*((?:[a-z]{2,3} )*[^\W\d][\w'’-]+)")


class Cited(NamedTuple):
    """A citation and the documents that it names: none, one, or the parts of one work.

    `is_known` is False for a number or a name that stands for nothing. A work that is not among the sources
    `is_owed` if the evidence came with the text.
    """

    marker: Marker
    documents: tuple[Document, ...] = ()
    store: Store | None = None
    is_known: bool = True
    is_owed: bool = False


class Catalogue:
    def __init__(self, stores: Sequence[Store], given: Sequence[Given]) -> None:
        self._stores, self._given = stores, given
        self._works: dict[str, tuple[Document, ...]] = {"": ()}
        self._own_stores: dict[tuple[Document, ...], Store] = {}

    def cited(self, marker: Marker) -> Cited | None:
        """None for a link or a file name that a source gives too, which is a fact and no citation."""
        if marker.work not in self._works:
            self._works[marker.work] = tuple(self._named(marker.work))
        documents = self._works[marker.work]
        if not documents and marker.label and not self._would_be_found(marker.work):
            documents = tuple(self._labelled(marker.label))
        if documents:
            if documents not in self._own_stores:
                self._own_stores[documents] = EmbeddedStore.in_memory(documents)
            return Cited(marker, documents, self._own_stores[documents])
        if re.fullmatch(rf"{ADDRESS}|\(?\S+{FILE_NAME}\)?", marker.work) and self.holds(marker.work.strip("()")):
            return None
        return Cited(
            marker, is_known=bool(marker.work) or not (marker.is_unlisted or self._given), is_owed=bool(self._given)
        )

    @property
    def has_addresses(self) -> bool:
        """Whether the texts that were handed over have any."""
        return any(re.search(ADDRESS, f"{own.url} {own.text}") for own in self._given)

    def holds(self, literal: str) -> bool:
        """Whether any source has it to the letter, or has it for its address."""
        words = terms(bare_address(literal))
        hits = (hit.passage for store in self._stores for hit in store.search(words, _SEARCHED, required=words))
        texts = [text for own in hits for sentence in own.sentences for text in (sentence.heading, sentence.text)]
        return is_in(literal, [*texts, *(own.url for own in self._given)])

    def _would_be_found(self, work: str) -> bool:
        """Otherwise only its number tells which of the given texts an entry is."""
        has_address = re.search(f"{ADDRESS}|{FILE_NAME}", work)
        is_comparable = any(own.title or (own.url and has_address) for own in self._given)
        return bool(work) and (is_comparable or is_bibliographic(work))

    def _labelled(self, label: str) -> Iterator[Document]:
        """By id, by a number that the evidence carries itself, or by its place in the list."""
        if by_id := [own for own in self._given if label.casefold() in (own.id.casefold(), own.title.casefold())]:
            return self._documents(dict.fromkeys(own.id for own in by_id))
        if not label.isdecimal():
            return iter(list(self._documents([label])) or self._named(label))
        if self._numbered and (len(self._given) == 1 or all(_OWN_LABEL.match(own.text) for own in self._given)):
            return iter(self._numbered.get(label, ()))
        has_own_numbers = any(own.id.isdecimal() and float(own.id) <= len(self._given) for own in self._given)
        return self._documents([] if has_own_numbers else [own.id for own in self._given[int(label) - 1 : int(label)]])

    @cached_property
    def _numbered(self) -> dict[str, list[Document]]:
        """The parts of given texts that open a line with a number, as in "[2] The pool is heated"."""
        parts: dict[str, list[Document]] = {}
        for text in self._given:
            marks = list(_OWN_LABEL.finditer(text.text))
            ends = [*(mark.start() for mark in marks[1:]), len(text.text)]
            for document, (mark, end) in product(
                self._documents([text.id] if marks else []), zip(marks, ends, strict=False)
            ):
                # A sentence may end in the next part's number.
                if own := tuple(one for one in document.sentences if mark.start() <= (one.start + one.end) // 2 < end):
                    parts.setdefault(mark[1] or mark[2], []).append(replace(document, sentences=own))
        return parts

    def _named(self, work: str) -> Iterator[Document]:
        """The documents that fit the words best."""
        words, given = terms(work), {own.id for own in self._given}
        searched = [hit.passage for store in self._stores for hit in store.search(words, _SEARCHED)]
        scores = {
            (own.source, own.document): score
            for own in [*searched, *self._openings]
            if (not own.before or own.document in given) and (score := _fit(work, own, is_given=own.document in given))
        }
        top = max(scores.values(), default=None)
        best = [key for key, score in scores.items() if score == top]
        return (own for own in self._documents(dict.fromkeys(id for _, id in best)) if (own.source, own.id) in best)

    @cached_property
    def _openings(self) -> list[Passage]:
        return [passage for store in self._stores for passage in store.openings(_LISTED)]

    def _documents(self, ids: Iterable[str]) -> Iterator[Document]:
        for passages in (store.document(id) for id in ids for store in self._stores):
            for (source, id, title), group in groupby(sorted(passages, key=_place), lambda own: _place(own)[:3]):
                yield Document(id, title, source, tuple(sentence for own in group for sentence in own.sentences))


def _place(passage: Passage) -> tuple[str, str, str, int]:
    return passage.source, passage.document, passage.title, passage.sentences[0].number


def _fit(work: str, passage: Passage, *, is_given: bool) -> tuple[int, int] | None:
    """How surely the words name the passage's document: by what, and then how fully."""
    text = " ".join(dict.fromkeys(part for own in passage.sentences for part in (own.heading, own.text))).strip()
    head, folded = f"{passage.title} {text[:_HEAD_CHARACTERS]}", unquote(work).casefold()
    names = [_file_name(own) for own in (passage.source, passage.document, passage.title)]
    for address in re.findall(f"{ADDRESS}|{DOI}", work):
        is_doi = re.search(DOI, address)
        if bare_address(address).casefold() in (bare_address(own).casefold() for own in _place(passage)[:2]):
            return _ADDRESS, 1
        if is_in(address, [text if is_doi else text[: _HEAD_CHARACTERS // 2]]):
            return _ADDRESS, 0
    if is_given and (opening := re.match(rf"\W*(?:\w+: ?)?([\w ./-]{{1,80}}{FILE_NAME})", text)):
        page, own_page = _PAGE.search(work), _PAGE.search(text[: opening.end() + 16])
        names += [] if page and own_page and page[1] != own_page[1] else [_file_name(opening[1])]
    if files := [name for name in names if re.search(rf"{FILE_NAME}$", name) and _has(folded, name)]:
        return _FILE, len(files[0]) + len(passage.document) * _has(folded, passage.document.casefold())
    if not passage.document.isdecimal() and re.search(r"[\d_-]", passage.document) and _has(work, passage.document):
        return _ID, 0
    work = re.sub(ADDRESS, "", work)
    if length := _title_fit(work, passage, head, names[0]):
        return _TITLE, length
    year, surname = re.search(rf"\b{YEAR}", work), _SURNAME.match(work)
    if not year or not surname:
        return None
    # A text that was handed over may be a remark on the work. In a folder, that would be another work.
    remark = "" if is_given else rf"(?!(?: et al\.?|(?: and| &) \w+)?,? \(?{YEAR}\))"
    name, where = re.escape(surname[1]), text if is_given else text[:_HEAD_CHARACTERS]
    after = rf" et al| (?:and|&) [A-Z]|, [A-Z]|,? \(?{YEAR}"
    as_author = rf"(?:\b(?:by|[A-Z][\w-]*|[A-Z]\.) {name}\b|\b{name}(?={after})){remark}"
    labels = f"{names[0]} {passage.title}"
    is_theirs = re.search(as_author, where) or re.search(rf"(?i)(?<![a-z]){name}(?![a-z])", labels)
    is_dated = year[0] in f"{labels} {text}"
    return (_AUTHORS, len(set(terms(work)) & set(terms(f"{labels} {where}")))) if is_theirs and is_dated else None


def _title_fit(work: str, passage: Passage, head: str, file_name: str) -> int:
    """The length of the document's title if the entry has it, or of the entry's if the document opens with it."""
    parts, whole = [" ".join(terms(part)) for part in _ENTRY_PARTS.split(work)], " ".join(terms(work))
    titles = [" ".join(terms(own)) for own in (passage.title, re.sub(FILE_NAME, "", file_name))]
    found = [
        own for own in titles if own and (own in parts or (own.count(" ") + 1 >= _TITLE_TERMS and _has(whole, own)))
    ]
    longest = max(parts, key=len)
    if longest.count(" ") + 1 >= _TITLE_TERMS and _has(" ".join(terms(head[: _HEAD_CHARACTERS // 2])), longest):
        found.append(longest)
    return max(map(len, found), default=0)


def _file_name(path: str) -> str:
    return unquote(re.split(r"[/\\]", path)[-1]).casefold()


def _has(text: str, name: str) -> bool:
    return name in text and bool(whole_word(name).search(text))
