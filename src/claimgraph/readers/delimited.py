"""Splits CSV and TSV into records. A quote with no partner is text, so that it never swallows the rows below."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, NamedTuple

from claimgraph.core.limits import MAX_ROW_CHARACTERS
from claimgraph.readers.fields import find_key
from claimgraph.readers.file import File

SAMPLE_ROWS = 100

# In order of preference where several fit: a comma is the likeliest to be there by chance.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")
_ONE_VALUE = re.compile(r"[-+£$€]?\d[\d.]*(,\d+)+(\.\d+)? ?[%€]?|[^,;|\t]+([,;] [^,;|\t]+)+[.!?]")

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


class Record(NamedTuple):
    """The cells of a row as written and the line where it starts, or what is wrong with it and the cure."""

    line: int
    cells: list[str]
    separator: str
    problem: str | None = None

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    def fitted(self, width: int, *, ends_in_prose: bool = False) -> "Record":
        """With `width` cells, trimmed. More are a problem, unless they are the rest of a sentence."""
        cells, problem = self.cells[:width], self.problem
        if extra := self.separator.join(self.cells[width:]).rstrip(self.separator + " "):
            if width == 1 or (ends_in_prose and all(cell.startswith(" ") for cell in extra.split(self.separator))):
                cells[-1] += self.separator + extra
            else:
                problem = (
                    f"the row has {len(self.cells)} cells but the header has {width}. "
                    f"Put double quotes round any cell that holds {self.separator!r}"
                )
        return self._replace(cells=[cell.strip() for cell in cells] + [""] * (width - len(cells)), problem=problem)


def read_records(file: File, known: Collection[str]) -> Iterator[Record]:
    """Empty rows too. `known` holds names of columns, as `field_name` gives them, that help to find the separator."""
    sample = file.head_text()
    stated = _SEPARATOR_LINE.match(sample)
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda separator: _fit(sample, separator, known))
    with file.open_text() as stream:
        yield from islice(_split(bounded_lines(stream), separator), bool(stated), None)


def named_header(top: Sequence[Record], known: Collection[str]) -> Record | None:
    """The widest row that holds a `known` name and has only titles and remarks above it."""
    found, widest = None, 0
    for record in top:
        width = len(record.filled)
        if find_key(record.cells, known) and (width > widest or (not found and widest == 1)):
            found = record
        elif found and width > 1:
            break
        if width and not (record.filled[0].startswith("# ") or (width == 2 and record.filled[0].endswith(":"))):
            widest = max(widest, width)
    return found


def rows_under(header: Record, records: Iterable[Record], known: Collection[str]) -> Iterator[Record]:
    """The filled rows below the header, each as wide as it is."""
    names, ends_in_prose = header.filled, bool(find_key(header.cells[-1:], known))
    for record in records:
        if record.line > header.line and (record.problem or record.filled not in ([], names)):
            yield record.fitted(len(header.cells), ends_in_prose=ends_in_prose)


def bounded_lines(stream: IO[str]) -> Iterator[str]:
    """A line that is too long is cut to one character over the limit."""
    while line := stream.readline(MAX_ROW_CHARACTERS + 1):
        rest = line
        while len(rest) > MAX_ROW_CHARACTERS and not rest.endswith("\n"):
            rest = stream.readline(MAX_ROW_CHARACTERS + 1)
        yield line if len(line) > MAX_ROW_CHARACTERS else line.lstrip("\ufeff").rstrip("\x1a").replace("\x00", "")


def _fit(sample: str, separator: str, known: Collection[str]) -> tuple[int, int, int]:
    """How well it parts the rows. A line that is one amount or one sentence, such as "1,200", does not count."""
    top = list(islice(_split(io.StringIO(sample, None), separator), SAMPLE_ROWS))
    header = named_header(top, known)
    rows = [record.cells for record in top if record.filled]
    widths = {len(row) for row in rows if len(row) > 1 and not _ONE_VALUE.fullmatch(separator.join(row))}
    count, width = max(((sum(len(row) == width for row in rows), width) for width in widths), default=(0, 0))
    named = len(header.cells) if header else 0
    return (named, count, width) if named != 1 and count > 0.3 * len(rows) else (named, 0, 0)


def _split(lines: Iterable[str], separator: str) -> Iterator[Record]:
    numbered, last = enumerate(lines, 1), list[tuple[int, str]]()
    while first := last.pop() if last else next(numbered, None):
        (number, line), taken = first, [first]
        if len(line) > MAX_ROW_CHARACTERS:
            yield Record(number, [], separator, f"the row is longer than {MAX_ROW_CHARACTERS:,} characters. Split it")
        elif '"' not in line:
            yield Record(number, [] if _FENCE.fullmatch(line) else line.rstrip("\n").split(separator), separator)
        elif cells := _quoted(chain([line], _noted(numbered, taken)), separator):
            yield Record(number, cells, separator)
        else:  # The line at which the quoting failed may begin a sound row.
            last = [taken.pop()] if len(taken) > 1 else []
            yield from (Record(number, _loose(line, separator), separator) for number, line in taken)


def _noted(numbered: Iterator[tuple[int, str]], taken: list[tuple[int, str]]) -> Iterator[str]:
    for item in numbered:
        taken.append(item)
        yield item[1]


def _quoted(lines: Iterable[str], separator: str) -> list[str] | None:
    """The first row, unless its quotes are out of order. TSV is seldom quoted, so lines that hold tabs are rows."""
    try:
        cells = next(csv.reader(lines, delimiter=separator, strict=True))
    except csv.Error:
        return None
    swallows = separator == "\t" and any(0 < cell.count("\n") <= cell.count("\t") for cell in cells)
    return None if swallows or any(cell.startswith(' "') for cell in cells) else cells


def _loose(line: str, separator: str) -> list[str]:
    """One line, in which quotes may be padded, escaped by a backslash, or stray."""
    end = re.escape(separator)
    found = re.findall(rf' *"((?:[^"\\]++|""|\\.)*+)" *{end}|([^{end}]*){end}', line.rstrip("\n") + separator)
    return [plain or re.sub(r'["\\]"', '"', quoted) for quoted, plain in found]
