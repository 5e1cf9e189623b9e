"""Finds the title and the header among the first rows of a CSV or TSV file."""

import re
from collections import Counter
from collections.abc import Collection

from claimgraph.readers.fields import field_name

_NUMBER = re.compile(r"[-+£$€]?\d[\d,. ]*%?")
_YEAR = re.compile(r"(1[5-9]|2[01])\d\d(\.0)?|[\d.]{8,10}")
_NOTE = re.compile(
    r"(exported|generated|created|updated|downloaded|printed|date|source|author|notes?|units?)\b[\w ]{0,12}(:|,|;| \d)",
    re.IGNORECASE,
)


def extent(cells: list[str]) -> int:
    """The number of cells up to the last one that is filled."""
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return end


def has_known_name(cells: list[str], known: Collection[str]) -> bool:
    return any(field_name(cell) in known for cell in cells)


def find_header(rows: list[list[str]], known: Collection[str]) -> int:
    """The first row that is not a title or a note, or a row near it that holds a known name."""
    usual = max(Counter(map(extent, rows)).items(), key=lambda item: (item[1], item[0]))[0]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    is_note = [
        count < 2 or (count == 2 and extent(cells) < usual) or cells[0].startswith("# ") or _is_remark(cells, count)
        for count, cells in zip(filled, rows, strict=True)
    ]
    first = is_note.index(False) if False in is_note else len(rows)
    below_groups = first + 1 < len(rows) and filled[first] < filled[first + 1] >= usual and "" in rows[first][1:]
    named = [index for index, cells in enumerate(rows[: first + 1 + below_groups]) if has_known_name(cells, known)]
    if named:
        return max(named, key=lambda index: (filled[index], -index))
    if first >= len(rows) - 1 or (len(rows[0]) == 1 and _is_sentence(rows[first])):
        return 0
    return first


def _is_sentence(cells: list[str]) -> bool:
    """Whether the cells are one sentence, split at its commas."""
    return cells[-1].endswith(".") and all(cell.startswith(" ") for cell in cells[1:])


def _is_remark(cells: list[str], filled: int) -> bool:
    return filled == 2 and cells[0].rstrip().endswith(":") and not cells[1].rstrip().endswith(":")


def find_title(lines: list[str]) -> str:
    """The first line above the header that is not a remark such as "Exported: 2024-05-01"."""
    return next((line for line in lines if not _NOTE.match(line)), "")


def is_data(header: list[str]) -> bool:
    """Whether the supposed header holds figures other than column numbers and years, or is a fact: "Opened, 1902"."""
    if len(header) == 2 and header[0].lower().endswith(("ed", "built", "born", "year")) and _YEAR.fullmatch(header[1]):
        return True
    figures = [cell for cell in header if _NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell)]
    counts = [[str(number) for number in range(start, start + len(figures))] for start in (0, 1)]
    return bool(figures and header[0]) and (figures not in counts or (len(figures) == 1 and len(header) > 2))


def with_second_row(header: list[str], rows: list[list[str]]) -> list[str] | None:
    """The header joined with the row below it, if that holds units or the names within groups of columns."""
    if len(rows) < 2 or len(header) < 2:
        return None
    second, third = (
        [cell.strip() for cell in row[: len(header)]] + [""] * (len(header) - len(row)) for row in rows[:2]
    )
    fills_gap = any(cell and not name for name, cell in zip(header[1:], second[1:], strict=True))
    heads_figures = any(
        cell and _NUMBER.fullmatch(below) and (not _NUMBER.fullmatch(cell) or (fills_gap and _YEAR.fullmatch(cell)))
        for cell, below in zip(second, third, strict=True)
    )
    has_figures = any(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in second)
    if has_figures or not heads_figures or not third[0] or (second[0] and not fills_gap):
        return None
    joined = []
    group = ""
    for name, cell in zip(header, second, strict=True):
        group = name or (group if cell else "")
        joined.append(f"{group} {cell.strip('-–')}".strip())
    return joined
