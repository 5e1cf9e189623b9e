"""Gives each row of a grid its caption, section, unit and headers. It looks only a few rows ahead, so it streams."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from statistics import median_high

from claimgraph.core.records import Row
from claimgraph.readers.tables.captions import is_remark, unit_in
from claimgraph.readers.tables.cells import YEAR, Cell, Line, is_amount, is_prose, lines_of
from claimgraph.readers.tables.headers import column_names, header_height, opens_table, unit_line
from claimgraph.readers.ticks import ticked_cells
from claimgraph.readers.typography import join_lines

_AHEAD, _TITLE_LINES = 24, 3
_TOTAL = re.compile(r"(sub)?total\b|net cash\b", re.IGNORECASE)


def read_rows(
    rows: Iterable[Sequence[Cell]], caption: str = "", *, unit: str = "", is_sheet: bool = False
) -> Iterator[tuple[int, Row | str]]:
    """Each row of data, and the text of each note among them, with its number among the given rows.

    A sheet, or a CSV file, is expected to have a header, and a title in it takes the place of the `caption`. The
    tables in one grid are numbered from 0.
    """
    lines = lines_of(rows)
    reader, ahead = _Reader(caption, unit, is_sheet), list(islice(lines, _AHEAD))
    while ahead:
        found, taken = reader.read(ahead)
        yield from found
        ahead[:] = [*ahead[taken:], *islice(lines, taken)]


class _Reader:
    def __init__(self, caption: str, unit: str, is_sheet: bool) -> None:
        self._caption, self._unit, self._is_sheet = caption, unit, is_sheet
        self._table = Row(-1, caption, "", unit, (), (), ())
        self._header: list[Line] = []
        self._names: list[str] = []
        self._above: deque[Line] = deque(maxlen=_AHEAD)
        self._is_list, self._may_be_list = False, is_sheet

    def read(self, lines: list[Line]) -> tuple[list[tuple[int, Row | str]], int]:
        """What the first lines hold, and how many that took."""
        line, notes = lines[0], 0
        if self._table.table < 0 or line.follows_gap or len(line.filled) == 1:
            notes = next((n for n in range(len(lines)) if not self._is_note(lines[n:])), len(lines))
        may_be_list, self._may_be_list = self._may_be_list, self._may_be_list and notes > 0 and is_remark(_text(line))
        if notes == len(lines) and may_be_list and _is_name(line) and _is_even(lines):
            self._is_list, self._names, self._table = True, column_names([line]), self._table._replace(table=0)
            return [], 1
        if notes > _AHEAD // 2 or notes == len(lines):
            return [(line.number, _text(line))], 1
        rest = [lines[notes]._replace(follows_gap=any(own.follows_gap for own in lines[: notes + 1]))]
        rest += lines[notes + 1 :]
        if self._table.table < 0 or (
            self._above and opens_table(rest, self._above, self._names, is_sheet=self._is_sheet)
        ):
            return self._open(lines[:notes], rest)
        if notes and is_prose(_text(line)):
            return [(line.number, _text(line))], 1
        if notes and self._is_section(line):
            self._start_section(line)
            return [], 1
        return self._data(line), 1

    def _is_note(self, lines: list[Line]) -> bool:
        """Whether the first line is a title, a remark or a section's name."""
        line, wide = lines[0], next((other for other in lines[1:] if len(other.filled) > 1), None)
        if len(line.filled) == 1:
            other = wide or next(reversed(self._above), None)
            is_group = other and line.columns[0] > other.columns[0] and not is_prose(line.filled[0].text)
            return not self._is_list and not is_group
        if len(line.filled) > 2 or not wide or not self._is_sheet or self._above:
            return False
        is_narrow = line.columns[-1] < wide.columns[-1] and wide.columns[0] == line.columns[0]
        is_narrow &= all(own.columns[0] >= line.columns[0] for own in lines[1:4])
        is_narrow &= line.filled[0].text.endswith(":") or _may_head(wide, line, lines)
        return is_narrow or (line.filled[0].text.endswith(":") and not wide.filled[0].text.endswith(":"))

    def _is_section(self, line: Line) -> bool:
        """In doubt it is a row that lacks its values, whose name must not pass to the rows below."""
        cell = line.filled[0]
        stands_out = cell.header or cell.columns > 1 or cell.text.endswith(":")
        return stands_out or (bool(self._names) and not "".join(self._names[: line.columns[0] + 1]))

    def _start_section(self, line: Line) -> None:
        """A balance sheet has its first section, "ASSETS", in the header."""
        name, named = _text(line).rstrip(":"), [own for own in self._names if own]
        if name.isupper() and named[1:] and named[0].isupper() and all(map(YEAR.search, named[1:])):
            self._names, name = [name if own == named[0] else own for own in self._names], ""
        self._table = self._table._replace(section=name)

    def _open(self, notes: list[Line], lines: list[Line]) -> tuple[list[tuple[int, Row | str]], int]:
        height = header_height(lines, is_expected=self._is_sheet)
        texts, header = [_text(note) for note in notes], lines[:height]
        names = column_names(header, lines[height : height + 2]) if header else []
        stub = next((name for name in names if name), "")
        if unit := unit_in(stub) if len(stub) < len(unit_in(stub)) + 4 else "":
            names[names.index(stub)] = ""
        titles = [text for text in texts if not is_prose(text) and not is_remark(text)][-_TITLE_LINES:]
        unit = unit or "".join(map(unit_line, header)) or unit_in(" ".join(texts)) or self._unit
        is_more = not titles and header and self._header and _text(header[-1]) == _text(self._header[-1])
        if is_more and names == self._names:
            return [(note.number, _text(note)) for note in notes], len(notes) + height
        is_section = titles and not header and any(_is_like(own, notes[-1]) for own in lines)
        parts = titles[: len(titles) - bool(is_section)]
        parts = parts if parts and self._is_sheet else [self._caption, *parts]
        caption = self._table.caption if is_more else ". ".join(dict.fromkeys(p.rstrip(".:") for p in parts if p))
        self._table = Row(
            self._table.table + 1, caption, titles[-1].rstrip(":") if is_section else "", unit, (), (), ()
        )
        self._header, self._names = header, names
        self._above.clear()
        found: list[tuple[int, Row | str]] = [(note.number, _text(note)) for note in notes if _text(note) not in titles]
        return (found, len(notes) + height) if height else (found + self._data(lines[0]), len(notes) + 1)

    def _data(self, line: Line) -> list[tuple[int, Row | str]]:
        if any(_text(line) == _text(own) for own in self._header if own.filled[0].text == line.filled[0].text):
            return []
        self._above.append(line)
        texts = ticked_cells([join_lines(cell.text.split("\n")) for cell in line.filled])
        spans: dict[Cell, list[int]] = {cell: [] for cell in line.filled}
        for column in line.columns:
            spans[line.cells[column]].append(column)
        found = [(self._name(own), text, own[0]) for text, own in zip(texts, spans.values(), strict=True)]
        found = [own for own in (found if self._names else _pairs(found, line.filled)) if own[1]]
        if not found:
            return []
        headers, cells, columns = zip(*found, strict=True)
        row = self._table._replace(headers=headers, cells=cells, columns=columns)
        if row.section and _TOTAL.match(cells[0]):
            self._table = self._table._replace(section="")
        return [(line.number, row)]

    def _name(self, columns: list[int]) -> str:
        names = self._names[columns[0] : columns[-1] + 1]
        return names[0] if len(names) == 1 else ", ".join(dict.fromkeys(filter(None, names)))


