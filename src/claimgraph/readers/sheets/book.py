"""Collects a workbook's cells, whatever its format, and makes a document of those that are shown."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_SHEET_CELLS, MAX_SHEET_CHARACTERS
from claimgraph.core.records import Document, Row
from claimgraph.readers.blocks import Place
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.file import File
from claimgraph.readers.office.numbers import show_number, show_text
from claimgraph.readers.office.styles import Style, styled
from claimgraph.readers.sheets.grid import Grid, side_by_side
from claimgraph.readers.tables.cells import YEAR, Cell, is_prose, is_value
from claimgraph.readers.tables.rows import read_rows
from claimgraph.readers.typography import tidy

COLUMNS = 16_384

Runs = Sequence[tuple[str, Style | None]]
"""Text in several types. A run with no style of its own has the cell's."""

_UNNAMED = re.compile(r"(sheet|table|tabelle|feuil(le)?|hoja|foglio|blad|planilha|ark|лист|工作表)? ?\d{0,2}", re.I)
_BLANKS_PER_CELL = 5
_EMPTY = Cell("")


@dataclass
class Sheet:
    """Rows and columns count from 0. A merge is its top, left, bottom and right. A cell left out has no text."""

    name: str
    cells: dict[int, dict[int, Cell]] = field(default_factory=dict)
    merges: list[tuple[int, int, int, int]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)


