"""A text that is to be checked, cut into sentences, headings, code and reasoning."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from claimgraph.claims import shapes
from claimgraph.claims.statements import HEADING
from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_TEXT_CHARACTERS
from claimgraph.core.records import Document, Marker, Sentence
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.fields import field_name
from claimgraph.readers.flatten import key_words
from claimgraph.readers.formats import plain_text, read_file
from claimgraph.readers.single import open_stored
from claimgraph.text.sentences import sentence_spans
from claimgraph.text.subject import row_key

SENTENCE, ROW, CODE, REASONING, REFERENCE = "sentence", "row", "code", "reasoning", "reference"

_ITEM_NUMBER = re.compile(r"\(?\d{1,2}[.)] +(?=\S)")
_PARAGRAPH = re.compile(r"\S(?:(?:.|\n(?!\n))*\S)?")
_ESCAPE = re.compile(r"(?:\\u[\da-fA-F]{4})+|\\.")
_ANSWER_KEYS = ("answer", "finalanswer", "response", "result", "output", "text", "content", "message", "summary")
# These tell of the answer, and not of the world.
_KINDS_BY_KEY = dict.fromkeys(("reasoning", "thought", "thoughts", "thinking", "confidence"), REASONING)
_KINDS_BY_KEY |= dict.fromkeys(("sources", "citations", "references"), REFERENCE)


class Piece(NamedTuple):
    """`text` is the draft's own from `start` to `end`, but for what is blanked, and a row's headers or keys."""

    start: int
    end: int
    text: str
    kind: str = SENTENCE
    markers: tuple[Marker, ...] = ()


@dataclass(frozen=True)
class Draft:
    """`unread` tells of the parts of its file that could not be read.

    It `is_composed` if its text was put together from a file's paragraphs, and so has no markup to tell their kinds.
    """

    source: str
    text: str
    pieces: tuple[Piece, ...]
    unread: tuple[str, ...] = ()
    is_composed: bool = False


def text_draft(text: str, source: str = "") -> Draft:
    """Plain text, Markdown or JSON, which chatbots mix freely. The spans point into `text`."""
    if not isinstance(text, str):
        raise InputError(f"A text must be a string, not {type(text).__name__}.")
    _check_length(len(text), source)
    text = without_surrogates(text)
    pieces = [Piece(*span, text[slice(*span)], REASONING) for span in shapes.reasoning(text)]
    rest = shapes.blanked(text, [*(piece[:2] for piece in pieces), *shapes.answer_tags(text)], "\n")
    blocks = dict(shapes.json_blocks(rest))
    pieces += [piece for values in blocks.values() for value in values for piece in _value_pieces(text, value)]
    pieces += _markdown_pieces(shapes.blanked(rest, blocks, "\n"))
    return Draft(source, text, tuple(sorted(piece for piece in pieces if piece.start < piece.end)))


def _markdown_pieces(text: str) -> Iterator[Piece]:
    from claimgraph.readers.markdown import outline  # Imports markdown-it and lxml.

    found = outline(shapes.blanked(text, shapes.inline_numbers(text)))
    yield from (Piece(*span, text[slice(*span)], HEADING) for span in found.headings)
    yield from (Piece(*span, text[slice(*span)], CODE) for span in found.code)
    for sentence in found.sentences:
        kind = ROW if (sentence.start, sentence.end) in found.rows else SENTENCE
        number = _ITEM_NUMBER.match(text, sentence.start, sentence.end)
        start = number.end() if number and kind == SENTENCE else sentence.start
        yield Piece(start, sentence.end, sentence.text[start - sentence.start :], kind)


def _value_pieces(text: str, value: shapes.Value) -> Iterator[Piece]:
    """Prose in JSON is read as any other. A shorter value is read with its keys, like a table's cell."""

    def unescaped(match: re.Match[str]) -> str:
        return without_surrogates(json.loads(f'"{match[0]}"')).rjust(len(match[0]), "\u200b")

    words, keys = _ESCAPE.sub(unescaped, text[value.start : value.end]), list(map(field_name, value.keys))
    kind = next((_KINDS_BY_KEY[key] for key in keys if key in _KINDS_BY_KEY), None)
    kind = REFERENCE if keys[-1:] == ["source"] and re.search(r"\w[./_-]\w|\d", words) else kind
    if kind and keys[-1] != "quote":
        yield Piece(value.start, value.end, words, kind)
    elif not keys or keys[-1] in _ANSWER_KEYS or (" " in words and words.endswith((".", "!", "?"))):
        for piece in _markdown_pieces(words.replace("\u200b\n", " \n")):
            yield piece._replace(start=value.start + piece.start, end=value.start + piece.end)
    else:
        field = " ".join(key_words(key) for key in value.keys if field_name(key) not in _ANSWER_KEYS)
        yield Piece(value.start, value.end, f"{value.owner}, " * bool(value.owner) + f"{field}: {words}", ROW)


def read_draft(path: Path, *, name: str | None = None, encoding: str | None = None) -> Draft:
    """A file in any format that the readers take; "-" is standard input. `name` is shown in place of the path."""
    problems: list[str] = []
    with open_stored(path, encoding) as (file, allowance):
        file = replace(file, name=name or file.name, source=name or file.source, warn=problems.append, is_draft=True)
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
    return Draft(source, "".join(parts), tuple(pieces), is_composed=True)


def edited_draft(draft: Draft, text: str) -> Draft:
    """The draft with another text. In a composed one, what is unchanged is cut as before."""
    if not draft.is_composed:
        return replace(text_draft(text, draft.source), unread=draft.unread)
    _check_length(len(text), draft.source)
    head, by = _shared(draft.text, text), len(text) - len(draft.text)
    tail = len(draft.text) - _shared(draft.text[head:][::-1], text[head:][::-1])
    before = [own for own in draft.pieces if own.end < head]
    after = [own._replace(start=own.start + by, end=own.end + by) for own in draft.pieces if own.start > tail]
    touched = draft.pieces[len(before) : len(draft.pieces) - len(after)]
    new = list(_PARAGRAPH.finditer(text, before[-1].end if before else 0, after[0].start if after else len(text)))
    if len(touched) == len(new) == 1 and touched[0].kind != SENTENCE:
        between = [Piece(*new[0].span(), new[0][0], touched[0].kind)]
    else:
        known = _cuts(draft)
        between = [
            Piece(own.start() + start, own.start() + end, own[0][start:end], kind)
            for own in new
            for start, end, kind in known.get(own[0]) or [(*span, SENTENCE) for span in sentence_spans(own[0])]
        ]
    return replace(draft, text=text, pieces=(*before, *between, *after))


def _shared(text: str, other: str) -> int:
    """The length of their common beginning."""
    return sum(1 for _ in takewhile(bool, map(str.__eq__, text, other)))


def _cuts(draft: Draft) -> dict[str, list[tuple[int, int, str]]]:
    """For each paragraph, the spans of its pieces in it, and their kinds."""
    starts, cuts = [piece.start for piece in draft.pieces], {}
    for own in _PARAGRAPH.finditer(draft.text):
        inside = draft.pieces[bisect_left(starts, own.start()) : bisect_left(starts, own.end())]
        cuts[own[0]] = [(piece.start - own.start(), piece.end - own.start(), piece.kind) for piece in inside]
    return cuts


def _kind(sentence: Sentence) -> str:
    return ROW if row_key(sentence.text) else SENTENCE


def _check_length(characters: int, source: str) -> None:
    if characters > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"{source or 'The text'} is past the limit of {MAX_TEXT_CHARACTERS:,} characters. Check it in parts."
        )
