"""Reads OpenDocument spreadsheets, which keep each cell's text as it was shown."""

import re
from collections.abc import Iterator
from datetime import date

from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.office.dates import serial
from claimgraph.readers.office.numbers import show_number
from claimgraph.readers.office.package import Element, Package, locked, open_package, tag
from claimgraph.readers.office.styles import Style, strike_in
from claimgraph.readers.sheets.book import COLUMNS, Book, Runs, Sheet

_OFFICE, _TABLE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text", "style")
)
_MANIFEST = "META-INF/manifest.xml"
_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")
_FIGURE = re.compile(r"\d+([., \xa0\u202f'’]\d+)*")
_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?( [AP]M)?")
_DATE_CODES = {"year": "y", "month": "m", "day": "d", "day-of-week": "ddd"}
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}


def read(file: File) -> Iterator[Document]:
    with open_package(file) as package:
        if _MANIFEST in package and package.count(_MANIFEST, b"encryption-data"):
            raise locked(file)
        yield _Reader(Book(file)).read(package)


class _Reader:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._properties: dict[str, dict[str, str]] = {}
        self._styles: dict[tuple[str, Style], Style] = {}
        self._sheet: Sheet | None = None
        self._columns: list[str] = []
        self._row = 0

    def read(self, package: Package) -> Document:
        for part in filter(package.__contains__, ["styles.xml"]):
            for element in package.stream(part, "style", "date-style"):
                self._add_style(element)
        for element in package.stream("content.xml", "style", "date-style", "table", "table-column", "table-row"):
            kind = tag(element)
            table = element if kind == "table" else next(element.iterancestors("{*}table"), element)
            if kind.endswith("style"):
                self._add_style(element)
            elif tag(table.getparent()) != "spreadsheet":
                continue
            elif self._properties.get(table.get(_TABLE + "style-name"), {}).get("display") != "false":
                self._add(element, self._sheet or Sheet(table.get(_TABLE + "name", "")))
            elif kind == "table":
                self._book.hide_sheet()
        return self._book.document()

    def _add(self, element: Element, sheet: Sheet) -> None:
        kind, is_hidden = tag(element), element.get(_TABLE + "visibility", "visible") != "visible"
        self._sheet = sheet
        if kind == "table":
            self._book.add(sheet)
            self._sheet, self._columns, self._row = None, [], 0
        elif kind == "table-column":
            start = len(self._columns)
            count = min(_count(element, "columns-repeated"), COLUMNS - start)
            self._columns += [element.get(_TABLE + "default-cell-style-name", "Default")] * count
            sheet.hidden_columns.update(range(start, start + count * is_hidden))
        else:
            cells, count = list(self._cells(element)), _count(element, "rows-repeated")
            if cells and count > 1:
                self._book.expect(count * len(cells))
            for row in range(self._row, self._row + count * bool(cells)):
                sheet.hidden_rows.update([row] * is_hidden)
                for column, value, style, height, width in cells:
                    self._book.put(sheet, row, column, value, style)
                    sheet.merges += [(row, column, row + height - 1, column + width - 1)] * (height * width > 1)
            self._row += count

    def _cells(self, row: Element) -> Iterator[tuple[int, float | str | Runs | None, Style, int, int]]:
        start, usual = 0, row.get(_TABLE + "default-cell-style-name")
        for cell in row:
            count = _count(cell, "columns-repeated")
            if cell.tag == _TABLE + "table-cell" and (len(cell) or cell.get(_OFFICE + "value-type") or _formula(cell)):
                for column in range(start, min(start + count, COLUMNS)):
                    name = cell.get(_TABLE + "style-name") or usual or "".join(self._columns[column : column + 1])
                    style = self._style(name, Style())
                    spans = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                    yield column, self._value(cell, style), style._replace(code="General"), *spans
            start += count

    def _value(self, cell: Element, style: Style) -> float | str | Runs | None:
        kind = cell.get(_OFFICE + "value-type")
        runs = [run for own in cell.iterchildren(_TEXT + "p") for run in (*self._runs(own, style), ("\n", style))]
        text = "".join(text for text, _ in runs).strip()
        if _formula(cell) and (_ERROR.fullmatch(text) or not (kind or runs)):
            return None
        if runs and not text:
            return ""
        if kind == "boolean":
            return str(cell.get(_OFFICE + "boolean-value", text)).upper()
        if kind == "date":
            return _date(cell.get(_OFFICE + "date-value", ""), style.code, text)
        if kind in ("float", "percentage", "currency") and (written := cell.get(_OFFICE + "value")):
            if runs:
                return _in_english(text, float(written))
            return show_number(float(written), "0.##%" if kind == "percentage" else "General")
        return runs or cell.get(_OFFICE + "string-value", "")

    def _runs(self, element: Element, style: Style) -> Iterator[tuple[str, Style]]:
        yield element.text or _SPACES.get(tag(element), ""), style
        for child in element:
            if str(child.tag).startswith(_TEXT):
                yield from self._runs(child, self._style(child.get(_TEXT + "style-name", ""), style))
            yield child.tail or "", style

    def _add_style(self, element: Element) -> None:
        own = {key.rpartition("}")[2]: value for part in (element, *element) for key, value in part.items()}
        if tag(element) == "date-style":
            own["code"] = " ".join(_DATE_CODES.get(tag(part), "") for part in element)
            own["code"] = own["code"].replace("m", "mmm" if own.get("textual") == "true" else "m")
        self._properties[element.get(_STYLE + "name")] = (
            self._properties.get(own.get("parent-style-name", ""), {}) | own
        )

    def _style(self, name: str, outer: Style) -> Style:
        if (name, outer) not in self._styles:
            own = self._properties.get(name, {})
            self._styles[name, outer] = Style(
                own.get("font-weight") in ("bold", "700"),
                strike == "solid" if (strike := strike_in(own)) else outer.is_struck,
                bool(re.match("super|[1-9]", own["text-position"])) if "text-position" in own else outer.is_raised,
                own.get("font-name", outer.font),
                self._properties.get(own.get("data-style-name", ""), {}).get("code", "").strip(),
            )
        return self._styles[name, outer]


def _count(element: Element, name: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{name}", 1)))


def _formula(cell: Element) -> bool:
    return _TABLE + "formula" in cell.attrib


def _date(written: str, code: str, shown: str) -> str:
    day, time = written[:10], _TIME.search(shown)
    if day == "1899-12-30":
        return time[0] if time else ""
    day = show_number(serial(day), code) if code and date.fromisoformat(day).year > 1900 else day
    return f"{day} {time[0]}" if time else day


def _in_english(shown: str, value: float) -> str:
    """The text is in its author's notation, where "1.234" may be over a thousand, and red may stand for the minus."""
    if not (figure := _FIGURE.search(shown)):
        return shown
    size = abs(value) * (100 if "%" in shown else 1)
    if exponent := re.search(r"(?<=\d)E([+-]?\d{1,2})$", shown):
        size /= 10.0 ** int(exponent[1])
    for point in ".,":
        whole, _, decimals = figure[0].partition(point)
        digits = re.sub(r"\D", "", whole)
        if (decimals or "0").isdecimal() and abs(float(f"{digits}.{decimals}") - size) <= 0.51 / 10 ** len(decimals):
            english = re.sub(r"\D", ",", whole) + "." * bool(decimals) + decimals
            lacks_sign = value < 0 and re.search("[1-9]", english) and not re.search(r"[-−(▼↓]|[CD][Rr]", shown)
            return "-" * bool(lacks_sign) + shown[: figure.start()] + english + shown[figure.end() :]
    return shown