def _pairs(found: list[tuple[str, str, int]], cells: list[Cell]) -> Iterator[tuple[str, str, int]]:
    """The keys and values of a row in a table with no header."""
    key = ""
    for (_, text, column), cell in zip(found, cells, strict=True):
        if (cell.header or text.endswith(":") or len(cells) == 2) and cell is not cells[-1] and text:
            key = f"{key} {text.rstrip(': ')}".strip()
        else:
            yield key, text, column
            key = ""


def _may_head(wide: Line, narrow: Line, lines: list[Line]) -> bool:
    """A first row that is wider than its header and than the usual row only has a separator too many."""
    body = [own for own in lines if own.number > wide.number and len(own.filled) > 1][:5]
    is_usual = not body or median_high(own.columns[-1] for own in body) > narrow.columns[-1]
    has_figures = [any(is_amount(cell.text) for cell in own.filled) for own in (wide, *body)]
    return not has_figures[0] and (is_usual or any(has_figures))


def _is_name(line: Line) -> bool:
    return not any(test(_text(line)) for test in (is_prose, is_amount, is_remark))


def _is_even(lines: list[Line]) -> bool:
    """Whether they are spaced like a list under its name, and not like notes in paragraphs."""
    gaps = [line.follows_gap for line in lines[2:]]
    return len(lines) > 1 and not is_remark(_text(lines[1])) and (all(gaps) or 4 * sum(gaps) <= len(gaps))


def _is_like(line: Line, title: Line) -> bool:
    """Whether it is a second title of the same kind, so that both name sections."""
    looks = [(len(own.filled), own.filled[0].header, own.filled[0].text.endswith(":")) for own in (line, title)]
    return looks[0] == looks[1] and any(looks[0][1:])


def _text(line: Line) -> str:
    return " ".join(" ".join(cell.text for cell in line.filled).removeprefix("# ").split())
