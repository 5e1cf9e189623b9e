"""Turns paragraphs, headings and table rows into a document's sentences."""

from collections.abc import Sequence

from claimgraph._records import Document, Sentence
from claimgraph._text.sentences import sentence_spans


class DocumentBuilder:
    """Collects sentences in reading order.

    Where the file itself is the document's text, pass each block's `start` in it. Otherwise leave `start` out: the
    text is then the blocks joined by blank lines.
    """

    def __init__(self) -> None:
        self.heading = ""
        self._sentences: list[Sentence] = []
        self._next = 0

    def add_paragraph(self, text: str, *, start: int | None = None, location: str | None = None) -> None:
        offset = self._next if start is None else start
        for begin, end in sentence_spans(text):
            self.add_sentence(text[begin:end], start=offset + begin, location=location)
        self._next = offset + len(text) + 2

    def add_sentence(
        self, text: str, *, start: int | None = None, end: int | None = None, location: str | None = None
    ) -> None:
        """Add text that is cited whole, such as a table row."""
        start = self._next if start is None else start
        end = start + len(text) if end is None else end
        place = self.heading if location is None else location
        self._sentences.append(Sentence(len(self._sentences), text, start, end, self.heading, place))
        self._next = end + 2

    def build(self, *, id: str, title: str, source: str) -> Document:
        return Document(id, title, source, tuple(self._sentences))


def row_text(caption: str, headers: Sequence[str], cells: Sequence[str]) -> str:
    """A table row that can be read alone: "Population. Town: Venn; 2022: 410; 2023: 520"."""
    padded = [*headers, *[""] * (len(cells) - len(headers))]
    text = "; ".join(
        f"{header}: {cell}" if header else cell for header, cell in zip(padded, cells, strict=False) if cell
    )
    return f"{caption.rstrip('.:')}. {text}" if caption and text else text


def text_document(text: str, *, id: str, title: str = "", source: str = "") -> Document:
    """A document whose spans point into `text`."""
    builder = DocumentBuilder()
    builder.add_paragraph(text)
    return builder.build(id=id, title=title, source=source)
