"""A table's cells as a reader gives them, and the place of each in the grid."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from claimgraph.core.limits import MAX_COLUMNS

YEAR = re.compile(r"(1[5-9]|2[01])\d\d")

_AMOUNT = re.compile(rf"(?!{YEAR.pattern}(\.0)?$|\d\d?\.\d\d?\.\d{{4}}$)[(+−–£$€¥₹ -]{{0,4}}\.?\d[\d,.' ]*[%£$€) ]*")
_BLANK = re.compile(r"[£$€¥₹ ]*[-–—−.]+%?|n/?\.?a\.?", re.IGNORECASE)
_SIGNS = tuple("£$€¥₹()% ")
_OPENS = re.compile(r"[A-Z]{0,2}[£$€¥₹] ?\(?|\(")
_CLOSES = re.compile(r"\)|\)? ?%\)?")
_MARKER = re.compile(r"[•◦▪■●○‣❑❖◆➢►·*†–\ue000-\uf8ff-]|\((\d\d?|[a-z]|[ivx]+)\)")


@dataclass(eq=False, slots=True)
class Cell:
    """Its lines are parted by line feeds. `header` is true only where the format marks it, if only by bold type."""

    text: str
    header: bool = False
    columns: int = 1
    rows: int = 1


Rows = Sequence[Sequence[Cell]]


class Line(NamedTuple):
    """A row that holds something. A merged cell is in each of its columns in `cells`, and once in `filled`."""

    number: int
    cells: list[Cell]
    filled: list[Cell]
    follows_gap: bool

    def text(self, column: int) -> str:
        return self.cells[column].text if column < len(self.cells) else ""

    @property
    def columns(self) -> list[int]:
        return [column for column, cell in enumerate(self.cells) if cell.text]


def is_amount(text: str) -> bool:
    """Whether it is a figure, but no year or date, which may as well head a column."""
    return bool(_AMOUNT.fullmatch(text))


def is_value(text: str) -> bool:
    """Whether it is an amount, or the dash that stands for none."""
    return bool(_AMOUNT.fullmatch(text) or _BLANK.fullmatch(text))


def is_prose(text: str) -> bool:
    return len(text) > 120 or (text.endswith((".", "!", "?")) and text.count(" ") >= 3)


def is_layout(rows: Rows, *, trusts_marks: bool = True) -> bool:
    """Whether the table only arranges text on the page. One with header cells never does, if those are trusted."""
    filled = [cells for row in rows if (cells := [cell for cell in row if cell.text])]
    if not filled or (trusts_marks and any(cell.header for row in filled for cell in row)):
        return not filled
    if all(len(row) == 1 or (len(row) == 2 and _MARKER.fullmatch(row[0].text)) for row in filled):
        return True
    first = next(row for row in filled if len(row) > 1)
    return any(len(cell.text) > 200 for cell in first) or all(is_prose(cell.text) for cell in first)


def lines_of(rows: Iterable[Sequence[Cell]]) -> Iterator[Line]:
    above: dict[int, tuple[Cell, int]] = {}
    follows_gap = False
    for number, row in enumerate(rows):
        is_merged = above or any(cell.columns > 1 or cell.rows > 1 for cell in row)
        placed = _placed(row, number, above) if is_merged else list(row)
        is_empty = not any(cell.text for cell in row)
        for cells in () if is_empty else _unstacked(placed):
            _join_signs(cells)
            yield Line(number, cells, [cell for cell in dict.fromkeys(cells) if cell.text], follows_gap)
        follows_gap = is_empty


def _placed(row: Sequence[Cell], number: int, above: dict[int, tuple[Cell, int]]) -> list[Cell]:
    """The cell in each column. `above` is kept up with those that reach further down, and the row where each ends."""
    places = {column: cell for column, (cell, _) in above.items()}
    column = 0
    for cell in row:
        while column in places:
            column += 1
        for _ in range(max(1, min(cell.columns, MAX_COLUMNS - column))):
            places[column] = cell
            if cell.rows > 1:
                above[column] = (cell, number + cell.rows)
            column += 1
    for column in [column for column, (_, end) in above.items() if end <= number + 1]:
        del above[column]
    return [places.get(column) or Cell("") for column in range(max(places, default=-1) + 1)]


def _unstacked(cells: list[Cell]) -> list[list[Cell]]:
    """A row whose cells each hold a figure for this year above one for the last is two rows."""
    stacks = {cell: cell.text.split("\n") for cell in cells if "\n" in cell.text}
    if len(stacks) < 2:
        return [cells]
    heights = [len(lines) for lines in stacks.values() if all(is_value(own) or YEAR.fullmatch(own) for own in lines)]
    if len(heights) < 2 or len(set(heights)) > 1:
        return [cells]
    stacks = {cell: lines for cell, lines in stacks.items() if len(lines) == heights[0]}
    if any(YEAR.fullmatch(lines[0]) for lines in stacks.values()):  # The years name the rows, and a name has wrapped.
        stacks = {cell: lines for cell, lines in stacks.items() if not lines[0][:1].isalpha()}
    parts = ({cell: replace(cell, text=lines[n]) for cell, lines in stacks.items()} for n in range(heights[0]))
    return [[part.get(cell, cell) for cell in cells] for part in parts]


def _join_signs(cells: list[Cell]) -> None:
    """Accounts set "$", "(" and ")" in cells of their own, so that the digits line up."""
    if not any(len(cell.text) < 6 and cell.text.endswith(_SIGNS) for cell in cells):
        return
    for column in range(1, len(cells)):
        one, two = cells[column - 1], cells[column]
        if one is two or not one.text or not two.text:
            continue
        opens = _OPENS.fullmatch(one.text) and is_value(two.text)
        if opens or (_CLOSES.fullmatch(two.text) and is_value(one.text)):
            joined = replace(two if opens else one, text=one.text + two.text)
            cells[:] = [joined if cell in (one, two) else cell for cell in cells]
