"""JSON and JSON Lines: benchmark pages, rows that hold a text, and any other values with their keys."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_JSON_DEPTH
from claimgraph.core.records import Document
from claimgraph.readers.fever import fever_page, is_fever_page
from claimgraph.readers.fields import field_name
from claimgraph.readers.file import File
from claimgraph.readers.flatten import flatten
from claimgraph.readers.json_rows import frame_rows, scan_json
from claimgraph.readers.rows import TEXT_NAMES, RowDocuments, text_key
from claimgraph.readers.scifact import is_scifact_abstract, scifact_abstract

_COLLECTIONS = {"documents", "docs", "data", "rows", "records", "items", "results", "articles", "passages", "corpus"}
_VERDICT_KEYS = {"claim", "label", "probabilities", "conflict", "evidence"}


def read(file: File) -> Iterator[Document]:
    rows = scan_json(file)
    top = list(islice(rows, 2))
    if top and isinstance(first := top[0].value, dict) and first.keys() >= _VERDICT_KEYS:
        raise InputError(f"{file.source} holds claimgraph's own verdicts, which are not evidence. Keep it elsewhere.")
    reader = _Reader(file)
    try:
        for index, (line, value, error) in enumerate(chain(top, rows)):
            if error:
                reader.number += 1
                file.warn(error)
            elif isinstance(value, dict) and is_fever_page(value):
                reader.number += 1
                yield fever_page(value, file.source)
            else:
                yield from reader.read(value, f"$[{index}]" if len(top) > 1 else "$", line)
    except InputError:
        yield from reader.documents.finish()
        raise
    yield from reader.documents.finish()


class _Reader:
    def __init__(self, file: File) -> None:
        self.documents = RowDocuments(file)
        self.number = 0
        self._file = file

    def read(self, value: Any, path: str, line: int) -> Iterator[Document]:
        try:
            if rows := frame_rows(value):
                for number, row in enumerate(rows, self.number + 1):
                    yield from self._read_row(row, f"row {number}")
                return
            if key := _collection_key(value):
                for index, row in enumerate(value.pop(key)):
                    yield from self._read_row(row, f"{path}.{key}[{index}]")
            yield from self._read_row(value, path)
        except RecursionError:
            self._file.warn(
                f"{self._file.source}, line {line}: nested more than {MAX_JSON_DEPTH} levels deep. "
                "Flatten or remove the row."
            )

    def _read_row(self, value: Any, path: str) -> Iterator[Document]:
        self.number += 1
        row = value if isinstance(value, dict) else {}
        if is_fever_page(row):
            yield fever_page(row, self._file.source)
        elif is_scifact_abstract(row):
            yield scifact_abstract(row, self._file.source)
        elif (key := text_key(row)) or any(
            item in ("", None) and field_name(k) in TEXT_NAMES for k, item in row.items()
        ):
            yield self.documents.of_row(row, self.number, key)
        else:
            for sentence, location in flatten(value, [], path):
                yield from self.documents.add(sentence, location)


def _collection_key(value: Any) -> str | None:
    """The key of the list of documents in a wrapper such as {"documents": [...]}."""
    if not isinstance(value, dict) or text_key(value):
        return None
    for key, rows in value.items():
        is_collection = isinstance(rows, list) and (field_name(key) in _COLLECTIONS or len(value) == 1)
        if is_collection and any(isinstance(row, dict) and text_key(row) for row in rows):
            return str(key)
    return None
