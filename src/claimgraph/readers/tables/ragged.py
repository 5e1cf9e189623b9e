"""Tables between vertical bars that have lost their rule and their empty cells, as converters leave a filing's."""

import re
from collections import Counter
from collections.abc import Sequence

from claimgraph.readers.tables.cells import Cell, is_value

_SIGNS = re.compile(r"(?<=[$£€(]) *\|? *(?=[\d(—–-])|(?<=[\d)]) *\|? *(?=[)%])")


def is_barred(lines: Sequence[str]) -> bool:
    return len(lines) > 1 and all(line[0] == "|" == line[-1] for line in lines)


def ragged_rows(lines: Sequence[str]) -> list[list[Cell]]:
    """Headers are set right, over the figures. A short row of figures is only a note: its columns are unknown."""
    rows = [
        [text.strip() for text in _SIGNS.sub("", line).split("|") if text.strip(" :-") or text.strip() == "-"]
        for line in lines
    ]
    widths = Counter(len(row) for row in rows if any(map(is_value, row[1:]))) or Counter(map(len, rows))
    width = max(widths, key=lambda own: (widths[own], own))
    return [_placed(row, width) for row in rows]


def _placed(row: list[str], width: int) -> list[Cell]:
    if len(row) in (0, width) or (len(row) == 1 and not re.search(r"\d|(?i:ended|\(in )", row[0])):
        return [Cell(text) for text in row]
    if not any(map(is_value, row)) and (width - 1) % len(row) == 0:
        return [Cell(""), *(Cell(text, columns=(width - 1) // len(row)) for text in row)]
    return [Cell(" ".join(row) + "." * any(map(is_value, row)), columns=width)]
