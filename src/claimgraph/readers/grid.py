"""Gives each row of a table its headers, whatever format the table came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

MAX_COLUMNS = 1000
TABLE_CAPTION = re.compile(r"Table \d+(\.\d+)*( ?[.:–—-] |$)")

_NUMBER = re.compile(r"\W*\d")
_YEAR = re.compile(r"(1[89]|20)\d\d")
_AMOUNT = re.compile(r"(?!(1[89]|20)\d\d$)[£$€-]?\d[\d,.]*%?")
_EVENT = re.compile(r"\w{3,}ed|built|born|died|since", re.IGNORECASE)
_COLUMN_NAME = re.compile(
    r"(\w+ )?(value|detail|description|definition|meaning|name|role|title|position|status|type|note|date|year|"
    r"result|answer|location|capital|country|city|town|owner|author|manager|category|event|comment|purpose)s?",
    re.IGNORECASE,
)


@dataclass(eq=False, slots=True)
class Cell:
    """A cell and how many columns and rows it covers. `header` is true only where the format marks it."""

    text: str
    header: bool = False
    columns: int = 1
    rows: int = 1


Rows = Sequence[Sequence[Cell]]


def row_text(caption: str, headers: Sequence[str], cells: Sequence[str]) -> str:
    """A table row that can be read alone: "Population. Town: Venn; 2022: 410; 2023: 520"."""
    padded = [*headers, *[""] * (len(cells) - len(headers))]
    text = "; ".join(
        f"{header}: {cell}" if header else cell for header, cell in zip(padded, cells, strict=False) if cell
    )
    return f"{caption.rstrip('.:')}. {text}" if caption and text else text


def is_layout(rows: Rows) -> bool:
    """Whether the table only arranges text on the page."""
    filled = [cells for row in rows if (cells := [cell for cell in row if cell.text])]
    if not filled or any(cell.header for row in filled for cell in row):
        return not filled
    if all(len(row) == 1 for row in filled):
        return True
    first = next(row for row in filled if len(row) > 1)
    return any(len(cell.text) > 200 for cell in first) or all(_is_prose(cell.text) for cell in first)


def is_key(text: str) -> bool:
    """Whether a cell plainly labels the value beside it, as "Opened" and "Owner:" do."""
    return text.endswith(":") or bool(_EVENT.fullmatch(text))


def is_dated_row(top: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether the first row's only year stands above more years, and so is a value and not a column's name."""
    years = [column for column, text in enumerate(top) if _YEAR.fullmatch(text)]
    if len(years) != 1 or not body or not top[0]:
        return False
    return all(years[0] < len(row) and _YEAR.fullmatch(row[years[0]].strip()) for row in body)


def row_texts(rows: Rows, caption: str = "") -> list[str]:
    """The text to cite for each row; empty for a row that only labels others."""
    grid = _grid(rows)
    wide = [index for index, row in enumerate(grid) if len(_filled(row)) > 1]
    guessed = _unmarked_header(grid, wide)
    texts = [""] * len(grid)
    header_rows: list[list[Cell]] = []
    title = section = ""
    in_header = False
    for index, row in enumerate(grid):
        cells = _filled(row)
        if not any(cell.text for cell in rows[index]):
            continue
        if wide and index not in guessed and _is_banner(row, first=index < wide[0]):
            if _is_prose(cells[0].text) or not (cells[0].header or index < wide[-1]):
                texts[index] = row_text(_join(caption, title, section), [], [cells[0].text])
            elif index < wide[0] and not header_rows and not title:
                title = cells[0].text
            else:
                section = cells[0].text
        elif index in guessed or _is_header(row, first=in_header or not any(texts)):
            header_rows = [*header_rows, row] if in_header else [row]
            in_header = True
        else:
            in_header = False
            texts[index] = _data_row(_join(caption, title, section), header_rows, row)
    if not any(texts):
        return [row_text(caption, [], [cell.text for cell in _filled(row)]) for row in grid]
    return texts


def _grid(rows: Rows) -> list[list[Cell]]:
    """The rows with a merged cell in every place that it covers."""
    grid: list[list[Cell]] = []
    above: dict[int, tuple[Cell, int]] = {}
    for index, row in enumerate(rows):
        above = {column: held for column, held in above.items() if held[1] > index}
        places = {column: cell for column, (cell, _) in above.items()}
        column = 0
        for cell in row:
            while column in places:
                column += 1
            for _ in range(max(1, min(cell.columns, MAX_COLUMNS - column))):
                places[column] = cell
                if cell.rows > 1:
                    above[column] = (cell, index + cell.rows)
                column += 1
        grid.append([places.get(column) or Cell("") for column in range(max(places, default=-1) + 1)])
    return grid


