"""Finds tables in a PDF by the alignment of their cells."""

import re
from collections.abc import Iterator
from itertools import pairwise

from claimgraph.readers.pdf.layout import Row
from claimgraph.readers.pdf.text import Span
from claimgraph.readers.tables.cells import Cell
from claimgraph.readers.typography import tidy

Column = tuple[float, float]


def find_tables(rows: list[Row]) -> Iterator[tuple[int, int, list[list[Cell]]]]:
    """Each table's first row, the row after its last, and its cells."""
    start = 0
    while start < len(rows):
        end = _extent(rows, start)
        if end - start > 1 and (cells := _cells(rows[start:end])):
            yield start, end, cells
        start = end


def _extent(rows: list[Row], start: int) -> int:
    """Where the run of rows with several cells ends. A lone span inside one column is a line of a wrapped cell."""
    end = start + 1
    if len(rows[start]) < 2:
        return end
    widest = rows[start]
    while end < len(rows):
        row = rows[end]
        pitch = (row[0].y - rows[end - 1][0].y) / row[0].size
        if pitch > 3.2:
            break
        if len(row) == 1:
            inside = sum(_overlaps(row[0], (span.left, span.right)) for span in widest) <= 1
            is_sentence = row[0].text.endswith((".", ":")) and row[0].text.count(" ") > 1 and pitch > 1.45
            is_between = is_sentence or row[0].text.startswith("Table") or row[0].right < widest[0].left
            goes_on = end + 1 < len(rows) and len(rows[end + 1]) > 1 and not is_between
            wraps = pitch < 1.45 and (row[0].left > widest[0].right or row[0].text[0].islower())
            if not inside or not (wraps or (goes_on and pitch < 2.2 and row[0].size < 1.1 * widest[0].size)):
                break
        widest = max(widest, row, key=len)
        end += 1
    return end


def _cells(rows: list[Row]) -> list[list[Cell]] | None:
    """None unless the rows line up, as the gaps in justified text do not."""
    columns = _columns(rows)
    if len(columns) < 2 or sum(len(row) > 1 for row in rows) < 2:
        return None
    table: list[list[Cell]] = []
    for lines in _logical_rows(rows, columns):
        texts, widths = [""] * len(columns), [1] * len(columns)
        for line in lines:
            places = [_places(span, columns) for span in line]
            if any(one[-1] >= two[0] for one, two in pairwise(places)):
                return None
            for span, place in zip(line, places, strict=True):
                texts[place[0]] = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", f"{texts[place[0]]}\n{span.text}")
                widths[place[0]] = len(place)
        header = not table and all(span.bold for line in lines for span in line)
        covered = {index + step for index, width in enumerate(widths) for step in range(1, width)}
        table.append(
            [
                Cell(tidy(text), header, width)
                for index, (text, width) in enumerate(zip(texts, widths, strict=True))
                if text or index not in covered
            ]
        )
    return table


def _columns(rows: list[Row]) -> list[Column]:
    most = max(map(len, rows))
    columns: list[Column] = []
    for span in sorted((span for row in rows if len(row) == most for span in row), key=lambda span: span.left):
        if columns and span.left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(columns[-1][1], span.right))
        else:
            columns.append((span.left, span.right))
    if len(columns) > most:
        # Headers set left over numbers set right do not overlap them, but full rows still have one span a column.
        full = zip(*(row for row in rows if len(row) == most), strict=True)
        by_order = [(min(span.left for span in spans), max(span.right for span in spans)) for spans in full]
        if all(one[1] < two[0] for one, two in pairwise(by_order)) and all(len(row) == most for row in rows[:2]):
            return by_order
    return columns


def _logical_rows(rows: list[Row], columns: list[Column]) -> list[list[Row]]:
    """The lines of each table row. Lines of one row lie closer together than rows do, or leave the first cell empty."""
    loosest = max(two[0].y - one[0].y for one, two in pairwise(rows))
    groups = [[rows[0]]]
    for above, row in pairwise(rows):
        pitch = row[0].y - above[0].y
        partial = min(len(above), len(row)) < len(columns)
        closer = pitch < 0.85 * loosest or (_places(row[0], columns)[0] > 0 and not row[0].text[0].isdigit())
        if pitch < 1.45 * row[0].size and closer and (partial or row[0].text[0].islower()):
            groups[-1].append(row)
        else:
            groups.append([row])
    return groups


def _overlaps(span: Span, column: Column) -> bool:
    return span.left < column[1] and column[0] < span.right


def _places(span: Span, columns: list[Column]) -> list[int]:
    """The columns that a span covers, or else the nearest."""
    covered = [index for index, column in enumerate(columns) if _overlaps(span, column)]
    return covered or [min(range(len(columns)), key=lambda index: abs(sum(columns[index]) - span.left - span.right))]
