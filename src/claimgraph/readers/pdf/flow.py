"""Joins the lines of a PDF into headings, paragraphs and tables, across columns and pages."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from claimgraph.readers.pdf.layout import Row, regions, row_words, without_furniture
from claimgraph.readers.pdf.tables import find_tables
from claimgraph.readers.pdf.text import LIST_MARKER, Page
from claimgraph.readers.tables.cells import Cell, is_layout
from claimgraph.readers.typography import runs_on, tidy

_FINISHED = re.compile(r"[.!?:][\"'”’)\]]*$")
_CAPTION = re.compile(r"(Table|Figure|Fig\.) \d+(\.\d+)*( ?[.:–—-] |$)")
_LABELLED = re.compile(rf"[A-Z][\w ]{{0,24}}: |{_CAPTION.pattern}")
_LEADER = re.compile(r" ?(\. ?){5,}")
_KEEPS_HYPHEN = re.compile(r"well|self|half|non|ill|all|(twen|thir|for|fif|six|seven|eigh|nine)ty|.*[\d-].*")
# As in "pre- and post-war".
_SUSPENDED = re.compile(r"[-‐](and|or|to) \w+[-‐]\w")
_COMPOUND_END = re.compile(r"based|owned|known|built|scale|term|wide|free|related|making|year|old|class|powered")


class Line(NamedTuple):
    """`fill` is how much of its column's width the line takes."""

    text: str
    page: int
    y: float
    size: float
    bold: bool
    fill: float
    item: bool


@dataclass
class Grid:
    """A table, and the page of each row."""

    rows: list[list[Cell]]
    pages: list[int]


class Flow:
    """The document's blocks in reading order. A paragraph or a heading is a list of lines."""

    def __init__(self, pages: list[Page]) -> None:
        sizes: Counter[tuple[float, bool]] = Counter()
        for page in pages:
            for span in page.spans:
                sizes[round(span.size, 1), span.bold] += len(span.text)
        self._size, self._bold = sizes.most_common(1)[0][0] if sizes else (10.0, False)
        self._words = {
            word for page in pages for span in page.spans for word in re.findall(r"[\w-]+", span.text.lower())
        }
        self.pages = without_furniture(pages, self._size)
        self.blocks: list[list[Line] | Grid] = []
        laid_out = [(page, regions(page.spans)) for page in self.pages]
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
                self._add_region(rows, page.number)
            self.blocks += [
                [Line(text, page.number, 0, 0, False, 0, False)] for span in page.sideways if (text := tidy(span.text))
            ]

    def is_heading(self, lines: list[Line]) -> bool:
        first, length = lines[0], sum(len(line.text) for line in lines)
        if length > 200 or first.item or _CAPTION.match(first.text):
            return False
        bold = all(line.bold for line in lines) and not self._bold and first.size > 0.95 * self._size
        stands_out = first.size > 1.12 * self._size or bold
        return stands_out and any(map(str.isalpha, first.text)) and not lines[-1].text.endswith((".", ","))

    def join(self, lines: list[Line]) -> tuple[str, list[int]]:
        """The lines as one text, with broken words mended, and where each line starts in it."""
        pieces = []
        for line, following in pairwise(lines):
            if not re.search(r"\w[-‐–—/]$", line.text[-2:]) or _SUSPENDED.match(line.text[-1] + following.text):
                pieces.append(line.text + " ")
            else:
                pieces.append(line.text[:-1] if self._is_broken_word(line.text, following.text) else line.text)
        starts = [0]
        for piece in pieces:
            starts.append(starts[-1] + len(piece))
        return "".join(pieces) + lines[-1].text, starts

    def _is_broken_word(self, line: str, following: str) -> bool:
        """Whether the hyphen that ends a line is only the typesetter's. The document's own spelling decides first."""
        head, tail = re.search(r"([\w-]+)[-‐]$", line[-60:]), re.match(r"[^\W\d]+", following)
        if not head or not tail:
            return False
        start, end = head[1].lower(), tail[0].lower()
        if f"{start}-{end}" in self._words or start + end in self._words:
            return start + end in self._words
        same_case = tail[0].islower() or (head[1].isupper() and tail[0].isupper())
        return same_case and not _KEEPS_HYPHEN.fullmatch(start) and not _COMPOUND_END.fullmatch(end)

    def _add_region(self, rows: list[Row], page: int) -> None:
        left = min(row[0].left for row in rows)
        width = max(row[-1].right for row in rows) - left or 1
        done = 0
        for start, end, cells in [*find_tables(rows), (len(rows), len(rows), [])]:
            if cells and is_layout(cells):
                continue
            above = None
            for row in rows[done:start]:
                if line := _line(row, page, (row[-1].right - left) / width):
                    above = self._add_line(line, above)
            if cells:
                self._add_table(cells, page)
            done = end

    def _add_table(self, rows: list[list[Cell]], page: int) -> None:
        last = self.blocks[-1] if self.blocks else None
        if isinstance(last, Grid) and last.pages[-1] == page - 1 and _continues(last.rows, rows):
            if _texts(rows[0]) == _texts(last.rows[0]):
                rows = rows[1:]
            last.rows += rows
            last.pages += [page] * len(rows)
        else:
            self.blocks.append(Grid(rows, [page] * len(rows)))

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
                is_open = line.page - end.page <= 1 and not _FINISHED.search(end.text)
                return block if is_open and (full or runs_on(end.text, line.text)) else None
        return None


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


def _line(row: Row, page: int, fill: float) -> Line | None:
    marker, space, rest = row_words(row).partition(" ")
    item = bool(space and LIST_MARKER.fullmatch(marker))
    text = rest if item and len(marker) == 1 else marker + space + rest
    text = tidy(text[:-1] + "-" if text.endswith("\xad") else text)
    text, leaders = _LEADER.subn(": ", text)
    main = max(row, key=lambda span: len(span.text))
    bold = all(span.bold for span in row)
    return Line(text, page, main.y, main.size, bold, fill, bool(leaders) or (item and not bold)) if text else None