def _filled(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def _is_prose(text: str) -> bool:
    return len(text) > 120 or (text.endswith((".", "!", "?")) and text.count(" ") >= 3)


def _is_banner(row: Sequence[Cell], *, first: bool) -> bool:
    """Whether one cell stands for the whole row, as a title, a section's name or a note does."""
    return _filled(row) == [row[0]] and (first or row[0].header or row[0] is row[-1])


def _is_header(row: Sequence[Cell], *, first: bool) -> bool:
    cells = _filled(row)
    if not all(cell.header for cell in cells) or (len(cells) == 1 and cells[0] is row[0] and row[0] is not row[-1]):
        return False
    # Totals are often set in header cells too.
    return first or not any(_NUMBER.match(cell.text) and not _YEAR.match(cell.text) for cell in cells)


def _unmarked_header(grid: list[list[Cell]], wide: list[int]) -> set[int]:
    """The header's rows, in a table that marks none or only the upper of two."""
    if len(wide) < 2:
        return set()
    top, *body = (grid[index] for index in wide)
    if not _is_header(top, first=True):
        if any(_is_header(row, first=False) for row in body[:2]) or any(cell.text.endswith(":") for cell in top):
            return set()
        if any(cell.header and cell is not row[0] for row in grid[: wide[0] + 1] for cell in row):
            return set()
        if top[0].text and any(_AMOUNT.fullmatch(cell.text) for cell in top):
            return set()
        if is_dated_row([cell.text for cell in top], [[cell.text for cell in row] for row in body]):
            return set()
        if all(len(_filled(row)) == 2 for row in (top, *body)) and top[0].text and not _heads_pairs(top, body):
            return set()
    grouped = any(cell.rows > 1 or (cell.columns > 1 and cell is not top[0]) for cell in top)
    named = all(not _NUMBER.match(cell.text) or _YEAR.match(cell.text) for cell in body[0])
    split = len(set(body[0])) > len(set(top))
    if grouped and split and len(body) > 1 and (named or body[0][0] is top[0]):
        return set(wide[:2])
    return {wide[0]}


def _heads_pairs(top: list[Cell], body: list[list[Cell]]) -> bool:
    """Whether the first row of two columns is a header ("Town, Population") and not one more pair ("Opened, 1902")."""
    if top[0].header:
        return False
    key, value = (cell.text for cell in _filled(top))
    keys, values = zip(*([cell.text for cell in _filled(row)] for row in body), strict=True)
    if _COLUMN_NAME.fullmatch(value):
        return True
    if _NUMBER.match(key) or any(map(is_key, (key, *keys))):
        return False
    if _YEAR.fullmatch(value):
        return all(map(_AMOUNT.match, values))
    return not _NUMBER.match(value) and any(all(map(_NUMBER.match, column)) for column in (keys, values))


def _data_row(caption: str, header_rows: list[list[Cell]], row: list[Cell]) -> str:
    if not header_rows:
        return row_text(caption, *_pairs(_filled(row)))
    headers, texts = [], []
    for cell, columns in groupby(range(len(row)), key=row.__getitem__):
        names = (
            " ".join(dict.fromkeys(above[column].text for above in header_rows if column < len(above))).strip()
            for column in columns
        )
        headers.append(", ".join(dict.fromkeys(name.rstrip(":") for name in names if name)))
        texts.append(cell.text)
    return row_text(caption, headers, texts)


def _pairs(cells: list[Cell]) -> tuple[list[str], list[str]]:
    """The keys and values of a row in a table with no header."""
    keys: list[str] = []
    values: list[str] = []
    key = ""
    for cell in cells:
        labels = cell.header or cell.text.endswith(":") or (len(cells) == 2 and not values)
        if labels and cell is not cells[-1]:
            key = f"{key} {cell.text.rstrip(': ')}".strip()
        else:
            keys.append(key)
            values.append(cell.text)
            key = ""
    return keys, values


def _join(*captions: str) -> str:
    return ". ".join(dict.fromkeys(caption.rstrip(".:") for caption in captions if caption))
