"""A page, turned so that its text is upright. Lengths are in points from its top left."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from claimgraph.core.records import Box
from claimgraph.readers.blocks import Place

LIST_MARKER = re.compile(r"[•◦▪■●○‣❑❖◆➢►·*–\x7f\ue000-\uf8ff-]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)]")


@dataclass(slots=True, eq=False)
class Span:
    """Words on one line with no wide gap between them. `y` is the baseline."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False

    @property
    def middle(self) -> float:
        return self.y - 0.33 * self.size


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float, margin: float = 0) -> bool:
        return self.left - margin <= x <= self.right + margin and self.top - margin <= y <= self.bottom + margin

    @property
    def is_upright(self) -> bool:
        return self.bottom - self.top > self.right - self.left


class Page(NamedTuple):
    """`rules` are its drawn lines. As the page is shown, its text is turned to the left by `turns` quarters."""

    number: int
    width: float
    height: float
    spans: list[Span]
    rules: list[Rect]
    turns: int = 0
    is_scan: bool = False

    def place(self, spans: list[Span]) -> Place:
        xs = [x / self.width for span in spans for x in (span.left, span.right)]
        ys = [(span.y + rise * span.size) / self.height for span in spans for rise in (-0.85, 0.25)]
        for _ in range(self.turns % 4):
            xs, ys = ys, [1 - x for x in xs]
        box = Box(
            self.number, *(min(1000, max(0, round(1000 * edge))) for edge in (min(xs), min(ys), max(xs), max(ys)))
        )
        return Place(f"page {self.number}" + " (OCR)" * self.is_scan, self.number, box)


def rows_of(spans: list[Span]) -> list[list[Span]]:
    """Spans that share a baseline, from the top down and from left to right."""
    rows: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.y):
        if rows and span.y - rows[-1][0].y < 0.4 * min(span.size, rows[-1][0].size):
            rows[-1].append(span)
        else:
            rows.append([span])
    return [sorted(row, key=lambda span: span.left) for row in rows]
