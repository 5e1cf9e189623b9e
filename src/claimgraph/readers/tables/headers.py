"""Finds the header among a table's first lines, and the name that it gives each column."""

import re
from collections.abc import Sequence

from claimgraph.readers.tables.captions import unit_in
from claimgraph.readers.tables.cells import YEAR, Line, is_amount, is_value
from claimgraph.text.language import english_words

_MOST_LINES = 4
_DASHES = ("-", "–", "—")
_NUMBER = re.compile(r"\W*\d")
_DATE = re.compile(rf"{YEAR.pattern}|\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}")
_EVENT = re.compile(r"\w{3,}ed|built|born|died|since", re.IGNORECASE)
_COLUMN_NAME = re.compile(
    r"(\w+ )?(value|detail|description|definition|meaning|name|role|title|position|status|type|note|date|year|"
    r"result|answer|location|capital|country|city|town|owner|author|manager|category|event|comment|purpose)s?",
    re.IGNORECASE,
)


def is_key(text: str) -> bool:
    """Whether a cell plainly labels the value beside it, as "Opened" and "Owner:" do."""
    return text.endswith(":") or bool(_EVENT.fullmatch(text))


def header_height(lines: Sequence[Line], *, is_expected: bool) -> int:
    """How many of the lines are the header. One that `is_expected` need not prove itself over two columns of words."""
    top, *below = lines
    body = [line for line in below if len(line.filled) > 1]
    ends = [n for n, line in enumerate(body) if n and line.follows_gap and _is_wordy(line)]
    body = body[: min(ends, default=None)]
    if not body or not (_is_marked(top) or _is_unmarked_header(top, body, is_expected)):
        return 0
    height = 1
    while height < min(_MOST_LINES, len(lines) - 1) and _goes_on(lines[height - 1], lines[height], lines[height + 1 :]):
        height += 1
    return height


def opens_table(lines: Sequence[Line], above: Sequence[Line], names: Sequence[str], *, is_sheet: bool) -> bool:
    """Whether a new header begins here, below the last rows of a table whose columns have these `names`."""
    top, last = lines[0], above[-1]
    if len(lines) < 2 or not (top.follows_gap or top.filled[-1].header or not top.text(last.columns[0])):
        return False
    if any(is_amount(cell.text) for cell in top.filled):  # Totals are often set in header cells too.
        return False
    is_marked = _is_marked(top) and len(top.filled) > 1
    if is_marked and (top.follows_gap or not is_sheet):  # In a sheet, a bold row may only be stressed.
        return True
    over_figures = [
        column
        for column in top.columns[1:] or top.columns
        if not is_value(top.text(column)) and any(is_amount(line.text(column)) for line in lines[1:4])
    ]
    if not top.follows_gap:
        has_years = len(over_figures) > 1 and all(YEAR.search(top.text(column)) for column in over_figures)
        return has_years or (is_marked and bool(over_figures))
    is_other_shape = bool(names) and top.columns == lines[1].columns != last.columns and len(top.cells) != len(names)
    named = sum(cell.text in names or bool(_COLUMN_NAME.fullmatch(cell.text)) for cell in top.filled)
    return (
        bool(over_figures) or is_other_shape or 2 * named >= len(top.filled) or (is_sheet and _are_nouns(lines, above))
    )


def _are_nouns(lines: Sequence[Line], above: Sequence[Line]) -> bool:
    """Whether a line amid rows of words is a header: common words, none of which is a value above or below."""
    top, *below = lines
    if len(below) < 2 or below[0].follows_gap or below[1].follows_gap or not _is_wordy(above[-1]):
        return False
    if top.columns != above[-1].columns:
        return False
    if any(own.text(n) == top.text(n) for own in (*above, *below) for n in top.columns):
        return False
    return all(cell.text.isalpha() and cell.text.lower() in english_words() for cell in top.filled)


def column_names(header: Sequence[Line], body: Sequence[Line] = ()) -> list[str]:
    width = max(len(line.cells) for line in header)
    layers = [[" ".join(line.text(column).replace("-\n", "-").split()) for column in range(width)] for line in header]
    layers = [["" if text in _DASHES else text for text in layer] for layer in layers]
    layers = [[""] * width if unit_line(line) else layer for line, layer in zip(header, layers, strict=True)]
    for line, upper, lower in reversed(list(zip(header, layers, layers[1:], strict=False))):
        if all(cell.columns == 1 for cell in line.filled):
            _spread(upper, lower, min(own.columns[0] for own in (*header, *body)))
    return [" ".join(dict.fromkeys(filter(None, parts))).rstrip(":,") for parts in zip(*layers, strict=True)]


