"""CSV and TSV: a document for each row if there is a column of prose, and otherwise a sentence for each row."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from claimgraph.core.records import Document, Row
from claimgraph.readers.delimited import SAMPLE_ROWS, Record, named_header, read_records, rows_under
from claimgraph.readers.fields import find_key, keyed
from claimgraph.readers.file import File
from claimgraph.readers.rows import TEXT_NAMES, RowDocuments, reads_as_text
from claimgraph.readers.tables.cells import Cell, is_amount
from claimgraph.readers.tables.rows import read_rows
from claimgraph.text.sentences import sentence_spans


def read(file: File) -> Iterator[Document]:
    records = read_records(file, TEXT_NAMES)
    top, documents = list(islice(records, SAMPLE_ROWS)), RowDocuments(file)
    if (header := named_header(top, TEXT_NAMES)) and (key := _text_column(header, top)):
        for number, record in enumerate(rows_under(header, chain(top, records), TEXT_NAMES), 1):
            if _is_sound(file, record):
                yield documents.of_row(keyed(header.cells, record.cells), number, key)
        return
    if len(top) == 1 and len(top[0].filled) > 1 and not any(map(is_amount, top[0].filled)):  # A header alone.
        return
    for row, location in _table_rows(file, chain(_with_title(top), records)):
        yield from documents.add(row, location)
    yield from documents.finish()


def _with_title(top: list[Record]) -> list[Record]:
    """A first line is a title if its commas, unlike those of a header of words below it, are followed by spaces."""
    rows = [record for record in top if record.filled][:3]
    spaced = [all(cell.startswith(" ") for cell in own.cells[1:]) for own in rows]
    has_figures = [any(map(is_amount, own.filled)) for own in rows[1:]]
    if spaced != [True, False, False] or has_figures != [False, True]:
        return top
    return [own._replace(cells=[own.separator.join(own.cells)]) if own is rows[0] else own for own in top]


def _text_column(header: Record, top: list[Record]) -> str | None:
    rows = [keyed(header.cells, record.cells) for record in rows_under(header, top, TEXT_NAMES)]
    columns = {key: [row[key] for row in rows if row.get(key)] for key in keyed(header.cells, header.cells)}
    return find_key(
        (key for key, cells in columns.items() if 3 * sum(map(reads_as_text, cells)) > len(cells)), TEXT_NAMES
    )


def _table_rows(file: File, records: Iterable[Record]) -> Iterator[tuple[Row | str, str]]:
    """Each row or note with its location. A row that is wider than its header would put values under wrong names."""
    waiting: deque[tuple[int, Record]] = deque()

    def cells() -> Iterator[list[Cell]]:
        for index, record in enumerate(record for record in records if _is_sound(file, record)):
            waiting.append((index, record))
            yield [Cell(" ".join(cell.split())) for cell in record.cells]

    table, width, header_width, number = -1, 0, 0, 0
    for index, row in read_rows(cells(), file.title, is_sheet=True):
        while waiting[0][0] < index:
            header_width = max(header_width, len(waiting.popleft()[1].cells))
        if isinstance(row, str):
            yield from ((row[start:end], "") for start, end in sentence_spans(row))
            continue
        if row.table != table:
            table, width = row.table, header_width
        number, header_width, record = number + 1, 0, waiting.popleft()[1]
        if row.headers[-1] or not (width and any(row.headers)) or _is_sound(file, record.fitted(width)):
            yield row, f"row {number}"


def _is_sound(file: File, record: Record) -> bool:
    if record.problem:
        file.warn(f"{file.source}, line {record.line}: {record.problem}.")
    return not record.problem
