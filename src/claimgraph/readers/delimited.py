"""Splits CSV and TSV into a title, a header and rows.

The standard `csv` module lets one stray quote swallow the rows after it, and its field limit is global to the process.
"""

import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_ROW_CHARACTERS
from claimgraph.readers.file import File
from claimgraph.readers.headers import extent, find_header, find_title, has_known_name, is_data, with_second_row

# In order of preference where several fit: a comma is the likeliest to be there by chance.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_QUOTED_TEXT = re.compile(r'(?:[^"]++|"")*+')
_BACKSLASHED_TEXT = re.compile(r'(?:[^"\\]++|\\.)*+')
_FENCE = re.compile(r"```\w*\s*")
_SAMPLE_ROWS = 50


class Row(NamedTuple):
    """The cells of a row and the line where it starts, or what is wrong with it and the cure."""

    line: int
    cells: list[str]
    problem: str | None = None


@dataclass(frozen=True)
class Table:
    """`notes` are the other lines above the header. Each good row has as many cells as there are headers."""

    title: str
    notes: list[str]
    headers: list[str]
    rows: Iterator[Row]


def read_table(file: File, known: Collection[str]) -> Table:
    """`known` holds names of columns, as `field_name` gives them, that help to find the header."""
    sample = file.head_text()
    stated = _SEPARATOR_LINE.match(sample)
    separator = stated[1] if stated else _find_separator(sample, known, "\t" if file.extension == ".tsv" else ",")
    rows = _filled_rows(file, separator, skip=1 if stated else 0)
    top = list(islice(rows, _SAMPLE_ROWS))
    if top and top[0].problem:
        raise InputError(f"{file.source}, line {top[0].line}: {top[0].problem}.")
    if not top:
        return Table("", [], [], iter(()))
    index = find_header([row.cells for row in top], known)
    preamble = [_line_text(row.cells, separator) for row in top[:index]]
    headers = [" ".join(cell.split()) for cell in top[index].cells]
    body = top[index + 1 :]
    if not has_known_name(headers, known):
        if is_data(headers):
            headers, body = [""] * max(len(row.cells) for row in top), top[index:]
        elif joined := with_second_row(headers, [row.cells for row in body]):
            headers, body = joined, body[1:]
    title = find_title(preamble)
    notes = [line for line in preamble if line and line != title]
    ends_in_prose = has_known_name(headers[-1:], known)
    return Table(title, notes, headers, _fitted(chain(body, rows), headers, separator, ends_in_prose))


def _line_text(cells: list[str], separator: str) -> str:
    filled = [cell for cell in cells if cell.strip()]
    joint = separator if all(cell.startswith(" ") for cell in filled[1:]) else " "
    return " ".join(joint.join(filled).lstrip("# ").split())


def _filled_rows(file: File, separator: str, skip: int) -> Iterator[Row]:
    with file.open_text() as stream:
        yield from islice(_Splitter(stream, separator).rows(), skip, None)


def _fitted(rows: Iterator[Row], headers: list[str], separator: str, ends_in_prose: bool) -> Iterator[Row]:
    width = len(headers)
    for line, cells, problem in rows:
        if extra := cells[width : extent(cells)]:
            if width == 1 or (ends_in_prose and all(cell.startswith(" ") for cell in extra)):
                cells[width - 1] = separator.join([cells[width - 1], *extra])
            else:
                problem = (
                    f"the row has {width + len(extra)} cells but the header has {width}. "
                    f"Put double quotes round any cell that holds {separator!r}"
                )
        cells = [cell.strip() for cell in cells[:width]] + [""] * (width - len(cells))
        if cells != headers:
            yield Row(line, cells, problem)


def _find_separator(sample: str, known: Collection[str], default: str) -> str:
    def fit(separator: str) -> tuple[int, float, int]:
        rows = [row.cells for row in islice(_Splitter(io.StringIO(sample, None), separator).rows(), _SAMPLE_ROWS)]
        if not rows:
            return 0, 0, 0
        header = rows[find_header(rows, known)]
        named = len(header) if has_known_name(header, known) else 0
        width, count = max(Counter(map(len, rows)).items(), key=lambda item: (item[0] > 1, item[1], item[0]))
        share = count / len(rows)
        return (named, share, width) if named != 1 and width > 1 and share > 0.3 else (named, 0, 0)

    fits = {separator: fit(separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > (1, 0, 0) or fits[best][1] else default


class _Splitter:
    """A quote opens a cell only if its partner closes one; any other quote is text."""

    def __init__(self, stream: IO[str], separator: str) -> None:
        self._stream = stream
        self._separator = separator
        self._opening = re.compile(' *"')
        self._closing = re.compile(rf'" *(?={re.escape(separator)}|\Z)')
        self._ahead: deque[str] = deque()
        self._line = 0

    def rows(self) -> Iterator[Row]:
        while (line := self._ahead.popleft() if self._ahead else self._read()) is not None:
            self._line += 1
            number = self._line
            if len(line) > MAX_ROW_CHARACTERS:
                yield Row(number, [], f"the row is longer than {MAX_ROW_CHARACTERS:,} characters. Split it")
            elif _FENCE.fullmatch(line):
                continue
            elif extent(cells := self._cells(line) if '"' in line else line.split(self._separator)):
                yield Row(number, cells)

    def _read(self) -> str | None:
        line = rest = self._stream.readline(MAX_ROW_CHARACTERS + 1)
        while len(rest) > MAX_ROW_CHARACTERS and not rest.endswith("\n"):
            rest = self._stream.readline(MAX_ROW_CHARACTERS + 1)
        return line.removesuffix("\n").lstrip("\ufeff").rstrip("\x1a") if line else None

    def _cells(self, line: str) -> list[str]:
        cells = []
        at = 0
        while at <= len(line):
            opening = self._opening.match(line, at)
            if opening and (quoted := self._quoted(line, opening.end())):
                cell, line, end = quoted
            else:
                end = line.find(self._separator, at)
                end = len(line) if end < 0 else end
                cell = line[at:end]
            cells.append(cell)
            at = end + 1
        return cells

    def _quoted(self, line: str, start: int) -> tuple[str, str, int] | None:
        """The cell's text, the line in which it closes and where it ends there."""
        stop = _match_end(_QUOTED_TEXT, line, start)
        if closing := self._closing.match(line, stop):
            return line[start:stop].replace('""', '"'), line, closing.end()
        if stop == len(line):
            return self._over_lines(line[start:])
        stop = _match_end(_BACKSLASHED_TEXT, line, start)
        closing = self._closing.match(line, stop)
        return (line[start:stop].replace('\\"', '"'), line, closing.end()) if closing else None

    def _over_lines(self, first: str) -> tuple[str, str, int] | None:
        pieces = [first]
        size = len(first)
        for line in chain(list(self._ahead), iter(self._read_ahead, None)):
            stop = _match_end(_QUOTED_TEXT, line, 0)
            pieces.append(line[:stop])
            size += stop + 1
            if stop < len(line) or size > MAX_ROW_CHARACTERS:
                break
        else:
            return None
        text = "\n".join(pieces)
        closing = self._closing.match(line, stop)
        if not closing or (self._separator == "\t" and text.count("\t") >= len(pieces) - 1):
            return None
        for _ in pieces[1:]:
            self._ahead.popleft()
            self._line += 1
        return text.replace('""', '"'), line, closing.end()

    def _read_ahead(self) -> str | None:
        if (line := self._read()) is not None:
            self._ahead.append(line)
        return line


def _match_end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start