def unit_line(line: Line) -> str:
    """The unit of the whole table, if that is all that the line says: "(in millions)"."""
    return unit_in(line.filled[0].text) if len(line.filled) == 1 and line.filled[0].text.startswith("(") else ""


def _spread(upper: list[str], lower: list[str], first: int) -> None:
    """Where no cell is merged, a group's name stands over its first column, or if it is a period, over its last."""
    groups = [column for column in range(first + 1, len(upper)) if upper[column]]
    years = [column for column in range(first + 1, len(lower)) if YEAR.search(lower[column])]
    if len(groups) == 1 and groups[0] in years and len({lower[column] for column in years}) == len(years):
        for column in years:  # "Year ended 31 March" is centred over them.
            upper[column] = upper[groups[0]]
        return
    for start in groups:
        is_period = YEAR.search(upper[start]) and not any(map(YEAR.search, lower))
        for step in (1, -1) if is_period and not any(lower[start + 1 : start + 2]) else (1,):
            column = start + step
            while first < column < len(upper) and not upper[column] and (lower[column] or len(groups) == 1):
                upper[column] = upper[start] if lower[start] and lower[column] else ""
                column += step


def _is_wordy(line: Line) -> bool:
    return not any(_NUMBER.match(cell.text) for cell in line.filled)


def _is_marked(line: Line) -> bool:
    return all(cell.header for cell in line.filled)


def _is_unmarked_header(top: Line, body: Sequence[Line], is_expected: bool) -> bool:
    texts = [cell.text for cell in top.filled]
    years = [column for column in top.columns if _DATE.fullmatch(top.text(column))]
    if not top.text(body[0].columns[0]) and not any(map(is_amount, texts[:1])):
        return True
    if years and all(_DATE.fullmatch(line.text(column)) for column in years for line in body[:3]):
        return False
    if amounts := list(filter(is_amount, texts)):  # Unless they number the columns.
        return len(amounts) > 1 and any(amounts == list(map(str, range(n, n + len(amounts)))) for n in (0, 1))
    if len(years) > 1:
        return True
    if any(cell.header for cell in top.filled[1:]) or any(text.endswith(":") for text in texts):
        return False
    if any(len(line.filled) != 2 for line in (top, *body)):
        return not any(_is_marked(line) for line in body[:2])
    return not top.filled[0].header and _heads_pairs(texts, body, is_expected)


def _heads_pairs(top: list[str], body: Sequence[Line], is_expected: bool) -> bool:
    """Whether the first row of two columns is a header ("Town, Population") and not one more pair ("Opened, 1902")."""
    key, value = top
    keys, values = zip(*([cell.text for cell in line.filled] for line in body), strict=True)
    if _COLUMN_NAME.fullmatch(value) or (is_expected and not _NUMBER.match(value)):
        return True
    if _NUMBER.match(key) or any(map(is_key, (key, *keys))):
        return False
    if YEAR.fullmatch(value):
        return all(map(is_amount, values))
    return not _NUMBER.match(value) and any(all(map(_NUMBER.match, column)) for column in (keys, values))


def _goes_on(upper: Line, line: Line, below: Sequence[Line]) -> bool:
    """Whether the line holds the names within groups of columns, their units, or the rest of their names."""
    own = [cell for cell in line.filled if cell not in upper.filled]
    stub = min(other.columns[0] for other in (upper, line, *below[:2]))
    if _is_marked(line) and line.columns != [stub]:
        return not any(is_amount(cell.text) for cell in own) or not line.text(stub)
    has_label = bool(line.text(stub)) and line.cells[stub] in own
    own = [cell for cell in own if has_label or cell.text not in _DASHES]  # Among units, a dash stands for none.
    if any(is_value(cell.text) for cell in own) or not own:
        return False
    splits = any(
        len({line.cells[n] for n in line.columns if upper.cells[n : n + 1] == [top]}) > 1 for top in upper.filled
    )
    fills = any(not upper.text(column) for column in line.columns)
    over_figures = any(is_value(other.text(column)) for column in line.columns if column > stub for other in below[:3])
    only_groups = not upper.text(stub) and all(cell.columns > 1 for cell in upper.filled)
    if splits and len(own) > 1 and (over_figures or only_groups or not has_label):
        return True
    return over_figures and (fills or not has_label)
