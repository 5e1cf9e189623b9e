"""What a table's figure means, given its row, its header and its table's unit: "(1,200)" may be -$1,200 million."""

import re
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from claimgraph.core.records import Row
from claimgraph.text.quantities import Quantity, quantities

_CURRENCY = r"(?:US)?[$£€¥₹]|\b(?:USD|GBP|EUR|JPY|INR|CHF)\b"
_CELL = re.compile(
    rf"(?P<before>[-−(]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[-−+(]?) ?"
    r"(?P<digits>\d[\d,]{0,25}(?:\.\d{1,12})?|\.\d+)"
    r" ?\)?(?P<after>[ A-Za-z%²°/]{0,24}?)\)?\.?(?: \([^()]*\))?"
)
_YEAR = re.compile(r"(1[5-9]|20)\d\d")
_SCALE = re.compile(r"thousand|million|billion|lakh|crore|000|(?<=[$£€¥₹])(?: ?)(?:bn|mn?|k)\b", re.IGNORECASE)
_SCALE_NAMES = {"000": "thousand", "k": "thousand", "m": "million", "mn": "million", "bn": "billion"}
_BRACKETED = re.compile(r"\((?:in )?([^()]{1,30})\)")
_NOT_SCALED = re.compile(
    r"per (?:\w+ )?share|%|percent|\b(?:rate|ratio|margin|EPS|age|price)\b|\((?:in )?years", re.IGNORECASE
)
_NOT_MONEY = re.compile(r"\b(?:(?<!per )shares|number|options|units|employees|count)\b", re.IGNORECASE)
_COST = re.compile(r"expense|cost|payment|purchase|depreciation|amorti[sz]ation|impairment|\bless\b|\bused\b", re.I)
_SIGNED = re.compile(
    r"%|change|variance|\b(?:benefit|credit|income|provided|recovery)\b\W*[)/]|\(used\b|\((?:expense|cost)s?\)|\bbefore\b|\bafter\b",
    re.IGNORECASE,
)
_NOTE = re.compile(r"%|change|variance|note", re.IGNORECASE)
_WORDS = {"dollar": "$", "euro": "€", "pound": "£", "rupee": "₹", "Rs": "₹"}


class Figure(NamedTuple):
    """`number` is as it is printed, and `size` what one of it is worth in the first unit of its `kind`.

    `form` puts the unit round a number, and `shown` is this figure in full.
    """

    number: Decimal
    kind: str
    size: Decimal
    form: str
    shown: str

    @property
    def value(self) -> Decimal:
        return self.stated * self.size

    @property
    def stated(self) -> Decimal:
        """A cost in brackets is not spoken of as negative."""
        return self.number if self.shown.startswith("-") else abs(self.number)

    def against(self, claim: str, figures: Sequence[Quantity]) -> str:
        """How it stands to the claim's bound, which a model is bad at telling: " (more than 2 hours)"."""
        value = abs(float(self.value))
        bounds = [
            (own.value, claim[own.start : own.end])
            for own in figures
            if own.bound in ("above", "below") and own.kind in (self.kind, "")
        ]
        if self.kind and (
            one := re.search(r"\b(?:than|over|under) (an? (?:year|month|week|day|hour|decade))\b", claim)
        ):
            bounds += [(own.value, one[1]) for own in quantities("1 " + one[1].split()[1]) if own.kind == self.kind]
        if not bounds:
            return ""
        bound, words = min(bounds, key=lambda own: abs(own[0] - value))
        bound *= float(self.size) if self.kind and words.isdecimal() else 1
        return f" ({'exactly' if value == bound else 'more than' if value > bound else 'less than'} {words})"


PLAIN, PERCENT = Figure(Decimal(1), "", Decimal(1), "{}", ""), Figure(Decimal(1), "%", Decimal(1), "{}%", "")


def is_none(text: str) -> bool:
    return not text.strip("$£€ -–—")


def looks_like_figure(text: str) -> bool:
    return figure_in(text) is not None and not _YEAR.fullmatch(text)


