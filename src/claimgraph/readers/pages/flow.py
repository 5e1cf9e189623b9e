"""Joins the lines of pages into headings, paragraphs and tables, across columns and pages."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from claimgraph.readers.blocks import Place
from claimgraph.readers.pages.grids import Grid, grid_of
from claimgraph.readers.pages.layout import regions, row_words, without_furniture
from claimgraph.readers.pages.page import LIST_MARKER, Page, Span, rows_of
from claimgraph.readers.pages.tables import Row, aligned_runs, has_figures, ruled_areas
from claimgraph.readers.tables.cells import Cell, is_amount, is_layout
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import looks_like_heading, runs_on, tidy

_FINISHED = re.compile(r"[.!?:][\"'”’)\]]*$")
_CAPTION = re.compile(r"(Table|Figure|Fig\.) \d+(\.\d+)*( ?[.:–—-] |$)")
_LABELLED = re.compile(rf"[A-Z][\w ]{{0,24}}: |{_CAPTION.pattern}")


class Line(NamedTuple):
    """`fill` is how much of its column's width the line takes."""

    text: str
    place: Place
    y: float
    size: float
    bold: bool
    fill: float
    item: bool


class Flow:
    """The document's blocks in reading order. A paragraph or a heading is a list of lines.

    `unread` has the pages with a table whose figures could not be put under their headers.
    """

    def __init__(self, pages: list[Page]) -> None:
        sizes: Counter[tuple[float, bool]] = Counter()
        for page in pages:
            for span in page.spans:
                sizes[round(span.size, 1), span.bold] += len(span.text)
        self._size, self._bold = sizes.most_common(1)[0][0] if sizes else (10.0, False)
        self.blocks: list[list[Line] | Grid] = []
        self.unread: list[int] = []
        self._grids: dict[Span, Grid] = {}
        pages = without_furniture([self._without_ruled(page) for page in pages], self._size)
        laid_out = [(page, regions(page.spans)) for page in pages]
        pitches = Counter(
            round((two[0].y - one[0].y) / two[0].size, 1)
            for _, found in laid_out
            for rows in found
            for one, two in pairwise(rows)
            if two[0].text[0].islower()
        )
        self._leading = max(pitches, key=pitches.__getitem__, default=1.2)
        for page, found in laid_out:
            for rows in found:
                self._add_region(rows, page)

    def is_heading(self, lines: list[Line]) -> bool:
        first, text = lines[0], " ".join(line.text for line in lines[:6])
        bold = all(line.bold for line in lines) and not self._bold and first.size > 0.95 * self._size
        is_figure = is_amount(text.partition(" ")[0]) and not re.match(r"\d\d?(\.\d\d?)*\.? [A-Z]", text)
        return (first.size > 1.12 * self._size or bold) and not (first.item or is_figure) and looks_like_heading(text)

    def _without_ruled(self, page: Page) -> Page:
        """Each ruled table gives way to one span of its width, which holds its place in the reading order."""
        for area in ruled_areas(page.rules):
            inside = {span for span in page.spans if area.holds((span.left + span.right) / 2, span.middle)}
            lines = rows_of([span for span in page.spans if span in inside])
            if lines and (grid := grid_of(page, lines, area)) and not is_layout(grid.rows, trusts_marks=False):
                holder = Span(f"Table of page {page.number}.", area.left, area.right, lines[0][0].y, self._size)
                self._grids[holder] = grid
                page = page._replace(spans=[*(span for span in page.spans if span not in inside), holder])
        return page

    def _add_region(self, rows: list[Row], page: Page) -> None:
        left = min(row[0].left for row in rows)
        width = max(row[-1].right for row in rows) - left or 1
        held = [[span for span in row if span in self._grids] for row in rows]
        rows = [[span for span in row if span not in own] or own[:1] for row, own in zip(rows, held, strict=True)]
        grids = {number: [self._grids[span] for span in own] for number, own in enumerate(held)}
        tabled = {number for number, row in enumerate(rows) if row[0] in self._grids}
        for start, end in aligned_runs(rows):
            is_form = any(span.text[0] in TICKED + UNTICKED for row in rows[start:end] for span in row)
            grid = None if is_form else grid_of(page, rows[start:end])
            if grid and not is_layout(grid.rows):
                grids[start].append(grid)
            elif not grid and _is_mostly_figures(rows[start:end]):
                self.unread.append(page.number)
            else:
                continue
            tabled.update(range(start, end))
        above = None
        for number, row in enumerate(rows):
            for grid in grids[number]:
                self._add_table(grid)
                above = None
            if number not in tabled and (
                line := _line(row, page, (row[-1].right - max(left, row[0].left - width / 5)) / width)
            ):
                above = self._add_line(line, above)

    def _add_table(self, grid: Grid) -> None:
        """It may go on with the last table of the page before, past that page's footnotes."""
        page = grid.places[0].page
        last = next(
            (block for block in reversed(self.blocks[-4:]) if isinstance(block, Grid) or block[0].place.page == page),
            None,
        )
        if isinstance(last, Grid) and last.places[-1].page != page and _continues(last.rows, grid.rows):
            for cell in grid.rows[0] if _texts(grid.rows[0]) != _texts(last.rows[0]) else ():
                cell.header = False
            last.rows += grid.rows
            last.places += grid.places
        else:
            self.blocks.append(grid)

    def _add_line(self, line: Line, above: list[Line] | None) -> list[Line]:
        """Add a line, given the paragraph of the line above it, and return the paragraph that it went into."""
        paragraph = above if above and self._follows(above[-1], line) else self._interrupted(line, above)
        if paragraph is None:
            paragraph = []
            self.blocks.append(paragraph)
        paragraph.append(line)
        return paragraph

    def _follows(self, above: Line, line: Line) -> bool:
        pitch = (line.y - above.y) / max(above.size, line.size)
        # Code within a paragraph is often set a little smaller.
        tolerance = 0.15 if above.fill > 0.7 and not _FINISHED.search(above.text) else 0.06
        if line.item or abs(above.size - line.size) > tolerance * line.size:
            return False
        if above.bold and not line.bold and not line.text[0].islower() and above.fill < 0.9:
            return False
        if runs_on(above.text, line.text):
            return pitch < max(2.6, 1.5 * self._leading)
        if pitch > 1.25 * max(self._leading, 1.2) or above.bold != line.bold or _LABELLED.match(line.text):
            return False
        return above.fill > 0.7 or self.is_heading([above])

    def _interrupted(self, line: Line, above: list[Line] | None) -> list[Line] | None:
        """The unfinished paragraph that this line goes on with, past a column's end, footnotes, a figure or a table."""
        small = line.text[0].islower()
        if line.item or self.is_heading([line]) or (above and not (small and _CAPTION.match(above[0].text))):
            return None
        for block in reversed(self.blocks[-12:]):
            if isinstance(block, Grid) or _CAPTION.match(block[0].text):
                continue
            if self.is_heading(block) and not small:
                return None
            end = block[-1]
            if abs(max(other.size for other in block) - line.size) <= 0.04 * line.size:
                full = end.fill > 0.85 and end.text.count(" ") >= 4 and not _LABELLED.match(line.text)
                is_open = (line.place.page or 0) - (end.place.page or 0) <= 1 and not _FINISHED.search(end.text)
                return block if is_open and (full or runs_on(end.text, line.text)) else None
        return None


