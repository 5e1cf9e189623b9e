"""What a PDF page shows besides its text: lines, check boxes, and the values of form fields."""

import ctypes
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from claimgraph.readers.pages.page import Rect
from claimgraph.readers.ticks import TICKED, UNTICKED

# Beyond these it is a map or a plot.
_MOST_OBJECTS, _MOST_SEGMENTS, _MOST_BOXES = 30_000, 4_000, 500
_THIN, _BULLET, _LARGEST_BOX, _TALLEST_COVER = 2.5, 6.5, 18, 40


class Drawings:
    """Each rectangle is in the page's own space, from its least to its greatest x and y.

    Attributes:
        rules: Straight lines.
        grounds: Pictures and coloured areas, on which white text shows.
        pictures: The area that pictures cover, and letters drawn as outlines.
        covers: Opaque strips in the order of drawing, such as black out or white out a line.
        beneath: For a text object, the first of the `covers` that was drawn after it.
        marks: The value of each field, and ☒ or ☐ for each field that is a check box.
        boxes: ☒ or ☐ for each drawn square.
    """

    def __init__(self, page: Any) -> None:
        self.rules: list[Rect] = []
        self.grounds: list[Rect] = []
        self.pictures = 0.0
        self.marks = list(_fields(page, self.rules))
        self.covers: list[Rect] = []
        self.beneath: dict[bytes, int] = {}
        self._squares: list[Rect] = []
        self._rounded: list[Rect] = []
        self._scribbles: list[Rect] = []
        top, drawn = PdfMatrix(), 0
        for item, matrix in _objects(page.raw, top, pdfium.FPDFPage_CountObjects):
            if pdfium.FPDFPageObj_GetType(item) == pdfium.FPDF_PAGEOBJ_TEXT:
                self.beneath[bytes(item)] = len(self.covers)
            elif (drawn := drawn + 1) <= _MOST_OBJECTS:
                self._add(item, matrix, may_cover=matrix is top)  # A form may be transparent as a whole.
        sizes = Counter(round(own.right - own.left, 1) for own in set(self._rounded))
        alike = [own for own in self._rounded if sizes[round(own.right - own.left, 1)] > 1]  # The others are icons.
        self._add_boxes([*self._squares, *alike, *_ruled_squares(self.rules)])

    def _add_boxes(self, squares: list[Rect]) -> None:
        """Small squares are bullets, unless one is ticked."""
        fields, boxes = [rect for _, rect in self.marks], []
        for square in squares if len(squares) <= _MOST_BOXES else ():
            x, y = (square.left + square.right) / 2, (square.top + square.bottom) / 2
            if not any(rect.holds(x, y) for rect in fields):
                boxes.append((TICKED if any(own.holds(x, y, 1) for own in self._scribbles) else UNTICKED, square))
                fields.append(square)
        is_form = any(text == TICKED for text, _ in boxes)
        self.boxes = [(text, rect) for text, rect in boxes if is_form or rect.right - rect.left > _BULLET]

    def _add(self, item: Any, matrix: PdfMatrix, *, may_cover: bool) -> None:
        edges, fill, stroke = [ctypes.c_float() for _ in range(4)], ctypes.c_int(), ctypes.c_int()
        pdfium.FPDFPageObj_GetBounds(item, *edges)
        bounds = Rect(*matrix.on_rect(*(edge.value for edge in edges)))
        is_path = pdfium.FPDFPath_GetDrawMode(item, fill, stroke)
        is_filled = bool(fill.value) and not is_white(item)
        if is_filled or not is_path:
            self.grounds.append(bounds)
        segments = pdfium.FPDFPath_CountSegments(item)
        if not is_path or (is_filled and segments > 20):
            self.pictures += (bounds.right - bounds.left) * (bounds.bottom - bounds.top)
        if may_cover and fill.value and segments in (4, 5) and 5 < bounds.bottom - bounds.top < _TALLEST_COVER:
            self.covers += [bounds] * _is_opaque_oblong(item)
        if not (is_filled or stroke.value) or segments > _MOST_SEGMENTS:
            return
        for points in _strokes(item, _matrix(item).multiply(matrix)):
            rect, sides = _around(points), [_around(list(pair)) for pair in pairwise(points)]
            short, long = sorted((rect.right - rect.left, rect.bottom - rect.top))
            is_square = len(points) in (4, 5) and all(min(own[2] - own[0], own[3] - own[1]) < 0.5 for own in sides)
            is_rounded = len(points) > 16 and points[0] == points[-1] and stroke.value
            is_empty = not is_filled or (stroke.value and is_white(item, above=200))
            if short < _THIN:
                self.rules += [rect] * (long > 2 * _THIN)
            elif long < _LARGEST_BOX and (is_square or is_rounded) and short > max(5, 0.85 * long) and is_empty:
                (self._squares if is_square else self._rounded).append(rect)
            elif long < _LARGEST_BOX and not (is_square and stroke.value):
                self._scribbles.append(rect)
            elif stroke.value:
                self.rules += [own for own in sides if min(own[2] - own[0], own[3] - own[1]) < 0.5 and is_square]