@lru_cache(maxsize=4096)
def figure_in(text: str) -> Figure | None:
    """The figure that is all of the text. Brackets mean that it is negative."""
    if not (match := _CELL.fullmatch(text)) or re.search(r",(?!\d{2},|\d{3}\b)", match["digits"]):
        return None
    currency, digits = match["currency"] or "", match["digits"]
    form = f"{currency}{' ' * currency.isalpha()}{{}}{' ' * match['after'][:1].isalpha()}{match['after']}"
    if not (unit := _unit(form)):
        return None
    is_negative = bool({match["before"], match["sign"]} - {"", "+"})
    number = Decimal(digits.replace(",", ""))
    return Figure(-number if is_negative else number, *unit, form, "-" * is_negative + form.format(digits))


def cell_figure(row: Row, place: int, currency: str = "") -> Figure | None:
    """`currency` is that of the table's other cells, since accounts give it only in their first and last rows."""
    if not (figure := figure_in(row.cells[place])) or _YEAR.fullmatch(row.cells[place]):
        return None
    header = row.headers[place]
    name, form = f"{row.cells[0] if place else ''} {header}", figure.form
    stated = " ".join([*_BRACKETED.findall(name), *re.findall(f"%|(?:{_CURRENCY})(?: ?(?:bn|mn?|k)\\b)?", header)])
    if form.endswith("{}") and "%" in stated and not figure.kind:
        form += "%"
    elif form.endswith("{}") and place:
        unit = f"{stated} {'' if _NOT_SCALED.search(name) else row.unit}"
        named = re.search(_CURRENCY, unit) or re.search("|".join(_WORDS), unit)
        money = _WORDS.get(named[0], named[0]) if named else "" if _NOT_SCALED.search(name) else currency
        money = "" if figure.kind or _NOT_MONEY.search(name) else money
        scale = match[0].strip().lower() if (match := _SCALE.search(unit)) else ""
        measured = stated if not (money or scale or figure.kind) and stated and _unit(f"{{}} {stated}") else ""
        form = f"{money}{' ' * money.isalpha()}{form} {_SCALE_NAMES.get(scale, scale) or measured}".strip()
    digits = re.search(r"[\d.][\d,.]*", figure.shown)
    is_cost = _COST.search(name) and not _SIGNED.search(f"{name} {form}")
    sign = "-" * (figure.number < 0 and not (is_cost and _is_booked_negative(row, place)))
    return Figure(
        figure.number, *(_unit(form) or ("", Decimal(1))), form, sign + form.format(digits[0] if digits else "")
    )


def _is_booked_negative(row: Row, place: int) -> bool:
    """Whether the sign only marks a cost. Beside costs that have none, it marks a refund."""
    if not _COST.search(row.cells[0]):
        return "(" in row.cells[place]
    others = (figure_in(text) for text, name in zip(row.cells, row.headers, strict=True) if not _NOTE.search(name))
    return not any(own and own.kind != "%" and own.number > 0 for own in others)


def currency_of(rows: Sequence[Row]) -> str:
    """The one that all of the table's columns of figures have somewhere."""
    cells = [
        (n, own)
        for row in rows
        for n, text in zip(row.columns[1:], row.cells[1:], strict=True)
        if (own := figure_in(text))
    ]
    kinds = {own.kind for _, own in cells} & set("$£€¥₹")
    has_it = {column for column, own in cells if own.kind in kinds}
    is_general = len(kinds) == 1 and has_it >= {column for column, own in cells if not own.kind}
    return kinds.pop() if is_general else ""


@lru_cache(maxsize=1024)
def _unit(form: str) -> tuple[str, Decimal] | None:
    """None if it has words that are no unit."""
    text = form.format(2)
    found = quantities(text)
    if len(found) != 1 or found[0].end < len(text) or found[0].kind in ("clock", "temperature"):
        return None
    return found[0].kind, Decimal(f"{found[0].value / 2:.12g}")
