"""Sorts the spans of a table on a page into its columns, its header and its rows."""

import re
from bisect import bisect
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from claimgraph.readers.blocks import Place
from claimgraph.readers.pages.page import Page, Rect, Span
from claimgraph.readers.pages.tables import Row
from claimgraph.readers.tables.cells import Cell, is_value
from claimgraph.readers.typography import runs_on, tidy

Column = tuple[float, float]
Placed = dict[int, list[Span]]

_MOST_HEADER_LINES = 8


@dataclass
class Grid:
    """A table, and the place of each row."""

    rows: list[list[Cell]]
    places: list[Place]


def grid_of(page: Page, lines: list[Row], area: Rect | None = None) -> Grid | None:
    """None unless the spans line up, as the gaps in justified text do not. `area` is that of a ruled table."""
    left, right = min(line[0].left for line in lines), max(line[-1].right for line in lines)
    top, bottom = lines[0][0].y - 2 * lines[0][0].size, lines[-1][0].y + lines[-1][0].size
    rules = [
        own for own in page.rules if own.left < right and left < own.right and own.top < bottom and top < own.bottom
    ]
    bars = sorted({own.top for own in rules if not own.is_upright})
    bands = [list(band) for _, band in groupby(lines, lambda line: bisect(bars, line[0].middle))]
    height = _header_height(lines, bands)
    columns = _ruled_columns(lines[height:], rules, area) if area else []
    is_walled, columns = bool(columns), columns or _aligned_columns(lines, height)
    body = [_placed(line, columns, is_walled=is_walled) for line in lines[height:]]
    if len(columns) < 2 or sum(len(line) > 1 for line in lines) < 2 or None in body:
        return None
    rows, spans = _header(lines[:height], columns, [own for own in rules if own.is_upright == is_walled])
    is_ruled = len(bands) > max(2, len(lines) / 8) and (area or len(bands) > len(lines) / 3)
    for _, band in groupby(filter(None, body), lambda line: bisect(bars, _first(line).middle)):
        for row in _rows(list(band), len(columns), is_ruled=bool(is_ruled)):
            is_bold = (not rows or list(row) == [0]) and all(span.bold for own in row.values() for span in own)
            rows.append([Cell(_text(row.get(column, [])), is_bold) for column in range(len(columns))])
            spans.append([span for own in row.values() for span in own])
    return Grid(rows, [page.place(own) for own in spans])


def _header_height(lines: list[Row], bands: list[list[Row]]) -> int:
    """The lines above the first figures, less the names of sections and any rows that lack their figures."""
    counts = [sum(is_value(span.text) for span in line[1:]) for line in lines[: _MOST_HEADER_LINES + 2]]
    height = next((n for n, count in enumerate(counts[:_MOST_HEADER_LINES]) if 3 * count > max(counts[n : n + 3])), 0)
    ends = [
        end
        for end in accumulate(map(len, bands[:-1]))
        if end <= (height or 3 * (len(lines[0]) > 2 and not any(counts[:3])))
    ]
    if ends and any(len(line) > 1 for line in lines[: ends[0]]) and (not height or len(bands) < 4):
        height = ends[-1 if height else 0]
    stub = min((line[1].left for line in lines[height:] if len(line) > 1), default=0)
    while height and lines[height - 1][-1].right < stub and len(lines[height - 1]) == 1:
        height -= 1
    for n in range(1, height):
        above, line = lines[n - 1], lines[n]
        are_whole = min(len(above), len(line)) >= len(lines[height]) and max(above[0].right, line[0].right) < stub
        if are_whole and not line[-1].bold and not any(above in band and line in band for band in bands[:-1]):
            return n
    return height


def _ruled_columns(body: list[Row], rules: list[Rect], area: Rect) -> list[Column]:
    """Empty if the lines part only groups of columns."""
    edges = sorted([area.left, *(rule.left for rule in rules if rule.is_upright), area.right])
    columns = [(one, two) for one, two in pairwise(edges) if two - one > 4]
    taken = ([bisect(edges, span.left + 1) for span in line if is_value(span.text)] for line in body)
    return [] if 3 * sum(len(own) > len(set(own)) for own in taken) > len(body) else columns


def _aligned_columns(lines: list[Row], height: int) -> list[Column]:
    most = max(map(len, lines))
    fullest = [line for line in lines[height:] if len(line) == most] or [line for line in lines if len(line) == most]
    by_order = [(min(s.left for s in own), max(s.right for s in own)) for own in zip(*fullest, strict=True)]
    if all(one[1] < two[0] for one, two in pairwise(by_order)) and (height or len(fullest) > 1):
        return by_order
    columns: list[Column] = []
    for span in sorted((span for line in lines[height:] if len(line) > 1 for span in line), key=lambda span: span.left):
        if columns and span.left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(columns[-1][1], span.right))
        else:
            columns.append((span.left, span.right))
    return columns


