"""Evidence that comes with a claim or a text: strings, or objects with a text and its id, title and address."""

import json
import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, takewhile
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document, Given
from claimgraph.readers.blocks import Place
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.fields import field_name, find_key
from claimgraph.readers.flatten import flatten
from claimgraph.readers.text import plain_document
from claimgraph.text.references import is_bibliographic, references

_TEXT_NAMES = ("text", "pagecontent", "content", "evidence", "chunk", "passage", "snippet", "body")
_OTHER_NAMES = {
    "id": ("id", "docid", "documentid", "sourceid", "chunkid"),
    "title": ("title", "name"),
    "url": ("url", "uri", "link", "href", "source", "filename"),
}
_ABOUT_A_TEXT = {"metadata", "rank", "distance", "similarity", "attributes", "fileid", *chain(*_OTHER_NAMES.values())}
_JSON_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_MARKDOWN = re.compile(r"\|\r?\n\||\|[^|\n]*+\n[ |]*+:?-++:? *\||~~\S[^~]*+~|^ *[-*] \[ \] ", re.MULTILINE)
_RULE = re.compile(r"\| *:?-+:? *\|")
_HTML = re.compile(r"<table\b[^<>]*>\s*<|<(?:html|body)\b[^<>]*>|</(?:del|s|strike|sup)>|line-through", re.IGNORECASE)
EVIDENCE_SHAPE = 'Give a string, an object with "text" and any of "id", "title" and "url", or a list of these'


def given_texts(evidence: object) -> tuple[Given, ...]:
    """An object whose values are all sentences is taken for texts by their ids."""
    is_many = isinstance(evidence, Iterable) and not isinstance(evidence, str | bytes | Mapping | Given)
    items: Any = evidence if is_many else [evidence]
    return tuple(Given(*map(without_surrogates, own)) for item in items if item is not None for own in _read(item))


def _read(item: object) -> Iterator[Given]:
    if isinstance(item, str | Given):
        yield Given(item) if isinstance(item, str) else item
    elif not isinstance(item, Mapping):
        raise InputError(
            f"The evidence is not text, but {type(item).__name__}. {EVIDENCE_SHAPE}. For files, name a source."
        )
    elif text := _own_text(row := {str(key): value for key, value in item.items()}):
        yield text
    elif row and all(isinstance(value, str) and " " in value.strip() for value in row.values()):
        yield from (Given(value, id) for id, value in row.items())
    elif row and all(isinstance(value, dict) and _own_text(value) for value in row.values()):
        yield from (own._replace(id=own.id or id) for id, value in row.items() for own in _read(value))
    else:
        keys = ", ".join(repr(key[:40]) for key in islice(row, 10)) or "none"
        raise InputError(f"The evidence is an object with no text; its keys are {keys}. {EVIDENCE_SHAPE}.")


def _own_text(row: Mapping[str, Any]) -> Given | None:
    if not isinstance(text := row.get(find_key(row, _TEXT_NAMES) or ""), str):
        return None
    fields = {**row["metadata"], **row} if isinstance(row.get("metadata"), dict) else row
    known = {str(key): str(value) for key, value in fields.items() if type(value) in (str, int)}
    return Given(text, **{name: known.get(find_key(known, names) or "", "") for name, names in _OTHER_NAMES.items()})


def is_only_text(item: object) -> bool:
    """Whether it is an object with a text, and nothing is lost by taking it for that text."""
    if not isinstance(item, dict) or not all(isinstance(key, str) for key in item) or not _own_text(item):
        return False
    others = (field_name(key) for key in item if key != find_key(item, _TEXT_NAMES))
    return all(name in _ABOUT_A_TEXT or name.endswith("score") for name in others)


def with_ids(texts: Iterable[Given], first: int = 1) -> list[Given]:
    """Those that have none are "evidence-1", "evidence-2" and so on, by their place."""
    return [own._replace(id=own.id or f"evidence-{n}") for n, own in enumerate(texts, first)]


def given_documents(texts: Sequence[Given]) -> Iterator[Document]:
    """Texts with one id are the parts of one document."""
    parts: dict[str, list[Given]] = {}
    for text in texts:
        parts.setdefault(text.id, []).append(text)
    before = ""
    for id, own in parts.items():
        header = _lost_header(before, joined := "\n\n".join(part.text for part in own))
        before, shift = header + joined, len(header)
        document = given_document(before, id)
        moved = (one._replace(start=one.start - shift, end=one.end - shift) for one in document.sentences)
        sentences = tuple(one for one in moved if one.start >= 0) if header else document.sentences
        yield replace(document, sentences=sentences, title=own[0].title, source=own[0].url)


def _lost_header(before: str, text: str) -> str:
    """The header of the table in which the text before ends, if this one goes on with rows of the same width."""
    table = [*takewhile(lambda line: line.startswith("|"), reversed(before.rstrip().splitlines()))][::-1]
    first, _, rest = text.partition("\n")
    if len(table) < 2 or not _RULE.match(table[1]) or not first.startswith("|") or _RULE.match(rest):
        return ""
    return f"{table[0]}\n{table[1]}\n" if first.count("|") == table[0].count("|") else ""


def given_document(text: str, id: str) -> Document:
    """A JSON object, such as a tool's output, is read by its keys. The titles in a bibliography are no evidence."""
    builder = DocumentBuilder()
    with suppress(ValueError, RecursionError):
        if _JSON_OBJECT.match(text):
            for sentence, path in list(flatten(json.loads(text), [], "$")):
                builder.add_sentence(without_surrogates(sentence), [Place(without_surrogates(path))])
    if (document := builder.build(id=id, title="", source="")).sentences:
        return document
    if _MARKDOWN.search(text) or _HTML.search(text):
        from claimgraph.readers.markdown import markdown_document  # Imports markdown-it and lxml.

        document = markdown_document(text, id)
    else:
        document = plain_document(text, id=id)
    entries = references(text)
    works = [entry for entry in entries if is_bibliographic(entry.text)] if entries and not entries[0].text else []
    edges = [edge for work in works for edge in (work.start, work.end)]
    kept = (own for own in document.sentences if bisect(edges, own.start) % 2 == 0)
    return replace(document, sentences=tuple(kept))
