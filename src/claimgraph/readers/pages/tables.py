"""Finds where a page's tables are: within ruled lines, or where cells line up."""

import re
from collections.abc import Iterator

from claimgraph.readers.pages.page import Rect, Span
from claimgraph.readers.tables.cells import YEAR, is_value

Row = list[Span]


def ruled_areas(rules: list[Rect]) -> list[Rect]:
    """Each group of lines that touch, if it has enough of them for columns and rows."""
    groups: list[tuple[Rect, list[Rect]]] = []
    for rule in sorted(rules, key=lambda rule: rule.top) if any(rule.is_upright for rule in rules) else ():
        area, own = rule, [rule]
        for group in [group for group in groups[-50:] if _touch(group[0], rule)]:
            groups.remove(group)
            area, own = Rect(*map(min, area[:2], group[0][:2]), *map(max, area[2:], group[0][2:])), group[1]
            own.append(rule)
        groups.append((area, own))
    return [
        area
        for area, own in groups
        if len({round(rule.top / 4) for rule in own if not rule.is_upright}) > 1
        and any(rule.is_upright and area.left + 5 < rule.left < area.right - 5 for rule in own)
    ]


def _touch(one: Rect, two: Rect) -> bool:
    return (
        one.left - 3 < two.right and two.left - 3 < one.right and one.top - 3 < two.bottom and two.top - 3 < one.bottom
    )


def aligned_runs(rows: list[Row]) -> Iterator[tuple[int, int]]:
    """The first row, and the row after the last, of each run that may be a table."""
    done = start = 0
    while start < len(rows):
        end = _extent(rows, start)
        if sum(len(row) > 1 for row in rows[start:end]) > 1:
            stub = min(row[0].right for row in rows[start:end] if len(row) > 1)
            while start > done and _heads(rows[start - 1], rows[start], stub):
                start -= 1
            yield start, end
            done = end
        start = end


def has_figures(row: Row) -> bool:
    return any(is_value(span.text) for span in row[1:])


def _heads(row: Row, below: Row, stub: float) -> bool:
    """Whether a lone span is the name of a group of columns."""
    is_close = below[0].y - row[0].y < 2 * row[0].size and row[0].size < 1.15 * below[0].size
    is_over = row[0].left > below[0].right or below[0].left > stub
    return is_close and is_over and row[0].left > stub and not re.match(r"Table|TABLE|.*\.$", row[0].text)


def _extent(rows: list[Row], start: int) -> int:
    """Where the run of rows with several cells ends. A lone span may be a line of a wrapped cell, or a section."""
    end, widest = start + 1, rows[start]
    while len(widest) > 1 and end < len(rows):
        row, span = rows[end], rows[end][0]
        pitch = (span.y - rows[end - 1][0].y) / span.size
        is_years = len(row) > 1 and all(YEAR.fullmatch(own.text) for own in row[1:]) and pitch > 2
        if pitch > 3.2 or (is_years and has_figures(rows[end - 1])):
            break
        if len(row) == 1:
            coming = next((other for other in rows[end + 1 : end + 4] if len(other) > 1), None)
            inside = sum(span.left < other.right and other.left < span.right for other in widest) <= 1
            is_sentence = span.text.endswith(".") and span.text.count(" ") > 1 and pitch > 1.45
            is_between = is_sentence or span.text.startswith("Table") or span.right < widest[0].left < span.left + 90
            is_section = coming and has_figures(coming) and span.right < coming[1].left and not is_sentence
            goes_on = coming is rows[min(end + 1, len(rows) - 1)] and not is_between and not span.text.endswith(":")
            wraps = pitch < 1.45 and (span.left > widest[0].right or span.text[0].islower())
            if not is_section and not (
                inside and (wraps or (goes_on and pitch < 2.2 and span.size < 1.1 * widest[0].size))
            ):
                break
        widest = max(widest, row, key=len)
        end += 1
    return end
