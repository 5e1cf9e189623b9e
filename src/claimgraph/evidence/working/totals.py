"""Which rows add up other rows, by their names or by their figures."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from claimgraph.text.cells import figure_in

TOTAL = re.compile(
    r"(?:grand |sub[- ]?)?totals?\b|.*\b(?:sub-?)?total\W*$|all(?:$| (?!other)(?-i:[a-z]))"
    r"|(?:overall|sum|average|mean|median|combined)\W*$",
    re.IGNORECASE,
)
RATIO = re.compile(r"\b(?:per(?! ?cent)|rate|ratio|margin|growth|average|mean|median|density|EPS)\b", re.IGNORECASE)

_MAYBE_TOTAL = re.compile(r"of which\b|(?:nationwide|national|world(?:wide)?|consolidated|all)$", re.IGNORECASE)
_TITLE = re.compile(r"Total [A-Z]")
_LONGEST_WITH_SUBTOTALS, _SLACK = 200, Decimal("0.001")


def total_rows(rows: Sequence[dict[int, str]], keys: Sequence[int], columns: Sequence[int]) -> tuple[list[int], bool]:
    """The totals, and whether every other row is surely none. One column may add up by chance, and two hardly."""
    names = [next(iter(cells.values())) for cells in rows]
    named = {n for n, cells in enumerate(rows) if TOTAL.match(names[n]) or _has_total(cells, keys)}
    body = [n for n in range(len(rows)) if n not in named]
    sums = dict(_sums(rows, body, columns))
    totals = named | {n for n, count in sums.items() if count > 1 or _MAYBE_TOTAL.match(names[n])}
    is_doubtful = (
        not sums.keys() <= totals
        or any(_MAYBE_TOTAL.match(rows[n].get(key, "")) for n in body if n not in totals for key in keys[:1])
        or any(_TITLE.match(names[n]) for n in named if len(totals) == 1 and n != len(rows) - 1)  # "Total Recall"
    )
    return sorted(totals), not is_doubtful


def _has_total(cells: dict[int, str], keys: Sequence[int]) -> bool:
    return any(cells.get(key, "").lower() in ("total", "subtotal", "sub-total") for key in keys)


def _sums(rows: Sequence[dict[int, str]], body: Sequence[int], columns: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Each row that is the sum of all the others, or of a run above it, and the number of columns that show it."""
    if len(body) > _LONGEST_WITH_SUBTOTALS and not _stands_out(rows, body, columns):
        return
    figures = [[_number(rows[n], column) for column in columns] for n in body]
    whole = [sum(column, Decimal(0)) for column in zip(*figures, strict=True)]
    for end in (0, -1) if len(body) > 3 else ():
        if count := _agreeing(figures[end], [total - own for total, own in zip(whole, figures[end], strict=True)]):
            yield body[end], count
    start = 0
    for place, own in enumerate(figures if len(body) <= _LONGEST_WITH_SUBTOTALS else ()):
        run = [sum(column, Decimal(0)) for column in zip(*figures[start:place], strict=True)]
        if place - start > 1 and min(own, default=0) >= 10 and (count := _agreeing(own, run)) > 1:
            yield body[place], count
            start = place + 1


def _stands_out(rows: Sequence[dict[int, str]], body: Sequence[int], columns: Sequence[int]) -> bool:
    """Whether an end of a long table is large enough to be its total, which spares reading every figure."""
    return any(
        max(abs(_number(rows[body[end]], column)) for end in (0, -1))
        >= abs(sum((_number(rows[n], column) for n in body[1:100]), Decimal(0)))
        for column in columns
    )


def _agreeing(row: Sequence[Decimal], sums: Sequence[Decimal]) -> int:
    """None unless most columns agree, but for rounding."""
    agree = [abs(own - total) <= _SLACK * abs(own) for own, total in zip(row, sums, strict=True) if own or total]
    return sum(agree) if 2 * sum(agree) > len(agree) else 0


def _number(cells: dict[int, str], column: int) -> Decimal:
    figure = figure_in(cells.get(column, ""))
    return figure.value if figure else Decimal(0)