def _ruled_squares(rules: list[Rect]) -> Iterator[Rect]:
    """Those drawn as four lines."""
    sides = {tuple(map(round, own)): own for own in rules if max(own[2] - own[0], own[3] - own[1]) < _LARGEST_BOX}
    for (left, top, right, bottom), side in sides.items():
        for far in range(left + bottom - top - 1, left + bottom - top + 2) if left == right else ():
            if {(far, top, far, bottom), (left, top, far, top), (left, bottom, far, bottom)} <= sides.keys():
                yield side._replace(right=far)


def _is_opaque_oblong(path: Any) -> bool:
    if (
        pdfium.FPDFPageObj_HasTransparency(path)
        or pdfium.FPDFClipPath_CountPaths(pdfium.FPDFPageObj_GetClipPath(path)) > 0
    ):
        return False
    points = [point for stroke in _strokes(path, _matrix(path)) for point in stroke]
    return all(len({round(own) for own in axis}) == 2 for axis in zip(*points, strict=True))


def is_white(item: Any, above: int = 250) -> bool:
    """Whether the object is filled with white, or with nothing."""
    red, green, blue, alpha = colour = [ctypes.c_uint() for _ in range(4)]
    is_known = pdfium.FPDFPageObj_GetFillColor(item, *colour)
    return bool(is_known) and (min(red.value, green.value, blue.value) > above or not alpha.value)


def _objects(parent: Any, matrix: PdfMatrix, count: Any) -> Iterator[tuple[Any, PdfMatrix]]:
    """Each with the matrix of the forms that it lies in."""
    get = pdfium.FPDFPage_GetObject if count is pdfium.FPDFPage_CountObjects else pdfium.FPDFFormObj_GetObject
    for index in range(count(parent)):
        kind = pdfium.FPDFPageObj_GetType(item := get(parent, index))
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _objects(item, _matrix(item).multiply(matrix), pdfium.FPDFFormObj_CountObjects)
        else:
            yield item, matrix


def _matrix(item: Any) -> PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(item, matrix := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def _strokes(path: Any, matrix: PdfMatrix) -> list[list[tuple[float, float]]]:
    """The points between each lifting of the pen and the next."""
    strokes: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(pdfium.FPDFPath_CountSegments(path)):
        pdfium.FPDFPathSegment_GetPoint(segment := pdfium.FPDFPath_GetPathSegment(path, index), x, y)
        if not strokes or pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
            strokes.append([])
        strokes[-1].append(matrix.on_point(x.value, y.value))
    return strokes


def _around(points: list[tuple[float, float]]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))


def _fields(page: Any, rules: list[Rect]) -> Iterator[tuple[str, Rect]]:
    """A reviewer's striking out is added to the `rules`."""
    form, edges, value = page.formenv, pdfium.FS_RECTF(), (ctypes.c_ushort * 8192)()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        pdfium.FPDFAnnot_GetRect(note, edges)
        rect = _around([(edges.left, edges.top), (edges.right, edges.bottom)])
        is_shown = form and not pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        kind = pdfium.FPDFAnnot_GetFormFieldType(form, note) if is_shown else None
        if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
            yield TICKED if pdfium.FPDFAnnot_IsChecked(form, note) else UNTICKED, rect
        elif kind in (pdfium.FPDF_FORMFIELD_TEXTFIELD, pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
            options = range(pdfium.FPDFAnnot_GetOptionCount(form, note))
            chosen = next((n for n in options if pdfium.FPDFAnnot_IsOptionSelected(form, note, n)), None)
            get = pdfium.FPDFAnnot_GetFormFieldValue if chosen is None else pdfium.FPDFAnnot_GetOptionLabel
            size = get(form, note, *([] if chosen is None else [chosen]), value, ctypes.sizeof(value))
            if 2 < size <= ctypes.sizeof(value) and (text := bytes(value)[: size - 2].decode("utf-16-le", "replace")):
                yield " ".join(text.split()), rect
        elif pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_STRIKEOUT:
            for number in range(pdfium.FPDFAnnot_CountAttachmentPoints(note)):
                pdfium.FPDFAnnot_GetAttachmentPoints(note, number, quad := pdfium.FS_QUADPOINTSF())
                rules.append(_around([(quad.x1, (quad.y1 + quad.y3) / 2), (quad.x2, (quad.y2 + quad.y4) / 2)]))
        pdfium.FPDFPage_CloseAnnot(note)
