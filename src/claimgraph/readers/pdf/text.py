"""Reads where each piece of text stands on a PDF page."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from claimgraph.readers.typography import LOWER, RAISE

# PDFium gives a hyphen at the end of a line as U+FFFE or U+0002, with no line end after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?|[\ufffe\x02]")
_DIGIT = re.compile(r"[0-9]")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
LIST_MARKER = re.compile(r"[•◦▪■●○‣·*–\x7f\ue000-\uf8ff-]|\(?(\d{1,2}|[a-z]|[ivx]+)[.)]")


@dataclass(slots=True)
class Span:
    """Words on one line with no wide gap between them. `y` is the baseline, in points from the top of the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool


class Page(NamedTuple):
    """`sideways` is the text at right angles to the rest, such as the label of an axis."""

    number: int
    height: float
    spans: list[Span]
    sideways: list[Span]


class _Style(NamedTuple):
    size: float
    bold: bool
    turns: int | None


def read_page(page: Any, number: int) -> Page:
    textpage = page.get_textpage()
    try:
        by_turns: dict[int, list[Span]] = {}
        box = page.get_bbox()
        for turns, spaced, piece in _Characters(textpage, box).pieces():
            _append(by_turns.setdefault(turns, []), piece, spaced=spaced)
    finally:
        textpage.close()
    upright = max(by_turns, key=lambda turns: sum(len(span.text) for span in by_turns[turns]), default=0)
    spans = by_turns.pop(upright, [])
    height = box[2] - box[0] if upright % 2 else box[3] - box[1]
    return Page(number, height, spans, [span for others in by_turns.values() for span in others])


def _append(spans: list[Span], piece: Span, *, spaced: bool) -> None:
    if not spans:
        spans.append(piece)
        return
    last = spans[-1]
    size = max(last.size, piece.size)
    gap, rise = piece.left - last.right, last.y - piece.y
    # Between the figures of a row, "-" and "(3)" are cells and not the markers of a list.
    in_row = len(spans) > 1 and abs(spans[-2].y - last.y) < 1 and not piece.text[0].isalpha()
    reach = 3 if len(last.text) < 5 and LIST_MARKER.fullmatch(last.text) and not in_row else 0.8
    if abs(rise) > 0.65 * size or not -0.5 * size < gap < reach * size:
        # Some producers make bold type by printing twice.
        if piece.text != last.text or abs(rise) > 1 or abs(piece.left - last.left) > 1:
            spans.append(piece)
        return
    # PDFium breaks the line at a superscript, so there the gap decides.
    space = " " if gap > 0.15 * size or (spaced and abs(rise) < 0.1 * size and gap > 0.03 * size) else ""
    if rise > 0.15 * size and piece.size <= last.size and len(piece.text) < 16:
        piece.text = RAISE + piece.text + LOWER
    elif rise < -0.15 * size and last.size < piece.size and len(last.text) < 5:
        last.text, last.y, last.size, last.bold = RAISE + last.text + LOWER, piece.y, piece.size, piece.bold
    else:
        last.bold = last.bold and piece.bold
        if len(piece.text) > 1 and (piece.size > last.size or len(last.text) == 1):
            last.size = piece.size
    last.text += space + piece.text
    last.right = piece.right


class _Characters:
    """Calls into PDFium are most of the cost, so a word is measured at its ends unless its style changes inside."""

    def __init__(self, textpage: Any, box: tuple[float, float, float, float]) -> None:
        self._handle, self._box = textpage.raw, box
        self._styles: dict[bytes, _Style] = {}
        self._doubles = [ctypes.c_double() for _ in range(6)]
        count = textpage.count_chars()
        self._text: str = textpage.get_text_range() if count else ""
        if len(self._text) != count:
            codes = (pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self._text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    def pieces(self) -> Iterator[tuple[int, bool, Span]]:
        """Each word, or part of one, with its quarter turns and whether a space comes before it."""
        for word in _WORD.finditer(self._text):
            start, end = word.span()
            raised = {digit.start() for digit in _DIGIT.finditer(self._text, start, end) if self._floats(digit.start())}
            cuts = [start, end]
            if raised or self._owner(start) != self._owner(end - 1):
                marks = [(self._owner(index), index in raised) for index in range(start, end)]
                cuts[1:1] = [index for index, (one, two) in enumerate(pairwise(marks), start + 1) if one != two]
            for first, after in pairwise(cuts):
                style = self._style(first)
                if style.turns is not None:
                    span = self._span(first, after, style, style.turns)
                    if first in raised:
                        span.y, span.size = span.y - 0.35 * span.size, 0.7 * span.size
                    yield style.turns, first == start, span

    def _floats(self, index: int) -> bool:
        """Whether a digit is a font's own superscript form, which has the size and the baseline of the text."""
        left, right, bottom, top, x, y = self._doubles
        pdfium.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
        pdfium.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return bottom.value - y.value > 0.5 * (top.value - bottom.value) > 0 and self._style(index).turns == 0

    def _owner(self, index: int) -> bytes:
        return bytes(pdfium.FPDFText_GetTextObject(self._handle, index))

    def _style(self, index: int) -> _Style:
        """`turns` is None for slanted text, which is a watermark or a stamp."""
        owner = self._owner(index)
        if owner not in self._styles:
            matrix, font = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
            pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
            pdfium.FPDFText_GetFontInfo(self._handle, index, font, len(font), None)
            size = abs(pdfium.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
            turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
            square = abs(turns - round(turns)) < 0.15
            self._styles[owner] = _Style(
                size or 1, bool(_BOLD.search(font.value)), round(turns) % 4 if square else None
            )
        return self._styles[owner]

    def _span(self, start: int, end: int, style: _Style, turns: int) -> Span:
        x, y, last = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        pdfium.FPDFText_GetCharOrigin(self._handle, start, x, y)
        pdfium.FPDFText_GetLooseCharBox(self._handle, end - 1, last)
        west, south, east, north = self._box
        left, right, down = (
            (x.value, last.right, north - y.value),
            (y.value, last.top, x.value - west),
            (-x.value, -last.left, y.value - south),
            (-y.value, -last.bottom, east - x.value),
        )[turns]
        text = self._text[start:end].replace("\ufffe", "-").replace("\x02", "-")
        if not text.isascii():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Span(text, left, max(left, right), down, style.size, style.bold)
