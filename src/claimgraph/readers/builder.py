"""Turns paragraphs, headings and table rows into a document's sentences."""

import re
from collections.abc import Iterable, Sequence

from claimgraph.core.limits import MAX_SENTENCE_CHARACTERS
from claimgraph.core.records import Document, Sentence
from claimgraph.readers.blocks import Block, Heading, Paragraph
from claimgraph.readers.grid import Rows, row_text, row_texts
from claimgraph.text.sentences import sentence_spans

__all__ = ["DocumentBuilder", "row_text", "text_document"]

_INTRODUCES_TABLE = re.compile(r"\b(table|below|following|as follows)\b|:$", re.IGNORECASE)
_TABLE_NUMBER = re.compile(r"(table|tab\.)\s*[A-Z]?[\dIVX]+([.-]\d+)*\W*", re.IGNORECASE)


class DocumentBuilder:
    """Collects sentences in reading order.

    Where the file itself is the document's text, pass each block's `start` in it. Otherwise leave `start` out: the
    text is then the blocks joined by blank lines.

    Attributes:
        heading: The section that the next sentence stands in.
        above: The last paragraph, until something follows it. It may be the caption of a table.
        offset: Where the next block starts if it is given no `start`.
    """

    def __init__(self) -> None:
        self.heading = ""
        self.above = ""
        self.offset = 0
        self._sentences: list[Sentence] = []
        self._labels: list[Sentence] = []

    def add_blocks(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, Heading):
                self.add_heading(block.text)
            elif isinstance(block, Paragraph):
                self.add_paragraph(block.text)
            else:
                self.add_table(block.rows, caption=block.caption)

    def add_heading(
        self, heading: str, *, written: str | None = None, start: int | None = None, location: str | None = None
    ) -> None:
        """Start a section. A heading that states something is a sentence too; `written` is the heading with markup."""
        self.heading, self.above = heading, ""
        text = written or heading
        start = self.offset if start is None else start
        words = heading.lstrip("0123456789.) ").split()
        if len(words) >= 5 or (len(words) >= 3 and re.search(r"\d|[.!]$", " ".join(words))):
            self.add_sentence(text, start=start, location=location)
        else:
            self._labels.append(
                Sentence(len(self._labels), text, start, start + len(text), heading, location or heading)
            )
            self.offset = start + len(text) + 2

    def add_paragraph(self, text: str, *, start: int | None = None, location: str | None = None) -> None:
        offset = self.offset if start is None else start
        for begin, end in sentence_spans(text):
            self.add_sentence(text[begin:end], start=offset + begin, location=location)
        self.offset = offset + len(text) + 2
        self.above = text

    def add_table(
        self,
        rows: Rows,
        *,
        caption: str = "",
        spans: Sequence[tuple[int, int]] | None = None,
        locations: Sequence[str] | None = None,
    ) -> None:
        """Add each row with its headers and the caption, or else the line or the heading above the table."""
        if not caption or _TABLE_NUMBER.fullmatch(caption):
            caption = _caption_in(self.above) or self.heading or caption
        for index, text in enumerate(row_texts(rows, caption)):
            start, end = spans[index] if spans else (None, None)
            for part in _row_parts(text):
                self.add_sentence(part, start=start, end=end, location=locations[index] if locations else None)

    def add_sentence(
        self, text: str, *, start: int | None = None, end: int | None = None, location: str | None = None
    ) -> None:
        """Add text that is cited whole, such as a table row."""
        start = self.offset if start is None else start
        end = start + len(text) if end is None else end
        place = self.heading if location is None else location
        self._sentences.append(Sentence(len(self._sentences), text, start, end, self.heading, place))
        self.offset = end + 2
        self.above = ""

    def build(self, *, id: str, title: str, source: str) -> Document:
        """The document. If it has nothing but headings, they are its sentences."""
        return Document(id, title, source, tuple(self._sentences or self._labels))


def _row_parts(row: str) -> list[str]:
    """A row too long to cite whole is cited by sentence, each led by the caption and the first cell."""
    if len(row) <= MAX_SENTENCE_CHARACTERS:
        return [row] if row else []
    cut = row.find("; ", 0, 200)
    lead = row[: cut + 2] if cut > 0 else ""
    rest = row[len(lead) :]
    return [lead + rest[start:end] for start, end in sentence_spans(rest)]


def _caption_in(paragraph: str) -> str:
    """The part of the paragraph above a table that names the table. An ordinary sentence would taint every row."""
    spans = list(sentence_spans(paragraph))
    if not spans or _TABLE_NUMBER.fullmatch(paragraph):
        return ""
    if _TABLE_NUMBER.match(paragraph) and len(paragraph) <= 200:
        return paragraph
    last = paragraph[slice(*spans[-1])]
    if _INTRODUCES_TABLE.search(last):
        return last if len(last) <= 200 else ""
    most_words = 4 if last.endswith((".", "!", "?")) else 15
    is_statement = last.endswith(".") and re.search(r"\d|ed\b|\b(is|was|are|were|has|had)\b", last)
    return last if len(spans) == 1 and len(last.split()) <= most_words and not is_statement else ""


def text_document(text: str, *, id: str, title: str = "", source: str = "") -> Document:
    """A document whose spans point into `text`."""
    builder = DocumentBuilder()
    builder.add_paragraph(text)
    return builder.build(id=id, title=title, source=source)
