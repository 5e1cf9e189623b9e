"""Parts a sheet's rows into the tables that stand side by side."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from claimgraph.readers.tables.cells import YEAR, Cell, is_value

Grid = list[tuple[int, dict[int, Cell]]]
"""Rows with their numbers, and in each the cells by their first column, in order. An empty row marks a gap."""

_MOST_CUTS = 50
_LABEL = re.compile(rf"(?![A-Z]{{2,3}}\W*[\d,.]{{3}})[^\W\d_]|(\d\d? \w+ )?{YEAR.pattern}($|-\d\d)")


def side_by_side(grid: Grid) -> list[Grid]:
    """Cuts along each empty column that is followed by labels. One that is followed by figures is only a spacer."""
    used = [{column for _, row in band for column in row} for band in _bands(grid)]
    gaps = {column - 1 for columns in used for column in sorted(columns)[2:] if column - 1 not in columns}
    grids = [grid]
    for gap in sorted(gaps)[:_MOST_CUTS]:
        grids = [part for whole in grids for part in _cut(whole, gap)]
    return grids


def _bands(grid: Grid) -> Iterator[Grid]:
    start = 0
    for end, (_, row) in enumerate(grid, 1):
        if not row or end == len(grid):
            yield grid[start:end]
            start = end


def _cut(grid: Grid, gap: int) -> Iterator[Grid]:
    whole: Grid = []
    for is_crossed, bands in groupby(_bands(grid), lambda band: any(gap in row for _, row in band)):
        run = [line for band in bands for line in band]
        if is_crossed or not _starts_table(run, gap + 1):
            whole += run
            continue
        left = [(number, {at: cell for at, cell in row.items() if at < gap}) for number, row in run]
        yield whole + left
        yield [(number, _from(row, gap + 1)) for number, row in run]
        whole = []
    if whole:
        yield whole


def _starts_table(grid: Grid, column: int) -> bool:
    rows = [row for _, row in grid if column in row and column + row[column].columns in row]
    if len(rows) < 2 or not any(at + 1 in row for _, row in grid for at in row if at < column - 1):
        return False
    first = min(min(row) for _, row in grid if row)
    if first in rows[0] and rows[0][first].text == rows[0][column].text:
        return True
    texts = [row[column].text for row in rows[1:]]
    labels = [text for text in texts if _LABEL.match(text) and not is_value(text)]
    is_currency = len(set(texts)) == 1 and len(texts[0]) < 4
    return 3 * len(labels) > 2 * len(texts) and not is_currency


def _from(row: dict[int, Cell], first: int) -> dict[int, Cell]:
    """A title that is merged across both tables belongs to both."""
    return {
        max(at, first): cell if at >= first else replace(cell, columns=at + cell.columns - first)
        for at, cell in row.items()
        if at + cell.columns > first
    }
