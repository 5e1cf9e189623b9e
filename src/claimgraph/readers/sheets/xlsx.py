"""Reads Excel workbooks, a row at a time."""

import re
from collections.abc import Iterator
from functools import cache

from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.office.dates import serial
from claimgraph.readers.office.numbers import BUILT_IN
from claimgraph.readers.office.package import Element, Package, is_on, link_id, open_package, tag
from claimgraph.readers.office.styles import Style
from claimgraph.readers.sheets.book import COLUMNS, Book, Runs, Sheet

_WORKBOOK, _DIGITS = "xl/workbook.xml", "0123456789"
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_RANGE = re.compile(r"([A-Z]+)(\d+):([A-Z]+)(\d+)")
_PLAIN = Style()


def read(file: File) -> Iterator[Document]:
    with open_package(file) as package:
        reader = _Reader(file, package)
        for sheet in reader.workbook.iterfind("{*}sheets/{*}sheet"):
            if sheet.get("state", "visible") != "visible":
                reader.book.hide_sheet()
            else:
                reader.add(sheet.get("name", ""), reader.links[link_id(sheet)])
        yield reader.book.document()


class _Reader:
    def __init__(self, file: File, package: Package) -> None:
        self.workbook, self.links, self._package = package.xml(_WORKBOOK), package.links(_WORKBOOK), package
        self._from_1904 = any(is_on(own.get("date1904")) for own in self.workbook.iterfind("{*}workbookPr"))
        self.book = Book(file, from_1904=self._from_1904)
        # Programs that cannot calculate save 0 as each result, and ask for this.
        self._is_stale = any(is_on(own.get("fullCalcOnLoad")) for own in self.workbook.iterfind("{*}calcPr"))
        strings, styles = self.links.get("sharedStrings", ""), self.links.get("styles", "")
        self._strings = [_string(item) for item in package.stream(strings, "si")] if strings in package else []
        self._styles, self._centred = _styles(package.xml(styles)) if styles in package else ({}, set())

    def add(self, name: str, part: str) -> None:
        self.book.expect(self._package.count(part, b"</v>", b"</is>"))
        sheet, number = Sheet(name), -1
        for element in self._package.stream(part, "row", "col", "mergeCell"):
            kind = tag(element)
            is_hidden = is_on(element.get("hidden")) or float(element.get("ht") or element.get("width") or 1) == 0
            if kind == "row" and tag(element.getparent()) == "sheetData":
                number = int(element.get("r", number + 2)) - 1
                sheet.hidden_rows.update([number] * is_hidden)
                self._add_row(sheet, number, element)
            elif kind == "col" and is_hidden:
                sheet.hidden_columns.update(range(int(element.get("min")) - 1, min(int(element.get("max")), COLUMNS)))
            elif span := _RANGE.fullmatch(element.get("ref", "")):
                sheet.merges.append((int(span[2]) - 1, _column(span[1]), int(span[4]) - 1, _column(span[3])))
        self.book.add(sheet)

    def _add_row(self, sheet: Sheet, number: int, row: Element) -> None:
        column, centred = -1, None
        for cell in row:
            place, style = cell.get("r"), cell.get("s", "0")
            column = _column(place.rstrip(_DIGITS)) if place else column + 1
            if len(cell):
                self.book.put(sheet, number, column, self._value(cell), self._styles.get(style, _PLAIN))
            if len(cell) or style not in self._centred:
                centred = column if style in self._centred else None
            elif centred is not None:
                sheet.merges.append((number, centred, number, column))

    def _value(self, cell: Element) -> float | str | Runs | None:
        kind, first = cell.get("t", "n"), cell[0]
        if kind == "inlineStr":
            return next(map(_string, cell.iterfind("{*}is")), "")
        is_formula = first.tag.endswith("}f")
        text = cell.findtext("{*}v") if is_formula else first.text
        if kind == "e" or (is_formula and (text is None or (self._is_stale and text == "0"))):
            return None
        if not text:
            return None if is_formula and kind != "str" else ""
        if kind == "n":
            return float(text)
        if kind == "s":
            return self._strings[int(text)]
        if kind == "d":
            return serial(text if "-" in text else f"1899-12-30T{text.lstrip('T')}") - 1462 * self._from_1904
        return ("TRUE" if is_on(text) else "FALSE") if kind == "b" else _unescaped(text)


def _styles(root: Element) -> tuple[dict[str, Style], set[str]]:
    """Each by its number, and the numbers of those that centre text across the empty cells after it."""
    codes = {int(own.get("numFmtId")): own.get("formatCode", "") for own in root.iterfind("{*}numFmts/{*}numFmt")}
    codes, fonts = BUILT_IN | codes, dict(enumerate(map(_font, root.iterfind("{*}fonts/{*}font"))))
    styles, centred = {}, set()
    for number, own in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(int(own.get("numFmtId", 0)), "General")
        styles[str(number)] = fonts.get(int(own.get("fontId", 0)), _PLAIN)._replace(code=code)
        if own.find("{*}alignment[@horizontal='centerContinuous']") is not None:
            centred.add(str(number))
    return styles, centred


def _font(font: Element) -> Style:
    own = {tag(child): child.get("val", "1") for child in font}
    is_raised = own.get("vertAlign") == "superscript"
    return Style(is_on(own.get("b")), is_on(own.get("strike")), is_raised, own.get("name") or own.get("rFont", ""))


def _string(item: Element) -> str | Runs:
    if len(item) == 1 and item[0].tag.endswith("}t"):
        return _unescaped(item[0].text or "")
    runs = [item, *item.iterfind("{*}r")]
    return [(_unescaped(run.findtext("{*}t", "")), next(map(_font, run.iterfind("{*}rPr")), None)) for run in runs]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


@cache
def _column(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1
