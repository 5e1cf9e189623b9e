"""How a passage is stored in tantivy. Any change here, or to the search terms, is a new FORMAT_VERSION."""

import json

import tantivy

from claimgraph._records import Passage, Sentence
from claimgraph._text.context import titles
from claimgraph._text.terms import searchable, title_key, title_stems

FORMAT_VERSION = 1
ANALYZER_NAME = "claimgraph"

ID = "id"
FILE = "file"
TITLE = "title"
WORDS = "words"
OPENS = "opens"
_DATA = "data"

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in (ID, FILE, TITLE):
        builder.add_text_field(name, stored=name == FILE, tokenizer_name="raw", index_option="basic")
    builder.add_text_field(WORDS, tokenizer_name=ANALYZER_NAME, index_option="freq")
    builder.add_boolean_field(OPENS, indexed=True)
    builder.add_bytes_field(_DATA, stored=True)
    return builder.build()


SCHEMA = _schema()


def to_entry(passage: Passage, file: str, part_of: str) -> tantivy.Document:
    """The passage as tantivy takes it. It answers to its document's id and to `part_of`."""
    sentences = passage.before[1:] + passage.sentences
    headings = dict.fromkeys([passage.title, *[sentence.heading for sentence in passage.sentences]])
    entry = tantivy.Document()
    entry.add_text(ID, passage.document)
    if part_of != passage.document:
        entry.add_text(ID, part_of)
    entry.add_text(FILE, file)
    for title in titles(passage):
        entry.add_text(TITLE, title_key(title_stems(title)))
    entry.add_text(WORDS, searchable("\n".join([*headings, *[sentence.text for sentence in sentences]])))
    if not passage.before:
        entry.add_boolean(OPENS, True)
    data = (passage.document, passage.title, passage.source, passage.sentences, passage.before)
    entry.add_bytes(_DATA, _encode(data).encode("utf-8", "surrogatepass"))
    return entry


def from_entry(entry: tantivy.Document) -> Passage:
    document, title, source, sentences, before = json.loads(entry[_DATA][0])
    return Passage(document, title, source, tuple(map(Sentence._make, sentences)), tuple(map(Sentence._make, before)))