def _is_mostly_figures(rows: list[Row]) -> bool:
    figures = [sum(map(is_amount, row_words(row).split())) for row in rows if has_figures(row)]
    return len(figures) > 1 and 3 * sum(figures) > sum(row_words(row).count(" ") + 1 for row in rows)


def _texts(row: list[Cell]) -> list[str]:
    return [cell.text for cell in row]


def _continues(table: list[list[Cell]], rows: list[list[Cell]]) -> bool:
    """Whether the rows go on with the table of the page before, and do not open with a header of their own."""
    if len(table[-1]) != len(rows[0]):
        return False
    if _texts(rows[0]) == _texts(table[0]):
        return True
    has_figures = [any(cell.text[:1].isdigit() for cell in row) for row in (rows[0], rows[-1], table[-1])]
    return has_figures[0] or not any(has_figures)


def _line(row: Row, page: Page, fill: float) -> Line | None:
    marker, space, rest = row_words(row).partition(" ")
    item = bool(space and LIST_MARKER.fullmatch(marker))
    text = rest if item and len(marker) == 1 else marker + space + rest
    text = tidy(text[:-1] + "-" if text.endswith("\xad") else text)
    main = max(row, key=lambda span: len(span.text))
    bold = all(span.bold for span in row)
    is_spread = any(two.left - one.right > 3 * main.size for one, two in pairwise(row)) and not text[:1].islower()
    item = (item and not bold) or (is_spread and fill < 0.97) or text.startswith((TICKED, UNTICKED))
    return Line(text, page.place(row), main.y, main.size, bold, fill, item) if text else None
