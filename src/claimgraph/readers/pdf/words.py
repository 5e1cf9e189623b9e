"""Reads where each word stands on a PDF page."""

import ctypes
import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from claimgraph.readers.pages.page import Rect, Span
from claimgraph.readers.pdf.drawings import is_white
from claimgraph.readers.typography import in_font

# PDFium gives a hyphen at the end of a line as U+FFFE or U+0002, with no line end after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?|[\ufffe\x02]")
# Lines to write on, and dots that lead the eye.
_FILLER = re.compile(r"_{3,}|(?:\. ?){5,}|(?<= )\.\.(?= )")
_PLAIN = re.compile(r"[A-Za-z]+[.,;:]?")
_DIGIT = re.compile(r"[0-9]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
_OUTLINED = (pdfium.FPDF_TEXTRENDERMODE_STROKE, pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE)


class Word(NamedTuple):
    """Or a part of one, which has no space before it. It is turned to the left by `turns` quarters."""

    span: Span
    is_spaced: bool
    turns: int
    is_white: bool
    owner: bytes


class _Style(NamedTuple):
    size: float
    font: str
    bold: bool
    turns: int | None
    is_white: bool
    owner: bytes


def upright(x: float, y: float, box: Rect, turns: int) -> tuple[float, float]:
    """A point of the page's own space, from the top left of the page when its text is turned upright."""
    west, south, east, north = box
    return ((x - west, north - y), (y - south, x - west), (east - x, y - south), (north - y, east - x))[turns]


def read_words(textpage: Any, box: Rect) -> Iterator[Word]:
    """Calls into PDFium are most of the cost, so a word is measured at its ends unless its style changes inside."""
    characters, count = _Characters(textpage.raw, box), textpage.count_chars()
    text: str = textpage.get_text_range() if count else ""
    if len(text) != count:
        text = "".join(chr(min(pdfium.FPDFText_GetUnicode(textpage, index), 0x10FFFF)) for index in range(count))
    for word in _WORD.finditer(_FILLER.sub(lambda match: " " * len(match[0]), text)):
        start, end = word.span()
        raised = {digit.start() for digit in _DIGIT.finditer(text, start, end) if characters.floats(digit.start())}
        cuts = [start, end]
        ends = (start, end - 1) if _PLAIN.fullmatch(word[0]) else range(start, end)
        is_mixed = characters.owner(start) != characters.owner(end - 1) and len(set(map(characters.level, ends))) > 1
        if raised or is_mixed:
            marks = [(characters.level(index), index in raised) for index in range(start, end)]
            cuts[1:1] = [index for index, (one, two) in enumerate(pairwise(marks), start + 1) if one != two]
        for first, after in pairwise(cuts):
            if (style := characters.style(first)).turns is not None:
                span = characters.span(text[first:after], first, style, style.turns)
                if first in raised:
                    span.y, span.size = span.y - 0.35 * span.size, 0.7 * span.size
                yield Word(span, first == start, style.turns, style.is_white, style.owner)


class _Characters:
    def __init__(self, handle: Any, box: Rect) -> None:
        self._handle, self._box = handle, box
        self._styles: dict[bytes, _Style] = {}
        self._doubles = [ctypes.c_double() for _ in range(6)]
        self._rect, self._matrix, self._name = pdfium.FS_RECTF(), pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)

    def floats(self, index: int) -> bool:
        """Whether a digit is a font's own superscript form, which has the size and the baseline of the text."""
        left, right, bottom, top, x, y = self._doubles
        pdfium.FPDFText_GetCharBox(self._handle, index, left, right, bottom, top)
        pdfium.FPDFText_GetCharOrigin(self._handle, index, x, y)
        return bottom.value - y.value > 0.5 * (top.value - bottom.value) > 0 and self.style(index).turns == 0

    def level(self, index: int) -> tuple[int, int]:
        """Differs between characters on other baselines or in other fonts. Some programs draw each by itself."""
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, box := self._rect)
        return round(box.top), round(box.bottom)

    def owner(self, index: int) -> bytes:
        return bytes(pdfium.FPDFText_GetTextObject(self._handle, index))

    def style(self, index: int) -> _Style:
        """`turns` is None for slanted text, which is a watermark or a stamp."""
        if (owner := self.owner(index)) not in self._styles:
            matrix, name = self._matrix, self._name
            pdfium.FPDFText_GetMatrix(self._handle, index, matrix)
            pdfium.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
            size = abs(pdfium.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d)
            turns, font = math.atan2(matrix.b, matrix.a) / (math.pi / 2), name.value.decode("latin-1")
            item = pdfium.FPDFText_GetTextObject(self._handle, index)
            # Invisible text is a scan's text layer, and shows only where there is a picture.
            mode = pdfium.FPDFTextObj_GetTextRenderMode(item)
            is_unseen = mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or (mode not in _OUTLINED and is_white(item))
            quarters = round(turns) % 4 if abs(turns - round(turns)) < 0.15 else None
            self._styles[owner] = _Style(size or 10, font, bool(_BOLD.search(font)), quarters, is_unseen, owner)
        return self._styles[owner]

    def span(self, text: str, start: int, style: _Style, turns: int) -> Span:
        x, y, last = *self._doubles[:2], self._rect
        pdfium.FPDFText_GetCharOrigin(self._handle, start, x, y)
        pdfium.FPDFText_GetLooseCharBox(self._handle, start + len(text) - 1, last)
        left, down = upright(x.value, y.value, self._box, turns)
        right, _ = upright(*((last.right, last.top) if turns < 2 else (last.left, last.bottom)), self._box, turns)
        text = in_font(text.replace("\ufffe", "-").replace("\x02", "-"), style.font)
        if not text.isascii():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Span(text, left, max(left, right), down, style.size, style.bold)