def _covered(left: float, right: float, columns: list[Column]) -> list[int]:
    """The columns that a stretch overlaps, or else the nearest."""
    covered = [index for index, (start, end) in enumerate(columns) if left < end - 1 and start + 1 < right]
    return covered or [min(range(len(columns)), key=lambda n: max(columns[n][0] - right, left - columns[n][1]))]


def _placed(line: Row, columns: list[Column], *, is_walled: bool) -> Placed | None:
    """None if two spans fall in a column with no walls, or figures run over two."""
    placed: Placed = {}
    for span in line:
        first, *others = _covered(span.left, span.right, columns)
        if (first in placed and not is_walled) or (others and re.search(r"\d\)? [$(]*\d", span.text)):
            return None
        placed.setdefault(first, []).append(span)
    return placed


def _header(lines: list[Row], columns: list[Column], rules: list[Rect]) -> tuple[list[list[Cell]], list[list[Span]]]:
    """The lines that stand across the table, each as a row, and then all the others as one."""
    titles: list[Span] = []
    names: list[list[Span]] = [[] for _ in columns]
    for line in reversed(lines):
        below = [_text(own) for own in names]
        grouping = [span for span in line if below[_covered(span.left, span.right, columns)[0]]]
        groups = dict(zip(grouping, _repeats(below, len(grouping)), strict=False))
        for span in reversed(line):
            known = groups.get(span) or _reach(span, line, columns, rules)
            covered = known or _covered(span.left, span.right, columns)
            if len(line) == 1 and len(covered) > (len(columns) - 1 if known else 1):
                titles.insert(0, span)
            for column in () if span in titles else covered:
                names[column].insert(0, span)
    rows = [[Cell(_text([title]), columns=len(columns))] for title in titles]
    named = [span for own in names for span in own]
    rows += [[Cell(" ".join(_text(own).split()), header=True) for own in names]] * bool(named)
    return rows, [[title] for title in titles] + [named] * bool(named)


def _reach(span: Span, line: Row, columns: list[Column], rules: list[Rect]) -> list[int]:
    """The columns between the lines on either side of a header, or above the short line under it."""
    centre = (span.left + span.right) / 2
    sides = [rule.left for rule in rules if rule.is_upright and rule.top < span.middle < rule.bottom]
    if rules and rules[0].is_upright:
        left = max((x for x in sides if x < centre), default=columns[0][0])
        return _covered(left, min((x for x in sides if x > centre), default=columns[-1][1]), columns)
    under = (own for own in rules if own.left < centre < own.right and 0 < own.top - span.y < 0.8 * span.size)
    rule = next((own for own in under if own.left > columns[0][1] - 2), None)
    is_own = rule and sum(rule.left < other.right and other.left < rule.right for other in line) == 1
    return _covered(rule.left, rule.right, columns) if rule and is_own else []


def _repeats(names: list[str], count: int) -> list[list[int]]:
    """The last columns in that many groups, if the same names come in each: "2022, 2023, 2022, 2023"."""
    for size in range(len(names) // count, 1, -1) if count > 1 else ():
        first = len(names) - size * count
        if all(names[first:]) and names[first:] == names[first : first + size] * count:
            return [list(range(start, start + size)) for start in range(first, len(names), size)]
    return []


def _rows(lines: list[Placed], width: int, *, is_ruled: bool) -> list[Placed]:
    """Lines of one row lie within the same rules, or closer than rows do, or leave the first cell empty."""
    figures = [{column for column, own in line.items() if column and is_value(own[0].text)} for line in lines]
    is_one = is_ruled and max(Counter(column for own in figures for column in own).values(), default=0) < 2
    loosest = max((_first(two).y - _first(one).y for one, two in pairwise(lines)), default=0)
    rows, held = [lines[0]], figures[0]
    for (above, line), own in zip(pairwise(lines), figures[1:], strict=True):
        span = _first(line)
        pitch = span.y - _first(above).y
        is_partial = min(len(above), len(line)) < width or span.text[0].islower()
        goes_on = (
            0 not in line or span.text[0].islower() or (list(above) == [0] and runs_on(_text(above[0]), span.text))
        )
        is_close = (
            pitch < 0.85 * loosest
            and not _first(above).text.endswith(":")
            and (not held or pitch < 0.95 * span.size or line.keys() != {0})
        )
        is_near = pitch < 1.45 * span.size and is_partial and (is_close or (goes_on and not (held and own)))
        if not held & own and (is_one or is_near):
            rows[-1] = {column: rows[-1].get(column, []) + line.get(column, []) for column in {*rows[-1], *line}}
            held = held | own
        else:
            rows.append(line)
            held = own
    for column in range(width - 1) if len(rows) > 1 else ():  # A name that stands for the rows beside it.
        shared = [row[column] for row in rows if column in row]
        if len(shared) != 1 or any(list(row) == [0] for row in rows):
            break
        rows = [row | {column: shared[0]} for row in rows]
    return rows


def _first(line: Placed) -> Span:
    return line[min(line)][0]


def _text(spans: list[Span]) -> str:
    text = "\n".join(span.text for span in spans)
    return tidy(re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text))
