"""The largest and the smallest, a rank, and whether one thing is above another throughout."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from claimgraph.core.records import Fact
from claimgraph.evidence.working.amounts import YEAR, Amount, are_alike, fact, operand
from claimgraph.evidence.working.asking import Asked
from claimgraph.evidence.working.naming import Named, listed

_RANKS = ("", "second ", "third ", "fourth ", "fifth ")
_PERIOD = re.compile(r"\b(year|quarter|month|period)s?\b|peak")
_IN_ALL = re.compile(r"\b(?:most|fewest|least|total|overall)\b")
_STEPS_SHOWN = 4


def extremes(named: Named) -> Iterator[Fact]:
    """Down the named column, among the rows that share a named value; or along the row, where columns are periods."""
    table, asked = named.table, named.asked
    years = [column for column in table.numeric if YEAR.search(table.headers[column])]
    if len(years) > 2 and named.rows and _PERIOD.search(asked.claim):
        years = _same_measure(named, years)
        amounts = named.amounts(named.rows[:1], years)
        if len(amounts) == len(years) > 1 and are_alike(amounts):
            yield _ranking(asked, amounts, [own.column for own in amounts], amounts[0].row)
        return
    given = {own.column for own in named.mentions if len(own.rows) == 1 and own.column in table.numeric}
    for column in sorted(named.columns, key=lambda own: own in given)[:1] if table.is_complete else ():
        others = [own for own in named.mentions if own.column != column]
        groups = [own for own in others if 1 < len(own.rows) < len(table.body)]
        names_one = any(len(own.rows) == 1 for own in others)
        if groups and not names_one and not asked.figures and _IN_ALL.search(asked.claim):
            return  # "Kent spun the most" is about the sum of its rows.
        rows, condition = named.matching(groups if names_one else [])
        if len(amounts := named.whole_column(rows, column)) > 1:
            what = table.headers[column] + (f" among {condition}" if len(rows) < len(table.body) else "")
            yield _ranking(asked, amounts, [own.row for own in amounts], what, has_dash=len(amounts) < len(rows))


def throughout(named: Named) -> Iterator[Fact]:
    """The working shows the exceptions, if there are any."""
    what, pairs = _pairs(named)
    if len(pairs) < 2 or not named.table.is_complete:
        return
    above = [pair for pair in pairs if pair[0].number_as(pair[1]) > pair[1].figure.stated]
    others = [pair for pair in pairs if pair[0].number_as(pair[1]) <= pair[1].figure.stated]
    share = "all" if not others else f"only {len(above)} of the" if above else "none of the"
    shown = (min(above, others, key=len) or pairs)[:_STEPS_SHOWN]
    sign = ">" if shown[0] in above else "≤"
    working = "; ".join(f"{operand(one.number_as(two))} {sign} {operand(two.figure.stated)}" for one, two in shown)
    yield fact(f"{what} in {share} {len(pairs)} cases.", working, [own for pair in shown for own in pair])


def _pairs(named: Named) -> tuple[str, list[tuple[Amount, Amount]]]:
    """Each year with the one before, two rows in each column, or two columns in each row."""
    table, rows, columns = named.table, named.rows[:2], named.columns[:2]
    if "change" in named.asked.operations:
        dated = [column for column in table.numeric if YEAR.search(table.headers[column])]
        series = named.amounts(rows[:1], _same_measure(named, dated))
        if len({own.year for own in series}) <= 2:
            series = named.whole_column(table.body, columns[0]) if columns else []
        series = _year_by_year(named.asked, series)
        return "The figure rose from the year before", list(zip(series[1:], series, strict=False))
    names = [table.name(row) for row in rows] if len(rows) > 1 else [table.headers[n] for n in columns]
    if len(rows) > 1:
        found = [named.amounts(rows, [column]) for column in table.numeric]
    else:
        found = [named.amounts([row], columns) for row in table.body]
    is_known = all(len(own) == 2 and are_alike(own) for own in found if own)
    return " is higher than ".join(names), [(own[0], own[1]) for own in found if own and is_known]


def _same_measure(named: Named, columns: Sequence[int]) -> list[int]:
    """Of dated columns, those that measure what the claim names best."""
    names = {column: re.sub(r"\d", "", named.table.headers[column]) for column in columns}
    best = max(map(named.asked.hits, names.values()), key=named.asked.weight, default=None)
    return [column for column, name in names.items() if named.asked.hits(name) == best]


def _year_by_year(asked: Asked, series: Sequence[Amount]) -> list[Amount]:
    """Within the claim's years. Nothing if one is missing or comes twice."""
    given = sorted(map(int, YEAR.findall(asked.claim)))
    first = given[0] if len(given) > 1 or (given and re.search(r"\b(?:since|from) \d", asked.claim, re.I)) else 0
    last = given[-1] if given and given[-1] != first else 9999
    series = sorted((own for own in series if first <= (own.year or 0) <= last), key=lambda own: own.year or 0)
    years = [own.year or 0 for own in series]
    is_unbroken = all(two == one + 1 for one, two in pairwise(years)) and set(given) <= set(years)
    return series if is_unbroken and are_alike(series) else []


def _ranking(
    asked: Asked, amounts: Sequence[Amount], names: Sequence[str], what: str, *, has_dash: bool = False
) -> Fact:
    """A dash may be lower than any figure, so then none is called the lowest."""
    order = sorted(zip(amounts, names, strict=True), key=lambda pair: -pair[0].number_as(amounts[0]))
    values = [own.number_as(amounts[0]) for own, _ in order]
    place = max(range(len(order)), key=lambda n: asked.weight(order[n][0].hits))
    named = [place] if any(order[place][0].hits != own.hits for own in amounts) else []
    parts = []
    for end, word in ((0, "highest"), (-1, "lowest"))[: 1 if has_dash else 2]:
        tied = [name for (_, name), value in zip(order, values, strict=True) if value == values[end]]
        verb = "has" if len(tied) == 1 else "share"
        parts.append(f"{listed(tied[:3])} {verb} the {word} {what} ({order[end][0].figure.shown}).")
    if named and values[place] not in (values[0], values[-1]):
        rank = values.index(values[place])
        ordinal = f"the {_RANKS[rank]}highest" if rank < len(_RANKS) else f"number {rank + 1} of {len(order)}"
        parts.append(f"{order[place][1]} is only {ordinal} ({order[place][0].figure.shown}).")
    cited = list(dict.fromkeys([*named, 0, len(order) - 1, 1]))
    working = f"{what}, of {len(order):,}: " + " ≥ ".join(
        f"{operand(values[n])} ({order[n][1]})" for n in sorted(cited)
    )
    return fact(" ".join(parts), working, [order[n][0] for n in cited])
