"""A table, put together from its rows: its columns of figures, its totals, and its values by their words."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from claimgraph.core.records import Candidate, Row
from claimgraph.evidence.working.amounts import YEAR, Amount, digits
from claimgraph.evidence.working.asking import Asked
from claimgraph.evidence.working.totals import RATIO, TOTAL, total_rows
from claimgraph.text.cells import PERCENT, Figure, cell_figure, currency_of, is_none, looks_like_figure
from claimgraph.text.quantities import RATE
from claimgraph.text.terms import terms

_PARTIAL = re.compile(
    r"\b(?:(?:top|bottom)[- ]\w+|(?:first|last) \d+|(?:\d\d?\d?|three|five|ten|twenty) (?:\w{3,}est|best|most)"
    r"|selected|sample|partial|excerpt|extract|incomplete|continued)\b",
    re.IGNORECASE,
)
_ORDER = re.compile(r"#|no\.?|id|rank|pos(ition)?|place|week|game|round|pick( #)?", re.IGNORECASE)
_ROW_NUMBER = re.compile(r"row (\d+)")
_NAMED_SHARE = 0.6


class Mention(NamedTuple):
    """A value of a column that the claim gives, and the rows that have it."""

    column: int
    text: str
    hits: frozenset[str]
    rows: list[int]


class Table:
    def __init__(self, rows: Sequence[tuple[Candidate, Row]], *, is_whole: bool) -> None:
        self.sources, self.rows = [found for found, _ in rows], [row for _, row in rows]
        self.cells = [dict(zip(row.columns, row.cells, strict=True)) for row in self.rows]
        self.headers = {n: name for row in self.rows for n, name in zip(row.columns, row.headers, strict=True)}
        self._is_whole, self._currency = is_whole, currency_of(self.rows[:200])
        seen = Counter(column for cells in self.cells[:200] for column, text in cells.items() if not is_none(text))
        figures = Counter(n for cells in self.cells[:200] for n, text in cells.items() if looks_like_figure(text))
        self.numeric = sorted(column for column, count in figures.items() if count >= 0.7 * seen[column])
        self.keys = [column for column in sorted(self.headers) if column not in self.numeric] or self.numeric[:1]
        added = [n for n in self.numeric if not (RATIO.search(self.headers[n]) or _ORDER.fullmatch(self.headers[n]))]
        self.totals, self._knows_totals = total_rows(self.cells, self.keys, added)
        self._totals = set(self.totals)
        repeated_headers = {n for n, row in enumerate(self.rows) if row.cells == row.headers}
        self.body = sorted(set(range(len(rows))) - self._totals - repeated_headers)

    @cached_property
    def is_complete(self) -> bool:
        """Whether nothing shows that rows are missing, that one was cut in parts, or that one may be a total."""
        numbers = [int(own[1]) for found in self.sources if (own := _ROW_NUMBER.fullmatch(found.sentence.location))]
        is_cut = any(
            len(one) > 1 and one.keys() & two.keys() == {min(one)} and one[min(one)] == two[min(one)]
            for one, two in pairwise(self.cells)
        )
        has_gap = any(two > one + 1 for one, two in pairwise(numbers))
        has_dots = any(set(row.cells) <= {"...", "…"} for row in self.rows)
        is_partial = is_cut or has_gap or has_dots or _PARTIAL.search(self.rows[0].caption)
        return self._is_whole and self._knows_totals and not is_partial

    def figure(self, row: int, column: int) -> Figure | None:
        if column not in self.cells[row]:
            return None
        own, text = self.rows[row], self.cells[row][column]
        place = own.columns.index(column)
        if column in self.numeric and YEAR.fullmatch(text):  # Among figures, 1987 is no year.
            own = own._replace(cells=(*own.cells[:place], f"{int(text):,}", *own.cells[place + 1 :]))
        return cell_figure(own, place, self._currency)

    def amount(self, asked: Asked, row: int, column: int, hits: frozenset[str]) -> Amount | None:
        """`hits` are those of the row."""
        header, name = self.headers[column], self.name(row, column, hits)
        misses = len(set(terms(f"{header} {name}")) - asked.words.keys() - {"total"})
        figure = self.figure(row, column)
        if not figure:
            return None
        is_fraction = not figure.kind and 0 < figure.number < 1 and RATE.search(header)
        if is_fraction and re.search("%|per ?cent|point", asked.claim) and not re.search("per .*share", header, re.I):
            figure = PERCENT._replace(number=100 * figure.number, shown=f"{digits(100 * figure.number)}%")
        is_total = row in self._totals or bool(TOTAL.match(header))
        hits |= asked.hits(header)
        amount = Amount(figure, self.sources[row], name, header, hits, min(misses, 5), column, is_total)
        return amount._replace(hits=amount.hits | asked.hits(str(amount.year)))

    def name(self, row: int, but: int = -1, hits: frozenset[str] = frozenset()) -> str:
        """The cells by which the claim names the row, or else the first that tells it from the others."""
        cells = {column: text for column, text in self.cells[row].items() if column != but}
        named = [n for n, text in cells.items() if hits.intersection(terms(text))]
        named = named or [n for n in self._naming if n in cells][:1]
        return ", ".join(f"{self.headers[n]} {cells[n]}".strip() if n in self.numeric else cells[n] for n in named[:3])

    def mentions(self, asked: Asked) -> list[Mention]:
        """A value is named by most of its words, or by one that no other has. "Virginia" is not "West Virginia"."""
        found: dict[tuple[int, str], tuple[frozenset[str], float]] = {}
        general = set(terms(" ".join([self.rows[0].caption, *self.headers.values()])))
        owners = set(terms(" ".join(re.findall(r"\w+(?='s\b)", asked.claim))))  # Often the whole, and no part of it.
        for term in asked.words:
            for column, text in self._values_by_term.get(term, ()):
                hits, own = asked.hits(text), set(terms(text))
                is_sole = (
                    not term.isdecimal()
                    and asked.words[term] == 1
                    and (term not in owners or 2 * len(hits) >= len(own))
                    and term not in general
                    and sum(n == column for n, _ in self._values_by_term[term][:50]) == 1
                )
                is_free = column not in self.numeric or (text.isdecimal() and asked.hits(self.headers[column]))
                if is_free and (len(hits) >= _NAMED_SHARE * len(own) or (is_sole and 4 * len(hits) >= len(own))):
                    found[column, text] = hits, len(hits) / len(own)
        best = sorted(found.items(), key=lambda item: (-len(item[1][0]), -item[1][1]))[:40]
        kept = [
            Mention(column, text, hits, self._rows_by_value[column, text])
            for (column, text), (hits, share) in best
            if not any(
                n == column and (hits < more or (hits == more and share < part)) for (n, _), (more, part) in best
            )
        ]
        return [own for own in kept if not any(own.hits < other.hits and own.text.isdecimal() for other in kept)]

    def columns(self, asked: Asked) -> list[int]:
        """The columns of figures that the claim names, best first. If it names none, the total, or all of a few."""
        hits = {column: asked.hits(self.headers[column]) for column in self.numeric}
        misses = {n: len(set(terms(self.headers[n])) - hits[n]) for n in self.numeric}
        named = [n for n in hits if hits[n] and not any(hits[n] < own for own in hits.values())]
        named = [n for n in named if misses[n] == min(misses[m] for m in named if hits[m] == hits[n])]
        totals = [column for column in self.numeric if TOTAL.match(self.headers[column])]
        others = [n for n in self.numeric if n not in self.keys and not _ORDER.fullmatch(self.headers[n])]
        others = [
            n for n in others if (own := self.figure(self.body[0] if self.body else 0, n)) and asked.suits(own.kind)
        ] or others
        named = [column for column in named if not _ORDER.fullmatch(self.headers[column])]
        return sorted(named, key=lambda n: -asked.weight(hits[n])) or totals or (others if len(others) < 7 else [])

    @cached_property
    def _naming(self) -> list[int]:
        variety = {column: len({cells.get(column) for cells in self.cells[:50]}) for column in self.keys}
        return sorted(self.keys, key=lambda column: variety[column] < 0.8 * max(variety.values()))

    @cached_property
    def _rows_by_value(self) -> dict[tuple[int, str], list[int]]:
        """Under its first spelling, since "kent" is "Kent"."""
        rows, spellings = defaultdict(list), dict[str, str]()
        for number, cells in enumerate(self.cells):
            for column, text in cells.items():
                if column in self.keys or len(text) < 6:
                    rows[column, spellings.setdefault(text.casefold(), text)].append(number)
        return rows

    @cached_property
    def _values_by_term(self) -> dict[str, list[tuple[int, str]]]:
        values = defaultdict(list)
        for column, text in self._rows_by_value:
            for term in set(terms(text)):
                values[term].append((column, text))
        return values
