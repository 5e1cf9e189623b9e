"""Reads the workbooks of Excel 2003 and before."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.office.numbers import BUILT_IN
from claimgraph.readers.office.package import damaged, locked
from claimgraph.readers.office.styles import Style
from claimgraph.readers.sheets.book import Book, Runs, Sheet


def read(file: File) -> Iterator[Document]:
    data = file.read_bytes()
    try:
        workbook = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), formatting_info=True, ragged_rows=True)
    except Exception as error:  # It raises all sorts on damaged input.
        is_locked = "encrypted" in str(error) or "EncryptedPackage".encode("utf-16-le") in data
        raise (locked if is_locked else damaged)(file) from None
    book = Book(file, from_1904=bool(workbook.datemode))
    fonts = [
        Style(own.weight >= 700, bool(own.struck_out), own.escapement == 1, own.name) for own in workbook.font_list
    ]
    codes = BUILT_IN | {key: own.format_str for key, own in workbook.format_map.items() if own.format_str}
    styles = [fonts[own.font_index]._replace(code=codes.get(own.format_key, "General")) for own in workbook.xf_list]
    for own in workbook.sheets():
        if own.visibility:
            book.hide_sheet()
            continue
        sheet = Sheet(own.name, merges=[(top, left, end - 1, stop - 1) for top, end, left, stop in own.merged_cells])
        sheet.hidden_rows = {row for row, info in own.rowinfo_map.items() if info.hidden}
        sheet.hidden_columns = {column for column, info in own.colinfo_map.items() if info.hidden or not info.width}
        for row in range(own.nrows):
            for column, kind in enumerate(own.row_types(row)):
                if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    book.put(
                        sheet, row, column, _value(own, row, column, fonts), styles[own.cell_xf_index(row, column)]
                    )
        book.add(sheet)
    yield book.document()


def _value(sheet: Any, row: int, column: int, fonts: list[Style]) -> float | str | Runs | None:
    kind, value = sheet.cell_type(row, column), sheet.cell_value(row, column)
    if kind == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if value else "FALSE"
    if changes := sheet.rich_text_runlist_map.get((row, column)):
        starts, styles = [0, *(start for start, _ in changes)], [None, *(fonts[font] for _, font in changes)]
        return [(value[a:b], style) for a, b, style in zip(starts, [*starts[1:], None], styles, strict=True)]
    return None if kind == xlrd.XL_CELL_ERROR else value