class Book:
    def __init__(self, file: File, *, from_1904: bool = False) -> None:
        self._file, self._from_1904, self._builder = file, from_1904, DocumentBuilder()
        self._cells, self._characters, self._tables = 0, 0, 0
        self._hidden: Counter[str] = Counter()
        self._errors: list[str] = []

    def put(self, sheet: Sheet, row: int, column: int, value: float | str | Runs | None, style: Style) -> None:
        """`None` is an error, or a formula whose result was not saved."""
        try:
            text = self._text(value, style)
        except (ValueError, OverflowError):
            text, value = "", None
        if value is None and row not in sheet.hidden_rows and column not in sheet.hidden_columns:
            self._errors.append(f'sheet "{sheet.name}", {_letters(column)}{row + 1}')
        self._count(1, len(text))
        if text or value is None or style.is_struck:
            sheet.cells.setdefault(row, {})[column] = Cell(text, style.is_bold and not is_value(text))

    def _count(self, cells: int, characters: int = 0) -> None:
        self._cells += cells
        self._characters += characters
        self.expect(0)

    def expect(self, cells: int) -> None:
        """Refuses the file if so many more cells would be too many."""
        if self._cells + cells > MAX_SHEET_CELLS or self._characters > MAX_SHEET_CHARACTERS:
            raise InputError(
                f"{self._file.source} has over {MAX_SHEET_CELLS:,} cells or {MAX_SHEET_CHARACTERS:,} characters. "
                "Save its sheets as CSV, which may be of any size."
            )

    def hide_sheet(self) -> None:
        self._hidden["sheet"] += 1

    def add(self, sheet: Sheet) -> None:
        used = {column for row in sheet.cells.values() for column in row}
        self._hidden += Counter(row=len(sheet.hidden_rows & {*sheet.cells}), column=len(sheet.hidden_columns & used))
        # One empty column is kept after each that is used, so that distance costs nothing.
        columns = sorted({column + step for column in used for step in (0, 1)} - sheet.hidden_columns)
        name = self._builder.heading = "" if _UNNAMED.fullmatch(sheet.name) else tidy(sheet.name.replace("_", " "))
        first, grids = self._tables, side_by_side(list(self._grid(sheet, columns)))
        found = [line for grid in grids for line in self._rows(grid, columns, sheet.name)]
        # A date in the name of a sheet may be true of only one of its tables or columns.
        headers = {header for row, _ in found if isinstance(row, Row) for header in row.headers}
        names_all = not re.search(r"\d", name) or (self._tables == first + 1 and not any(map(YEAR.search, headers)))
        for row, place in found:
            if isinstance(row, Row) and name.lower() not in row.caption.lower() and (names_all or not row.caption):
                row = row._replace(caption=f"{name.rstrip('.')}. {row.caption}" if row.caption else name)
            self._builder.add_row(row, [place])

    def document(self) -> Document:
        file = self._file
        if self._hidden:
            counts = ", ".join(f"{n:,} hidden {kind}{'s' * (n > 1)}" for kind, n in self._hidden.items())
            file.warn(f"{file.source}: left out {counts}. To have them read, unhide them.")
        if count := len(self._errors):
            file.warn(
                f"{file.source}: left out {count:,} cell{'s' * (count > 1)} with an error or a formula that has no "
                f"saved result (first: {self._errors[0]}). Recalculate the file in a spreadsheet program and save it."
            )
        return self._builder.build(id=file.name, title=file.title, source=file.source)

    def _text(self, value: float | str | Runs | None, style: Style) -> str:
        if isinstance(value, float | int):
            return "" if style.is_struck else _spaced(show_number(value, style.code, self._from_1904))
        text = styled([(value, style)] if isinstance(value, str) else [(a, b or style) for a, b in value or ()])
        return "\n".join(filter(None, map(tidy, show_text(text, style.code).splitlines()))) if text else ""

    def _grid(self, sheet: Sheet, columns: list[int]) -> Iterator[tuple[int, dict[int, Cell]]]:
        """The rows that are shown, with their cells by their place among the `columns`."""
        numbers, reach, merged = sorted(sheet.cells), dict[int, int](), set()
        for top, left, bottom, right in sheet.merges:
            if (cell := sheet.cells.get(top, {}).get(left)) and (cell.text or right > left):
                cell.columns = bisect_right(columns, right) - bisect_left(columns, left)
                merged.add(cell)
                reach[top] = max(bottom, reach.get(top, 0))
                for number in numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)]:
                    row = sheet.cells[number]
                    self._count(1 + len(row) * (right > left) // 50, len(cell.text))
                    for covered in [column for column in row if left < column <= right] if right > left else ():
                        del row[covered]
                    row[left] = cell
        last, places = 0, {column: at for at, column in enumerate(columns)}
        for number in numbers:
            if number > last + 1:
                yield number - 1, {}
            last, cells = max(last, reach.get(number, number)), sorted(sheet.cells.pop(number).items())
            row = {
                places[column] if column in places else bisect_left(columns, column): cell
                for column, cell in cells
                if cell.text and cell.columns and (column in places or cell in merged)
            }
            # A label whose values were all left out would pass for a title.
            is_stripped = len(row) == 1 < len(cells) and not is_prose(next(iter(row.values())).text)
            if row and number not in sheet.hidden_rows and not (is_stripped and not all(c.text for _, c in cells)):
                yield number, row

    def _rows(self, grid: Grid, columns: list[int], name: str) -> Iterator[tuple[Row | str, Place]]:
        start, first = min((min(row) for _, row in grid if row), default=0), self._tables
        self._count(sum(max(row) - start - len(row) for _, row in grid if row) // _BLANKS_PER_CELL)
        for index, row in read_rows((_padded(own, start) for _, own in grid), is_sheet=True):
            number, cells = grid[index]
            span = ":".join(dict.fromkeys(f"{_letters(columns[at])}{number + 1}" for at in (min(cells), max(cells))))
            if isinstance(row, Row):
                self._tables = first + row.table + 1
                row = row._replace(table=self._tables - 1, columns=tuple(columns[start + at] for at in row.columns))
            yield row, Place(f'Sheet "{name}", {span}')


def _padded(row: dict[int, Cell], start: int) -> list[Cell]:
    cells: list[Cell] = []
    for column, cell in row.items():
        cells += [*[_EMPTY] * (column - start), cell]
        start = column + cell.columns
    return cells


def _spaced(text: str) -> str:
    """Without the padding that lines figures up."""
    return " ".join(text.split()).replace("- ", "-") if " " in text else text


@cache
def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
