"""A text that is to be checked, cut into sentences, headings and code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_TEXT_CHARACTERS
from claimgraph.core.records import Document, Sentence
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.formats import plain_text, read_file
from claimgraph.readers.single import open_stored
from claimgraph.text.subject import row_key

SENTENCE, ROW, HEADING, CODE = "sentence", "row", "heading", "code"

_ITEM_NUMBER = re.compile(r"\(?\d{1,2}[.)] +(?=\S)")


class Piece(NamedTuple):
    """`text` is the draft's own from `start` to `end`, except that a table's row also carries its headers."""

    start: int
    end: int
    text: str
    kind: str = SENTENCE


@dataclass(frozen=True)
class Draft:
    """`unread` tells of the parts of its file that could not be read."""

    source: str
    text: str
    pieces: tuple[Piece, ...]
    unread: tuple[str, ...] = ()


def text_draft(text: str, source: str = "") -> Draft:
    """Plain text or Markdown, which chatbots mix freely. The spans point into `text`."""
    from claimgraph.readers.markdown import outline  # Imports markdown-it and lxml.

    if not isinstance(text, str):
        raise InputError(f"A text must be a string, not {type(text).__name__}.")
    _check_length(len(text), source)
    text = without_surrogates(text)
    found = outline(text)
    pieces = [Piece(*span, text[slice(*span)], HEADING) for span in found.headings]
    pieces += [Piece(*span, text[slice(*span)], CODE) for span in found.code]
    for sentence in found.sentences:
        kind = ROW if (sentence.start, sentence.end) in found.rows else SENTENCE
        number = _ITEM_NUMBER.match(text, sentence.start, sentence.end)
        start = number.end() if number and kind == SENTENCE else sentence.start
        pieces.append(Piece(start, sentence.end, sentence.text[start - sentence.start :], kind))
    return Draft(source, text, tuple(sorted(piece for piece in pieces if piece.start < piece.end)))


def read_draft(path: Path, *, name: str | None = None, encoding: str | None = None) -> Draft:
    """A file in any format that the readers take; "-" is standard input. `name` is shown in place of the path."""
    problems: list[str] = []
    with open_stored(path, encoding) as (file, allowance):
        file = replace(file, name=name or file.name, source=name or file.source, warn=problems.append)
        if (text := plain_text(file)) is not None:
            return text_draft(text, file.source)
        draft = _composed(read_file(file, allowance), file.source)
    if not draft.pieces:
        raise InputError(problems[0])
    return replace(draft, unread=tuple(problems))


def _composed(documents: Iterable[Document], source: str) -> Draft:
    """The documents' headings and paragraphs, with blank lines between."""
    parts: list[str] = []
    pieces: list[Piece] = []

    def add(gap: str, text: str, kind: str) -> None:
        start = pieces[-1].end + len(gap) if pieces else 0
        _check_length(start + len(text), source)
        parts.append(gap + text if pieces else text)
        pieces.append(Piece(start, start + len(text), text, kind))

    for document in documents:
        heading, end = "", None
        for sentence in document.sentences:
            if sentence.heading != heading and (heading := sentence.heading):
                add("\n\n", heading, HEADING)
                end = None
            if sentence.text != heading:
                add(" " if end is not None and sentence.start - end <= 1 else "\n\n", sentence.text, _kind(sentence))
                end = None if pieces[-1].kind == ROW else sentence.end
    return Draft(source, "".join(parts), tuple(pieces))


def _kind(sentence: Sentence) -> str:
    return ROW if row_key(sentence.text) else SENTENCE


def _check_length(characters: int, source: str) -> None:
    if characters > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{source or 'The text'} is past the limit of {MAX_TEXT_CHARACTERS:,} characters. Check it in parts."
        )
