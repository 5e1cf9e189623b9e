"""Reads PowerPoint slides: their text, tables, charts and notes."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from claimgraph.core.records import Document
from claimgraph.readers.blocks import INFERRED, Block, Heading, Paragraph, Place, Table
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.file import File
from claimgraph.readers.office.charts import chart_tables, chart_title
from claimgraph.readers.office.package import Element, Package, is_on, link_id, open_package, tag
from claimgraph.readers.office.styles import Style, styled
from claimgraph.readers.tables.cells import Cell, is_layout, is_value
from claimgraph.readers.typography import BREAK, stated_title, tidy_lines

_PRESENTATION = "ppt/presentation.xml"
_TITLES, _FURNITURE = ("title", "ctrTitle"), ("sldNum", "dt", "ftr", "hdr", "sldImg")
_MOST_TO_ARRANGE = 100

_Span = tuple[float, float]
_Frame = tuple[_Span, _Span]
"""From left to right, and from top to bottom."""


class _Shape(NamedTuple):
    element: Element
    kind: str
    frame: _Frame


def read(file: File) -> Iterator[Document]:
    with open_package(file) as package:
        deck, builder, hidden, title = _Deck(package), DocumentBuilder(), [], ""
        for number, part in enumerate(deck.slides, 1):
            root, links = package.xml(part), package.links(part)
            if not is_on(root.get("show", "1")):
                hidden.append(str(number))
                continue
            builder.heading, builder.above = "", []
            for blocks in deck.slide(root, links, Place(f"slide {number}", number)):
                builder.add_blocks(blocks)
                if len(blocks) > 1:  # The last item of a list is no caption.
                    builder.above = []
            title = stated_title(builder.heading) if number == 1 else title
    if hidden:
        numbers = ", ".join(hidden[:10]) + " and more" * (len(hidden) > 10)
        file.warn(f"{file.source}: left out hidden slides ({numbers}). To have them read, unhide them.")
    yield builder.build(id=file.name, title=title or file.title, source=file.source)


class _Deck:
    def __init__(self, package: Package) -> None:
        root, links = package.xml(_PRESENTATION), package.links(_PRESENTATION)
        self.slides = list(dict.fromkeys(links[link_id(own)] for own in root.iterfind("{*}sldIdLst/{*}sldId")))
        size: dict[str, str] = next((own.attrib for own in root.iterfind("{*}sldSz")), {})
        self._size = [float(size.get(name, "inf")) for name in ("cx", "cy")]
        self._package, self._frames = package, cache(self._layout_frames)
        self._seen: set[str] = set()

    def slide(self, root: Element, links: dict[str, str], place: Place) -> Iterator[list[Block]]:
        """The blocks of each shape, in reading order."""
        shapes = _shapes(root.find("{*}cSld/{*}spTree"), self._frames(links.get("slideLayout", "")))
        shapes = [own for own in shapes if own.kind not in _FURNITURE and self._is_on_slide(own.frame)]
        titles = [own for own in shapes if own.kind in _TITLES][:1]
        if heading := " ".join(line for own in titles for line in _lines(own.element)):
            yield [Heading(heading, INFERRED, place)]
        found = {own: blocks for own in shapes if own not in titles and (blocks := [*self._blocks(own, links, place)])}
        yield from (found[shape] for shape in _arranged(list(found)))
        if (notes := links.get("notesSlide", "")) in self._package:
            place = place._replace(location=f"{place.location}, notes")
            for shape in _shapes(self._package.xml(notes).find("{*}cSld/{*}spTree"), {}):
                yield [] if shape.kind in _FURNITURE else _paragraphs(shape.element, place)

    def _blocks(self, shape: _Shape, links: dict[str, str], place: Place) -> Iterator[Block]:
        if tag(shape.element) == "sp":
            yield from _paragraphs(shape.element, place)
        for own in shape.element.iterfind("{*}graphic/{*}graphicData/*"):
            if tag(own) == "tbl":
                yield from _table(own, place)
            elif (part := links.get(link_id(own) or link_id(own, "dm"), "")) in self._seen or part not in self._package:
                continue
            elif tag(own) == "chart":
                self._seen.add(part)
                chart = self._package.xml(part)
                yield from (Table(rows, chart_title(chart), [place] * len(rows)) for rows in chart_tables(chart))
            elif tag(own) == "relIds":
                self._seen.add(part)
                yield from _paragraphs(self._package.xml(part), place)

    def _is_on_slide(self, frame: _Frame) -> bool:
        return all(end >= 0 and start < size for (start, end), size in zip(frame, self._size, strict=True))

    def _layout_frames(self, part: str) -> dict[str, _Frame]:
        """Where a layout puts its placeholders, by index and by kind."""
        if part not in self._package:
            return {}
        master = self._package.links(part).get("slideMaster", "")
        frames = dict(self._frames(master)) if "slideMaster" not in part else {}
        for shape in _shapes(self._package.xml(part).find("{*}cSld/{*}spTree"), frames.copy()):
            frames |= dict.fromkeys(filter(None, _placeholder(shape.element)), shape.frame)
        return frames


def _shapes(group: Element, frames: dict[str, _Frame]) -> list[_Shape]:
    found = []
    for element in () if group is None else group:
        if any(is_on(own.get("hidden")) for own in element.iterfind("*/{*}cNvPr")):
            continue
        if tag(element) == "AlternateContent":
            found += _shapes(element.find("{*}Choice"), frames)
        elif tag(element) == "grpSp":
            outer, inner = _frame(element), _frame(element, "chOff", "chExt")
            for own in _shapes(element, frames):
                across, down = map(_moved, own.frame, inner, outer) if inner and outer else own.frame
                found.append(own._replace(frame=(across, down)))
        elif tag(element) in ("sp", "graphicFrame"):
            index, kind = _placeholder(element)
            frame = _frame(element) or frames.get(index) or frames.get(kind) or ((0, 0), (0, 0))
            found.append(_Shape(element, kind, frame))
    return found


def _placeholder(shape: Element) -> tuple[str, str]:
    return next(((own.get("idx", ""), own.get("type", "body")) for own in shape.iterfind("*/{*}nvPr/{*}ph")), ("", ""))


def _frame(shape: Element, offset: str = "off", extent: str = "ext") -> _Frame | None:
    parts = {tag(own): own for path in ("{*}xfrm/*", "*/{*}xfrm/*") for own in reversed(shape.findall(path))}
    if offset not in parts or extent not in parts:
        return None
    x, y = (float(parts[offset].get(name, 0)) for name in "xy")
    return (x, x + float(parts[extent].get("cx", 0))), (y, y + float(parts[extent].get("cy", 0)))


def _moved(span: _Span, inner: _Span, outer: _Span) -> _Span:
    """A group has coordinates of its own."""
    scale = (outer[1] - outer[0]) / (inner[1] - inner[0] or 1)
    return outer[0] + (span[0] - inner[0]) * scale, outer[0] + (span[1] - inner[0]) * scale


def _arranged(shapes: list[_Shape]) -> list[_Shape]:
    """Column by column where a gutter runs between them, and otherwise from the top."""
    for axis in (0, 1):
        shapes = sorted(shapes, key=lambda shape: shape.frame[axis][0])
        for cut in range(1, len(shapes) * (len(shapes) <= _MOST_TO_ARRANGE)):
            if max(shape.frame[axis][1] for shape in shapes[:cut]) <= shapes[cut].frame[axis][0]:
                return _arranged(shapes[:cut]) + _arranged(shapes[cut:])
    return shapes


def _table(table: Element, place: Place) -> list[Block]:
    rows = [
        [_cell(cell) for cell in row.iterfind("{*}tc") if not is_on(cell.get("hMerge")) | is_on(cell.get("vMerge"))]
        for row in table.iterfind("{*}tr")
    ]
    if is_layout(rows, trusts_marks=False):
        return _paragraphs(table, place)
    # Every new table has a header row, even one that then lists pairs such as "Opened, 1902".
    is_pair = len(rows[0]) == 2 and rows[0][0].text and re.search(r"\d", rows[0][1].text)
    if any(is_on(own.get("firstRow")) for own in table.iterfind("{*}tblPr")) and not is_pair:
        for cell in rows[0]:
            cell.header = not is_value(cell.text)
    return [Table(rows, places=[place] * len(rows))]


def _cell(cell: Element) -> Cell:
    text, runs = "\n".join(_lines(cell)), cell.findall(".//{*}r")
    is_bold = bool(text) and all(_style(run).is_bold for run in runs)
    return Cell(text, is_bold and not is_value(text), int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))


def _paragraphs(element: Element, place: Place) -> list[Block]:
    return [Paragraph(line, [(0, place)]) for line in _lines(element)]


def _lines(element: Element) -> Iterator[str]:
    for paragraph in element.iter("{*}p"):
        if paragraph.find(".//{*}oMath") is None:  # Without its equation a sentence says something else.
            runs = [own for own in paragraph if not own.get("type", "").startswith(("slidenum", "datetime"))]
            texts = [BREAK if tag(own) == "br" else own.findtext("{*}t", "") for own in runs]
            yield from tidy_lines(styled(zip(texts, map(_style, runs), strict=True)))


def _style(run: Element) -> Style:
    if (own := run.find("{*}rPr")) is None or tag(run) == "br":
        return Style()
    has_symbols = re.search("[\uf020-\uf0ff]", run.findtext("{*}t", ""))
    font = next((font.get("typeface", "") for font in own.iterfind("{*}sym" if has_symbols else "{*}latin")), "")
    is_struck, is_raised = own.get("strike", "noStrike") != "noStrike", own.get("baseline", "0")[:1] not in "-0"
    return Style(is_on(own.get("b")), is_struck, is_raised, font)
