"""Turns paragraphs, headings and table rows into a document's sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

from claimgraph.core.records import Document, Row, Sentence
from claimgraph.readers.blocks import INFERRED, Block, Heading, Paragraph, Place, Table
from claimgraph.readers.file import File
from claimgraph.readers.tables.captions import find_caption, unit_in
from claimgraph.readers.tables.rows import read_rows
from claimgraph.readers.tables.wording import row_sentences
from claimgraph.readers.ticks import ticked
from claimgraph.text.sentences import sentence_spans

_LONE_MARK = re.compile(r"[\W_]*|\(\w\w?\)|- ?\d+ ?-")


class DocumentBuilder:
    """Collects sentences in reading order.

    Where the file itself is the document's text, pass each block's `start` in it. Otherwise leave `start` out: the
    text is then the blocks joined by blank lines. What has no place is located by its heading, and if the builder
    `counts`, by its number there.

    Attributes:
        heading: The section that the next sentence stands in.
        above: The last few paragraphs and headings since a table. They may be the caption of the next.
        offset: Where the next block starts if it is given no `start`.
    """

    def __init__(self, *, counts: bool = False) -> None:
        self.heading, self.offset = "", 0
        self.above: list[str] = []
        self._counts, self._paragraphs, self._tables, self._last_table = counts, 0, 0, -1
        self._sentences: list[Sentence] = []
        self._labels: list[Sentence] = []

    def add_blocks(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, Heading):
                self.add_heading(block)
            elif isinstance(block, Table):
                self.add_table(block)
            elif not _LONE_MARK.fullmatch(text := ticked(block.text)):
                self.add_paragraph(Paragraph(text, block.places, block.speaker))

    def add_heading(self, heading: Heading, *, written: str = "", start: int | None = None) -> None:
        """Start a section. A heading that states something is a sentence too; `written` is the heading with markup."""
        self.heading, self._paragraphs, self._tables = heading.text, 0, 0
        self.add_sentence(written or heading.text, [heading.place] if heading.place else [], start=start)
        words = heading.text.lstrip("0123456789.) ").split()
        is_terse = len(words) < 3 or not re.search(r"\d|[.!]$", " ".join(words))
        if len(words) < (2 if heading.level == INFERRED else 5) and is_terse:
            self._labels.append(self._sentences.pop()._replace(number=len(self._labels)))
        self.above = [*self.above[-2:], heading.text]

    def add_paragraph(self, paragraph: Paragraph, *, start: int | None = None) -> None:
        text, offset, key = paragraph.text, self.offset if start is None else start, itemgetter(0)
        self._paragraphs += 1
        counted = self._counted(f"paragraph {self._paragraphs}")
        for begin, end in sentence_spans(text):
            first = max(0, bisect_right(paragraph.places, begin, key=key) - 1)
            places = [place for _, place in paragraph.places[first : bisect_left(paragraph.places, end, key=key)]]
            self.add_sentence(text[begin:end], places or counted, start=offset + begin, speaker=paragraph.speaker)
        self.offset = offset + len(text) + 2
        self.above = [*self.above[-2:], text] if text.strip() and not text.isdecimal() else self.above

    def add_table(self, table: Table, spans: Sequence[tuple[int, int]] = ()) -> None:
        """Add each row with its headers and the caption, or else the line or the heading above the table."""
        caption = find_caption(table.caption, self.above) or self.heading or table.caption
        near = [table.caption, caption, *(line for line in self.above[-2:] if len(line) < 80)]
        first, self._tables = self._last_table + 1, self._tables + 1
        found = read_rows(table.rows, caption, unit=unit_in(" ".join(near)), is_sheet=table.is_sheet)
        for rows, (number, row) in enumerate(found, 1):
            places = [table.places[number]] if table.places else self._counted(f"table {self._tables}, row {rows}")
            if isinstance(row, Row):
                self._last_table = first + row.table
                row = row._replace(table=self._last_table)
            self.add_row(row, places, spans[number] if spans else (None, None))
        self.above = []

    def add_row(self, row: Row | str, places: Sequence[Place], span: Sequence[int | None] = (None, None)) -> None:
        """Add what `read_rows` gave: a row of data, or a note."""
        if isinstance(row, str):
            parts: Iterable[tuple[str, Row | None]] = ((row[start:end], None) for start, end in sentence_spans(row))
        else:
            parts = row_sentences(row)
        for text, part in parts:
            self.add_sentence(text, places, start=span[0], end=span[1], row=part)

    def add_sentence(
        self,
        text: str,
        places: Sequence[Place] = (),
        *,
        start: int | None = None,
        end: int | None = None,
        speaker: str = "",
        row: Row | None = None,
    ) -> None:
        """Add text that is cited whole. It is located by the first of its places."""
        start = self.offset if start is None else start
        end = start + len(text) if end is None else end
        location, page, _ = places[0] if places else Place(self.heading)
        boxes = tuple(place.box for place in places if place.box)
        self._sentences.append(
            Sentence(len(self._sentences), text, start, end, self.heading, location, page, speaker, boxes, row)
        )
        self.offset = end + 2

    def build(self, *, id: str, title: str, source: str) -> Document:
        """The document. If it has nothing but headings, they are its sentences."""
        return Document(id, title, source, tuple(self._sentences or self._labels))

    def _counted(self, words: str) -> list[Place]:
        return [Place(f"{self.heading}, {words}" if self.heading else words)] if self._counts else []


def block_document(file: File, blocks: Iterable[Block], title: str = "") -> Document:
    """The file as one document. Without a `title`, its first heading or its name is that."""
    builder, blocks = DocumentBuilder(counts=True), list(blocks)
    builder.add_blocks(blocks)
    headings = [block for block in blocks if isinstance(block, Heading)]
    title = next((heading.text for heading in headings if heading.level == 0), title)
    title = title or next((own.text for own in headings[:1] if own.level < INFERRED or own is blocks[0]), file.title)
    return builder.build(id=file.name, title=title, source=file.source)


def text_document(text: str, *, id: str, title: str = "", source: str = "") -> Document:
    """A document whose spans point into `text`."""
    stated = ((own, start, end) for start, end in sentence_spans(text) if (own := ticked(text[start:end])))
    return Document(id, title, source, tuple(Sentence(number, *own) for number, own in enumerate(stated)))
