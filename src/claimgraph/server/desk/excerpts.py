"""A cited sentence in its source: on its page, among its table's rows, or among its paragraphs."""

import base64
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.files import digest
from claimgraph.core.records import Box, Candidate, Evidence, Sentence
from claimgraph.corpus import Corpus
from claimgraph.readers.worker import read_apart
from claimgraph.server.uploads import Upload

_SENTENCES_AROUND, _ROWS_AROUND = 8, 5

Marked = Collection[list[int]]
"""Cells, each as its row's sentence and its place among that row's cells."""


class Grid(NamedTuple):
    """Each row has its section, whether it is the cited one, and each cell's text and whether it is marked."""

    caption: str
    headers: list[str]
    rows: list[tuple[str, bool, list[tuple[str, bool]]]]


class Excerpt(NamedTuple):
    """`picture` is a data URL, and `boxes` are the sentence's lines on it."""

    cited: Sentence
    picture: str = ""
    boxes: Sequence[Box] = ()
    grid: Grid | None = None
    paragraphs: Sequence[Sequence[Sentence]] = ()


def passage_key(item: Evidence) -> str:
    """What the page calls a sentence of a source. It names no path, and changes if the sentence does."""
    return digest([item.source, item.document, item.sentence, item.text])


def locate(corpus: Corpus, document: str, number: int, key: str) -> tuple[Candidate, list[Sentence]]:
    """The sentence, and all those of its document."""
    passages = [passage for store in corpus.stores for passage in store.document(document)]
    for passage in passages:
        for position, sentence in enumerate(passage.sentences):
            if sentence.number == number and passage_key((found := Candidate(passage, position, 0, 0)).cite()) == key:
                others = (one for own in passages if own.source == passage.source for one in own.sentences)
                return found, sorted(others, key=lambda own: own.number)
    raise InputError("Only the quotation is at hand: its source is on the web, or has been changed or left out.")


def excerpt(
    found: Candidate, sentences: Sequence[Sentence], marked: Marked, data: Callable[[str], bytes | None]
) -> Excerpt:
    """`data` gives a source's bytes, if they are at hand."""
    cited, name = found.sentence, found.passage.source
    shown = Excerpt(cited, grid=_grid(cited, sentences, marked) if cited.row else None)
    with suppress(InputError):
        if cited.boxes and (held := data(name)):
            file = Upload(name, held).file()
            lines = [box for box in cited.boxes if box.page == cited.boxes[0].page]
            ((image, boxes),) = read_apart("claimgraph.readers.picture", file, cited.text, lines)
            return shown._replace(picture=f"data:image/jpeg;base64,{base64.b64encode(image).decode()}", boxes=boxes)
    near = [own for own in sentences if abs(own.number - cited.number) <= _SENTENCES_AROUND]
    return shown._replace(paragraphs=_paragraphs(near))


def _paragraphs(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    paragraphs: list[list[Sentence]] = []
    for sentence in sentences:
        last = paragraphs[-1][-1] if paragraphs else None
        if last and sentence.start - last.end <= 1 and not sentence.row and sentence.speaker == last.speaker:
            paragraphs[-1].append(sentence)
        else:
            paragraphs.append([sentence])
    return paragraphs


def _grid(cited: Sentence, sentences: Sequence[Sentence], marked: Marked) -> Grid:
    assert cited.row
    near = [
        (own, own.row)
        for own in sentences
        if own.row and own.row.table == cited.row.table and abs(own.number - cited.number) <= _ROWS_AROUND
    ]
    # A column may change its header partway down, so the two together name it.
    columns = sorted({pair for _, row in near for pair in zip(row.columns, row.headers, strict=True)})
    rows = []
    for own, row in near:
        cells = {
            (column, header): (text, [own.number, n] in marked)
            for n, (column, header, text) in enumerate(zip(row.columns, row.headers, row.cells, strict=True))
        }
        rows.append((row.section, own is cited, [cells.get(column, ("", False)) for column in columns]))
    caption = cited.row.caption if cited.row.unit in cited.row.caption else f"{cited.row.caption} ({cited.row.unit})"
    return Grid(caption, [header for _, header in columns], rows)
