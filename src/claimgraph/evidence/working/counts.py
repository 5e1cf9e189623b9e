"""How many rows meet the claim's condition, and how many things a cell lists."""

import operator
import re
from collections.abc import Iterator
from decimal import Decimal

from claimgraph.core.records import Fact
from claimgraph.evidence.working.naming import Named

_INCLUSIVE = re.compile(r"at (least|most)|no (more|less|fewer)")
_TESTS = {"above": ("more than", operator.gt, operator.ge), "below": ("less than", operator.lt, operator.le)}
_BETWEEN_ITEMS = re.compile(r", (?:and )?(?![^()]*\))|; ")


def row_counts(named: Named) -> Iterator[Fact]:
    """Of the rows beyond the claim's bound, those with all of its named values, and those with each."""
    table, asked, size = named.table, named.asked, len(named.table.body)
    names_single_rows = named.mentions and all(len(own.rows) < 2 for own in named.mentions)
    names_figure = "count" not in asked.operations and any(asked.hits(table.headers[n]) for n in named.columns)
    is_look_up = (len(table.keys) < 2 or names_figure) and names_single_rows and not asked.bounds_on("")
    if not table.is_complete or len(table.headers) < 3 or is_look_up:
        return
    mentions = [own for own in named.mentions if asked.weight(own.hits) >= 1][:3]
    joint = [named.matching(mentions)] if len({own.column for own in mentions}) > 1 else []
    found = [*_beyond(named), *joint, *(named.matching([own]) for own in mentions)]
    found = [own for own in found if len(own[0]) != 1 or own is found[0]]
    for rows, condition in found[:2]:
        number = "All" if len(rows) == size else f"{'Only 1' if len(rows) == 1 else len(rows) or 'None'} of the"
        text = f"{number} {size} entries have {condition}."
        if asked.ratio and asked.ratio.value < 1 and len(rows) > 1:
            text += asked.ratio.remark(Decimal(len(rows)) / size)
        sources = tuple(table.sources[row] for row in rows or range(1))
        yield Fact(text, f"rows with {condition} = {len(rows):,} of {size:,}", sources)
    if not found and named.is_counted and size:
        yield Fact(f"There are {size} entries.", f"rows = {size:,}", tuple(table.sources[row] for row in table.body))


def item_count(named: Named) -> Iterator[Fact]:
    """In a table of keys and values. A date or a figure has commas too."""
    if len(named.table.headers) > 2 or not named.rows or re.search(r"\bone of", named.asked.claim, re.IGNORECASE):
        return
    row = named.table.rows[named.rows[0]]
    key, value = row.cells[0] if len(row.cells) > 1 else row.headers[0], row.cells[-1]
    if named.asked.hits(key) and not re.search(r"\b\d{4}\b|^[\W\d]|^US\$", re.sub(r"\([^()]*\)", "", value)):
        count = sum(bool(item.strip()) for item in _BETWEEN_ITEMS.split(value))
        yield Fact(f"{key} lists {count}.", f"items under {key} = {count}", (named.table.sources[named.rows[0]],))


def _beyond(named: Named) -> list[tuple[list[int], str]]:
    table, is_inclusive = named.table, bool(_INCLUSIVE.search(named.asked.claim))
    for column, bound in ((n, own) for n in named.columns for own in named.asked.bounds_on(table.headers[n])):
        words, *tests = _TESTS[bound.bound]
        groups = [own for own in named.mentions if own.column not in table.numeric and len(own.rows) > 1]
        rows, among = named.matching([own for own in groups if named.asked.weight(own.hits) >= 1])
        amounts = named.whole_column(rows, column)
        if not amounts or (bound.bound == "below" and len(amounts) < len(rows)):
            return []
        like = amounts[0].figure
        if bound.kind and like.kind and bound.kind != like.kind:
            return []
        limit = bound.value * (float(like.size) if like.kind.isalpha() and not bound.kind else 1)
        limit = bound.written if bound.kind.isalpha() and not like.kind else limit
        keys = {own.source.key for own in amounts if tests[is_inclusive](float(own.figure.value), limit)}
        condition = f"{among} and " * (len(rows) < len(table.body)) + f"{table.headers[column]} {words} "
        condition += named.asked.claim[bound.start : bound.end] + " or equal" * is_inclusive
        return [([row for row in rows if table.sources[row].key in keys], condition)]
    return []
