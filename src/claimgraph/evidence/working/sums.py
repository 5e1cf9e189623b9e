"""Sums and means, and a share of a sum. None is given unless all of its operands are known."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from claimgraph.core.records import MAX_OPERANDS, Fact
from claimgraph.evidence.working.amounts import Amount, are_alike, digits, fact, operand, result
from claimgraph.evidence.working.asking import CONTEXT_WEIGHT, Asked
from claimgraph.evidence.working.naming import Named, listed
from claimgraph.evidence.working.totals import RATIO
from claimgraph.text.cells import PERCENT
from claimgraph.text.quantities import RATE

_MOST_IN_PROSE = 4
_EXCLUDING = re.compile(r"\b(?:excluding|except|outside|other than|apart from|not in)\b", re.IGNORECASE)


def prose_sum(asked: Asked, amounts: Sequence[Amount]) -> Iterator[Fact]:
    """Of those that the best sentence lists, or else of all that count what the claim counts, if they are few."""
    lead = [one for one in amounts if one.source is amounts[0].source and one.figure.kind == amounts[0].figure.kind]
    own = [one for one in amounts if (asked.hits(one.column) if one.column else one.figure.kind and one.hits)]
    own = list({one.figure.number: one for one in reversed(own) if one.column == own[0].column}.values())[::-1]
    own = lead if len(lead) > 1 and asked.hits(lead[0].source.sentence.text) else own
    stated = [number for number in asked.counts if 1 < number < MAX_OPERANDS and len(asked.figures) > 1]
    if len(own) in (stated[:1] or range(2, _MOST_IN_PROSE + 1)):
        yield from _sum(asked, own, " and ".join(one.quoted for one in own))


def table_sums(named: Named) -> Iterator[Fact]:
    """Along a row, if the claim names several columns, and otherwise down a column."""
    table, asked, is_mean = named.table, named.asked, "mean" in named.asked.operations
    rows = [row for row in named.rows if row not in table.totals] or named.rows
    hits = {n: own for n in named.columns if asked.weight(own := asked.hits(table.headers[n])) >= 1}
    across = named.columns if not hits and is_mean and len(rows) == 1 else list(hits)
    names = [*(table.headers[n] for n in named.columns[:1]), *(table.rows[n].cells[0] for n in named.rows[:1])]
    is_stated = any(re.search("average|mean" if is_mean else "total", own, re.I) and asked.hits(own) for own in names)
    if len(across) > 1 and len(set(hits.values())) == len(hits) and rows:
        if len(rows) == 1 and len(amounts := named.amounts(rows, sorted(across))) == len(across):
            yield from _sum(asked, amounts, f"{amounts[0].row} in {listed([own.column for own in amounts])}")
    elif (not is_stated or len(rows) > 1) and not _EXCLUDING.search(asked.claim):
        for column in named.columns[: 1 if across else 2]:
            yield from _down(named, rows, column)


def share_of_sum(named: Named) -> Iterator[Fact]:
    """Where a table has no row of totals."""
    table, asked = named.table, named.asked
    if not table.is_complete or table.totals or len(named.rows) != 1 or not named.columns:
        return
    header = table.headers[column := named.columns[0]]
    whole, parts = named.whole_column(table.body, column), named.amounts(named.rows, [column])
    is_named = (asked.hits(header) or len(named.columns) == 1) and not (RATE.search(header) or RATIO.search(header))
    numbers = [own.number_as(part) for part in parts for own in whole]
    total = sum(numbers, Decimal(0))
    if is_named and len(numbers) > 1 and parts[0].figure.kind != "%" and total and min(numbers) >= 0:
        share = parts[0].figure.stated / total
        text = f"{parts[0].row} is {result(asked, 100 * share, PERCENT)} of the total {header} of all {len(whole)}."
        working = f"{operand(parts[0].figure.stated)} / ({_added(numbers)}) = {digits(100 * share)}%"
        yield fact(text + (asked.ratio.remark(share) if asked.ratio else ""), working, [*parts, *whole])


def _down(named: Named, rows: Sequence[int], column: int) -> Iterator[Fact]:
    """Rows that are named one by one need no complete table."""
    table = named.table
    mentions = [
        own
        for own in named.mentions
        if own.column != column and named.asked.weight(own.hits) >= CONTEXT_WEIGHT and own.rows[0] not in table.totals
        if len(own.rows) > 1 or own.rows[0] in rows
    ]
    chosen, condition = named.matching(mentions)
    is_listed = len(mentions) > 1 and all(len(own.rows) == 1 for own in mentions)
    is_mean = "mean" in named.asked.operations
    if (is_listed or table.is_complete) and (mentions or not table.totals or is_mean):
        amounts = named.whole_column(chosen, column)
        if not is_mean or len(amounts) == len(chosen):  # A dash may or may not count towards a mean.
            yield from _sum(named.asked, amounts, f"{table.headers[column]} for {condition}".strip())


def _sum(asked: Asked, amounts: Sequence[Amount], what: str) -> Iterator[Fact]:
    if len(amounts) < 2 or not are_alike(amounts):
        return
    first, numbers = amounts[0], [own.number_as(amounts[0]) for own in amounts]
    total = sum(numbers, Decimal(0))
    if "mean" in asked.operations:
        mean = total / len(numbers)
        working = f"({_added(numbers)}) / {len(numbers):,} = {digits(mean)}"
        yield fact(f"The average of {what} is {result(asked, mean, first.figure)}.", working, amounts)
    elif _adds_up(amounts, total):
        noun = f" {first.column}" if first.column and not first.is_cell else ""
        text = f"The total of {what} together is {result(asked, total, first.figure)}{noun}."
        yield fact(text, f"{_added(numbers)} = {digits(total, 10)}", amounts)


def _adds_up(amounts: Sequence[Amount], total: Decimal) -> bool:
    """Rates do not, and percentages only as parts of one whole."""
    if amounts[0].figure.kind == "%" and (total > 101 or len({own.year for own in amounts}) > 1):
        return False
    return not any(own.is_cell and RATIO.search(f"{own.row} {own.column}") for own in amounts)


def _added(numbers: Sequence[Decimal]) -> str:
    return " + ".join(map(operand, numbers)) if len(numbers) <= MAX_OPERANDS else f"sum of {len(numbers):,} rows"
