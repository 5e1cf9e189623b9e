"""An operand: an exact number, with its unit and what its source calls it."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from claimgraph.core.records import Candidate, Fact
from claimgraph.evidence.working.asking import Asked
from claimgraph.text.cells import Figure, figure_in
from claimgraph.text.dates import without_days
from claimgraph.text.normalise import plain
from claimgraph.text.quantities import quantities
from claimgraph.text.terms import terms

_CLAUSE = re.compile(
    r"[^,;]+?(?:,\d[^,;]*?)*(?=,\s|;| and | but | while | against | compared | (?:from|to|of the|of its|of) \W?\d|$)"
)
_NOUN = re.compile(r" ((?!of |in |on |at |to |and |the |for |by )[a-z]+)")
YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_LONGEST_CLAUSE = 20
_DATING = frozenset(terms("year ended fiscal as of thousands millions"))


class Amount(NamedTuple):
    """A cell is named by its `row` and `column`. A figure in prose has its clause for a row, and its noun for a column.

    `hits` are the claim's terms that name it, and `misses` counts the words of its name that the claim lacks.
    `place` is a cell's column.
    """

    figure: Figure
    source: Candidate
    row: str
    column: str
    hits: frozenset[str]
    misses: float = 0
    place: int = -1
    is_total: bool = False

    @property
    def is_cell(self) -> bool:
        return self.place >= 0

    @property
    def quoted(self) -> str:
        return '"{}"'.format(self.row.removeprefix("and "))

    @property
    def year(self) -> int | None:
        row = self.source.sentence.row
        years = YEAR.findall(self.column) or YEAR.findall(self.row) or YEAR.findall(row.section if row else "")
        years = years or (list(own) if row and len(own := set(YEAR.findall(row.caption))) == 1 else [])
        return max(map(int, years), default=None)

    @property
    def measure(self) -> frozenset[str]:
        """The terms of its name, but for those that date it."""
        words = terms(re.sub(r"(?<=\d{4})[/–-]\d\d\b", "", without_days(f"{self.row} {self.column}")))
        return frozenset(term for term in words if not YEAR.fullmatch(term)) - _DATING

    def number_as(self, other: "Amount") -> Decimal:
        """In the other's unit and scale."""
        return self.figure.stated * self.figure.size / other.figure.size


def naming(asked: Asked, amounts: Sequence[Amount]) -> float:
    """How well the claim names them, together."""
    return asked.weight({hit for own in amounts for hit in own.hits}) - 0.2 * max(own.misses for own in amounts)


def fact(text: str, working: str, amounts: Sequence[Amount]) -> Fact:
    return Fact(
        text,
        re.sub(r"(?<![^ (])-(?=\d)", "−", working),
        tuple(own.source for own in amounts),
        tuple(own.place for own in amounts),
    )


def are_alike(amounts: Sequence[Amount]) -> bool:
    """Whether they measure the same. In a table, a bare figure may stand beside one with a currency."""
    kinds = {own.figure.kind for own in amounts}
    return len(kinds) == 1 or (len(kinds) == 2 and kinds < {"", "$", "£", "€"} and "" in kinds and amounts[0].is_cell)


def prose_amounts(asked: Asked, found: Candidate) -> Iterator[Amount]:
    text = without_days(plain(found.sentence.text))
    clauses = [match.span() for match in _CLAUSE.finditer(text)]
    for own in quantities(text):
        if (
            own.kind in ("year", "clock")
            or own.named
            or own.bound in ("above", "below")
            or (own.spelled and own.value < 3)
        ):
            continue
        if text[: own.start].endswith(("-", "–", "/")) or text.startswith(("-", "–", "/"), own.end):
            continue
        if (
            figure := figure_in(f"{own.value:g}" if own.spelled and not own.kind else text[own.start : own.end])
        ) and asked.suits(own.kind):
            start, end = next((span for span in clauses if span[0] <= own.start < span[1]), (0, len(text)))
            clause, noun = text[start:end].strip(" ."), _NOUN.match(text, own.end)
            hits = asked.hits(clause) - set(terms(text[own.start : own.end]))
            if clause.count(" ") < _LONGEST_CLAUSE:
                yield Amount(figure, found, clause, noun[1] if noun and not own.kind else "", hits)


def digits(number: Decimal, places: int = 2) -> str:
    """Exact if it ends within that many places, or two more for a small number."""
    places += 2 * (abs(number) < 1)
    return f"{number:z,.{places}f}".rstrip("0").rstrip(".")


def operand(number: Decimal) -> str:
    text = digits(number, 10)
    return f"({text})" if number < 0 else text


def result(asked: Asked, number: Decimal, like: Figure) -> str:
    """The number in that unit, spelled as the claim spells it if that is only rounded, and set against its bound."""
    text = asked.rounded(number * like.size, like.kind) or "-" * (number < 0) + like.form.format(digits(abs(number)))
    return text + like._replace(number=number).against(asked.claim, asked.figures)
