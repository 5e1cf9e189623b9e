"""Makes documents of a file's rows: one for each row that holds a text, and one, in parts, for all the others."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from claimgraph.core.limits import MAX_PART_SENTENCES
from claimgraph.core.records import Document, Row
from claimgraph.readers.blocks import Paragraph, Place
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.fields import field_name, filled, find_key
from claimgraph.readers.file import File
from claimgraph.readers.flatten import flatten

TEXT_NAMES = (
    *("text", "content", "contents", "body", "pagecontent", "fulltext", "passage", "abstract"),
    *("articletext", "bodytext", "documenttext", "paragraphs", "sentences"),
)
_ID_NAMES = ("id", "docid", "documentid", "passageid", "pid", "uid", "uuid")
_TITLE_NAMES = ("title", "headline", "name", "heading", "subject")
_ADDRESS_NAMES = {"url", "uri", "link", "href"}


def text_key(row: Mapping[str, Any]) -> str | None:
    """The key of the field that holds the row's text, if it has one. A car's "body" is none."""
    texts = {key: _as_text(value).strip() for key, value in row.items() if field_name(key) in TEXT_NAMES}
    return find_key((key for key, text in texts.items() if reads_as_text(text) or (text and key == "text")), TEXT_NAMES)


def reads_as_text(text: str) -> bool:
    return len(text) > 40 or text.count(" ") > 3 or text.endswith(("。", "!", "?")) or (" " in text and text[-1] == ".")


def _as_text(value: Any) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "\n\n".join(value)
    return value if isinstance(value, str) else ""


class RowDocuments:
    """Gives each document of one file an id that no other has."""

    def __init__(self, file: File) -> None:
        self._file = file
        self._title = ""
        self._ids: set[str] = set()
        self._warned = False
        self._part = DocumentBuilder()
        self._part_size = 0
        self._parts = 0

    def of_row(self, row: Mapping[str, Any], number: int, key: str | None) -> Document:
        """The row's text, which is under `key`, followed by its other fields."""
        rest = filled(row)
        text = _as_text(rest.pop(key or "", ""))
        metadata = rest.get(find_key(rest, ("metadata", "meta")) or "")
        own_id = _take(rest, _ID_NAMES)
        title = _take(rest, _TITLE_NAMES)
        if not title and isinstance(metadata, dict):
            title = _take(dict(metadata), _TITLE_NAMES)
        builder = DocumentBuilder()
        location = f"row {number}"
        builder.add_paragraph(Paragraph(text, [(0, Place(location))]))
        rest = {key: value for key, value in rest.items() if field_name(key) not in _ADDRESS_NAMES}
        for sentence, _ in flatten(rest, [title], ""):
            builder.add_sentence(sentence, [Place(location)])
        if own_id in self._ids and not self._warned:
            self._warned = True
            self._file.warn(
                f"{self._file.source}, {location}: the id {own_id!r} is used again. Such rows are kept under ids like "
                f"{self._file.name}#{number}. Give each row its own id."
            )
        id = self._unused(own_id if own_id and own_id not in self._ids else f"{self._file.name}#{number}")
        return builder.build(id=id, title=title, source=self._file.source)

    def add(self, row: Row | str, location: str) -> Iterator[Document]:
        """Add a table's row or a sentence to the file's own document, and yield the part if this fills it."""
        if isinstance(row, Row):
            self._title = self._title or row.caption
            self._part.add_row(row, [Place(location)])
        else:
            self._part.add_sentence(row, [Place(location)])
        self._part_size += 1
        if self._part_size == MAX_PART_SENTENCES:
            yield from self.finish()

    def finish(self) -> Iterator[Document]:
        if self._part_size:
            self._parts += 1
            id = self._unused(self._file.name if self._parts == 1 else f"{self._file.name}#{self._parts}")
            yield self._part.build(id=id, title=self._title or self._file.title, source=self._file.source)
            self._part, self._part_size = DocumentBuilder(), 0

    def _unused(self, id: str) -> str:
        while id in self._ids:
            id += "#2"
        self._ids.add(id)
        return id


def _take(row: dict[str, Any], names: Iterable[str]) -> str:
    key = find_key((key for key, value in row.items() if isinstance(value, str | int | float)), names)
    return " ".join(str(row.pop(key)).split()) if key else ""
