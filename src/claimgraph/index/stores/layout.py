"""How a passage is stored. Any change here, or to the search terms, is a new FORMAT_VERSION."""

import json
import re
from typing import Any, NamedTuple

import tantivy

from claimgraph.core.records import Box, Passage, Row, Sentence
from claimgraph.index.stores.languages import mark, passage_language
from claimgraph.text.context import titles
from claimgraph.text.language import ENGLISH
from claimgraph.text.terms import in_pairs, searchable, title_key, title_stems

FORMAT_VERSION = 2
ANALYZER_NAME = "claimgraph"

ID = "id"
FILE = "file"
TITLE = "title"
WORDS = "words"
OPENS = "opens"
DATA = "data"

_FORMAT_1_FIELDS = 6
_PAGE = re.compile(r"page (\d{1,6})")
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in (ID, FILE, TITLE):
        builder.add_text_field(name, stored=name == FILE, tokenizer_name="raw", index_option="basic")
    builder.add_text_field(WORDS, tokenizer_name=ANALYZER_NAME, index_option="freq")
    builder.add_boolean_field(OPENS, indexed=True)
    builder.add_bytes_field(DATA, stored=True)
    return builder.build()


SCHEMA = _schema()


class Entry(NamedTuple):
    """A passage as a store takes it. `words` is still to be analysed; `opens` marks a document's first passage."""

    ids: list[str]
    file: str
    titles: list[str]
    words: str
    opens: bool
    data: bytes


def to_entry(passage: Passage, file: str, part_of: str) -> Entry:
    """The passage answers to its document's id and to `part_of`."""
    sentences = passage.before[1:] + passage.sentences
    headings = dict.fromkeys(
        [passage.title, *[name for own in passage.sentences for name in (own.heading, own.speaker)]]
    )
    data = (passage.document, passage.title, passage.source, _stored(passage.sentences), _stored(passage.before))
    words, language = searchable("\n".join([*headings, *[own.text for own in sentences]])), passage_language(passage)
    return Entry(
        [passage.document] if part_of == passage.document else [passage.document, part_of],
        file,
        [title_key(title_stems(title)) for title in titles(passage)] + [mark(), mark(language)] * (language != ENGLISH),
        words if language == ENGLISH else in_pairs(words),
        not passage.before,
        _encode(data).encode("utf-8", "surrogatepass"),
    )


def shared_id(id: str, name: str) -> str:
    """The file's name for a document that is named after it, and else the document's own id."""
    return name if id.startswith((f"{name}#", f"{name}/")) else id


def to_tantivy(entry: Entry) -> tantivy.Document:
    document = tantivy.Document()
    for id in entry.ids:
        document.add_text(ID, id)
    document.add_text(FILE, entry.file)
    for title in entry.titles:
        document.add_text(TITLE, title)
    document.add_text(WORDS, entry.words)
    if entry.opens:
        document.add_boolean(OPENS, True)
    document.add_bytes(DATA, entry.data)
    return document


def from_data(data: bytes | str) -> Passage:
    document, title, source, sentences, before = json.loads(data)
    return Passage(document, title, source, tuple(map(_sentence, sentences)), tuple(map(_sentence, before)))


def _stored(sentences: tuple[Sentence, ...]) -> list[tuple[Any, ...]]:
    """Most have no page, speaker or row, and are stored as in format 1."""
    return [own if any(own[_FORMAT_1_FIELDS:]) else own[:_FORMAT_1_FIELDS] for own in sentences]


def _sentence(fields: list[Any]) -> Sentence:
    if len(fields) == _FORMAT_1_FIELDS:
        page = fields[-1] and fields[-1] != fields[-2] and _PAGE.fullmatch(fields[-1])
        return Sentence(*fields, int(page[1])) if page else Sentence(*fields)  # type: ignore[call-arg]
    *plain, boxes, row = fields
    row = row and Row(*row[:4], *map(tuple, row[4:]))
    return Sentence._make([*plain, tuple(map(Box._make, boxes)), row])
