"""Files of claims, or of whole texts: plain text with one a line, CSV, TSV, JSON and JSON Lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_ROW_CHARACTERS
from claimgraph.readers.claim_rows import CLAIMS, ClaimRow, Kind, read_row, typed_row
from claimgraph.readers.delimited import SAMPLE_ROWS, Record, bounded_lines, named_header, read_records, rows_under
from claimgraph.readers.exports import deepeval_cases
from claimgraph.readers.fields import field_name, find_key
from claimgraph.readers.file import File
from claimgraph.readers.json_rows import JsonRow, frame_rows, scan_json
from claimgraph.readers.names import FORMATS
from claimgraph.readers.single import open_single

_WRAPPER_NAMES = ("claims", "texts", "testcases", "samples", "data", "rows", "records", "items")
_JSON_START = re.compile(r'\s*(?:```\w*\s*)?(?:\{\s*"|\[\s*[{"\]])')


def read_claims(path: Path, *, encoding: str | None = None, kind: Kind = CLAIMS) -> Iterator[ClaimRow]:
    """Each row, broken ones too. "-" is standard input. Raises InputError if the file as a whole is of no use."""
    with open_single(path, encoding) as file:
        number = 0
        try:
            for number, (line, value, error) in enumerate(_raw_rows(file, kind), 1):
                place = f"{file.source}, line {line}"
                yield ClaimRow(number, "", None, None, place, error) if error else read_row(value, number, place, kind)
        except InputError as damage:
            if not number:
                raise
            problem = f"{damage} {kind.noun.title()}s after row {number} are unread."
            yield ClaimRow(number + 1, "", None, None, file.source, problem)
        if not number:
            raise InputError(f"{file.source} holds no {kind.noun}s. Add a row for each {kind.noun}.")


def _raw_rows(file: File, kind: Kind) -> Iterator[JsonRow]:
    format = FORMATS.get(file.extension)
    if format == "json" or _JSON_START.match(file.head_text()):
        return _json_rows(file, kind)
    names = (*kind.names, *kind.chat_names)
    records = read_records(file, names)
    top = list(islice(records, SAMPLE_ROWS))
    if (header := named_header(top, names)) and (format == "table" or _is_headed(header, top)):
        return (
            JsonRow(line, typed_row(header.cells, cells, kind), problem and f"{file.source}, line {line}: {problem}.")
            for line, cells, _, problem in rows_under(header, chain(top, records), names)
        )
    if format == "table":
        widest = max((record.filled for record in top), key=len, default=[])
        raise _no_column(file, kind, widest)
    return _text_rows(file)


def _is_headed(header: Record, top: list[Record]) -> bool:
    """Whether a text file is a table, and not a list of claims among which one line looks like a header."""
    above = [record.filled[-1] for record in top if record.filled and record.line < header.line]
    return not above or (len(header.cells) > 1 and not any(line.endswith(".") for line in above))


def _text_rows(file: File) -> Iterator[JsonRow]:
    with file.open_text() as stream:
        for number, line in enumerate(bounded_lines(stream), 1):
            if len(line) > MAX_ROW_CHARACTERS:
                yield JsonRow(number, None, f"{file.source}, line {number}: the line is too long. Give a claim a line.")
            elif line.strip():
                yield JsonRow(number, line.strip())


def _json_rows(file: File, kind: Kind) -> Iterator[JsonRow]:
    rows = (JsonRow(line, row, error) for line, value, error in scan_json(file) for row in _unwrapped(value, kind))
    top = list(islice(rows, SAMPLE_ROWS))
    objects = [row.value for row in top if isinstance(row.value, dict)]
    if objects and not any(find_key(row, (*kind.names, *kind.chat_names)) for row in objects):
        raise _no_column(file, kind, dict.fromkeys(chain.from_iterable(objects)))
    return chain(top, rows)


def _unwrapped(value: Any, kind: Kind) -> list[Any]:
    if rows := frame_rows(value) or (kind.chat_names and deepeval_cases(value)):
        return rows
    if isinstance(value, dict) and not find_key(value, [kind.noun, *kind.chat_names]):
        lists = [key for key, item in value.items() if isinstance(item, list)]
        if key := find_key(lists, _WRAPPER_NAMES):
            evidence = {name: item for name, item in value.items() if field_name(name) in kind.evidence_names}
            return [
                {**evidence, **row} if isinstance(row, dict) else {**evidence, kind.noun: row} for row in value[key]
            ]
    return value if isinstance(value, list) and (not value or isinstance(value[0], str | dict)) else [value]


def _no_column(file: File, kind: Kind, columns: Iterable[str]) -> InputError:
    found = ", ".join(repr(column[:40]) for column in islice(filter(None, columns), 20)) or "none"
    return InputError(
        f"{file.source} has no {kind.noun} column; its columns are {found}. Name the column of {kind.noun}s "
        f'"{kind.noun}", or save them as a .txt file with a {kind.noun} a line.'
        + ' Write a chat as {"messages": [...]}.'
        * bool(kind.chat_names)
    )
