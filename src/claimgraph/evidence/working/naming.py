"""Which rows and columns of a table a claim names."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from claimgraph.evidence.working.amounts import Amount, are_alike
from claimgraph.evidence.working.asking import Asked
from claimgraph.evidence.working.tables import Mention, Table
from claimgraph.evidence.working.totals import RATIO
from claimgraph.text.cells import is_none
from claimgraph.text.terms import terms


class Named:
    """A table as one claim sees it. `hits` has the terms that name each row that is named at all, best first."""

    def __init__(self, table: Table, asked: Asked) -> None:
        self.table, self.asked, self.mentions, self.columns = table, asked, table.mentions(asked), table.columns(asked)
        hits: dict[int, frozenset[str]] = defaultdict(frozenset)
        for mention in self.mentions:
            for row in mention.rows:
                hits[row] |= mention.hits
        for row in hits:
            hits[row] |= asked.hits(table.rows[row].section)
        self.hits = dict(sorted(hits.items(), key=lambda item: -asked.weight(item[1])))

    @cached_property
    def rows(self) -> list[int]:
        """The best row, and each further one that the claim names by other words."""
        rows, used = list[int](), frozenset[str]()
        for row, hits in self.hits.items():
            if self.asked.weight(hits - used) >= (1 if rows else 0.1):
                rows.append(row)
                used |= hits
        return rows

    @property
    def is_counted(self) -> bool:
        """Whether the claim has a number that names no row, and that its named row does not hold."""
        held = {hit for own in self.mentions for hit in own.hits} | {
            text for row in self.rows[:2] for n, text in self.table.cells[row].items() if n in self.columns
        }
        return any(str(number) not in held for number in self.asked.counts)

    @property
    def score(self) -> float:
        rows = frozenset().union(*(self.hits[row] for row in self.rows[:2]))
        headers = frozenset().union(*map(self.asked.hits, self.table.headers.values()))
        return (
            self.asked.weight(rows | headers)
            + self.asked.weight(self.asked.hits(self.table.rows[0].caption) - rows - headers) / 2
        )

    def amounts(self, rows: Sequence[int], columns: Sequence[int]) -> list[Amount]:
        found = (self.table.amount(self.asked, r, c, self.hits.get(r, frozenset())) for r in rows for c in columns)
        return [own for own in found if own]

    def matching(self, mentions: Sequence[Mention]) -> tuple[list[int], str]:
        """The rows that have one of the named values in each of those columns, and that condition in words."""
        rows, parts = set(self.table.body), []
        if self._sections:
            rows = {row for row in rows if self.table.rows[row].section in self._sections}
            parts.append(listed(self._sections))
        for column in dict.fromkeys(own.column for own in mentions):
            values = [own for own in mentions if own.column == column]
            rows &= {row for own in values for row in own.rows}
            parts.append(f"{self.table.headers[column]} {listed([own.text for own in values])}".strip())
        return sorted(rows), " and ".join(parts) or f"all {len(rows):,} entries"

    def whole_column(self, rows: Sequence[int], column: int) -> list[Amount]:
        """Nothing if a figure is missing, or the rows measure different things. A dash stands for none."""
        rows = [row for row in rows if not is_none(self.table.cells[row].get(column, "?"))]
        amounts = self.amounts(rows, [column])
        if not rows or len(amounts) < len(rows) or not are_alike(amounts):
            return []
        labels = {(self.table.rows[row].section, self.table.rows[row].cells[0]) for row in rows}
        names = {name for _, name in labels}
        has_ratios = len({bool(RATIO.search(name)) for name in names}) > 1
        hides_sign = {own.figure.stated != own.figure.number for own in amounts if own.figure.number}
        return [] if has_ratios or len(hides_sign) > 1 or len(names) < len(labels) else amounts

    @cached_property
    def _sections(self) -> list[str]:
        """Those that the claim names in full, unless that is all of them."""
        sections = dict.fromkeys(self.table.rows[row].section for row in self.table.body)
        named = [own for own in sections if (words := set(terms(own))) and self.asked.weight(words) == len(words)]
        return named if len(named) < len(sections) else []


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
