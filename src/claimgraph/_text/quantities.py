"""Figures as amounts: "about £5m" is 5,000,000 pounds, give or take, and "5 pm" is "17:00"."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from unicodedata import numeric

# What a unit measures, and its size in the first unit of that kind.
_UNITS: dict[str, dict[str, float]] = {
    "length": {
        "m|met(?:re|er)s?": 1,
        "km|kilomet(?:re|er)s?": 1e3,
        "cm|centimet(?:re|er)s?": 0.01,
        "mm|millimet(?:re|er)s?": 1e-3,
        "mi|miles?": 1609.344,
        "yds?|yards?": 0.9144,
        "ft|feet|foot": 0.3048,
        "inch(?:es)?": 0.0254,
    },
    "area": {
        "m2|m²|sq(?:uare|\\.)? ?(?:m|met(?:re|er)s?)": 1,
        "km2|km²|sq(?:uare|\\.)? ?(?:km|kilomet(?:re|er)s?)": 1e6,
        "sq(?:uare|\\.)? ?(?:mi|miles?)": 2589988.11,
        "sq(?:uare|\\.)? ?(?:ft|feet|foot)": 0.09290304,
        "ha|hectares?": 1e4,
        "acres?": 4046.8564,
    },
    "mass": {
        "g|grams?|grammes?": 1,
        "mg|milligrams?": 1e-3,
        "mcg|[µμ]g|micrograms?": 1e-6,
        "kg|kilos?|kilograms?": 1e3,
        "tonnes?|metric tons?": 1e6,
        "lbs?": 453.59237,
        "oz|ounces?": 28.349523,
    },
    "volume": {"l|lit(?:re|er)s?": 1, "ml|millilit(?:re|er)s?": 1e-3},
    "duration": {
        "secs?|seconds?": 1,
        "mins?|minutes?": 60,
        "hrs?|hours?": 3600,
        "days?": 86400,
        "weeks?": 604800,
        "months?": 2629800,
        "yrs?|years?": 31557600,
        "decades?": 315576000,
    },
    "speed": {"km/h|kph|kilomet(?:re|er)s (?:per|an) hour": 1, "mph|miles (?:per|an) hour": 1.609344},
    "power": {"watts?": 1, "kw|kilowatts?": 1e3, "mw|megawatts?": 1e6, "gw|gigawatts?": 1e9},
    "data": {"kb|kilobytes?": 1, "mb|megabytes?": 1e3, "gb|gigabytes?": 1e6, "tb|terabytes?": 1e9},
    "temperature": {"(?:[°º]|degrees?) ?c(?:elsius)?": 1, "(?:[°º]|degrees?) ?f(?:ahrenheit)?": 5 / 9},
    "%": {"%|per ?cent": 1},
    "$": {"usd|(?:us )?dollars?": 1},
    "£": {"gbp|pounds sterling": 1},
    "€": {"eur|euros?": 1},
    "¥": {"jpy|yen": 1},
    "₹": {"inr|rupees?": 1},
}
_SIZES = [(re.compile(names, re.I), kind, size) for kind, units in _UNITS.items() for names, size in units.items()]
_CODES = {"USD": "$", "US$": "$", "GBP": "£", "EUR": "€", "JPY": "¥", "INR": "₹"}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12, "dozen": 12}
_SCALES |= {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}
_SMALL = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_SMALL += " eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split(), 1)} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_BOUNDS = {
    "about": "about|around|roughly|approximately|approx\\.?|circa|some|close to|an estimated|~",
    "nearly": "nearly|almost|just under",
    "above": "over|above|more than|at least|in excess of|upwards of|no (?:less|fewer) than",
    "below": "under|below|less than|fewer than|at most|up to|no more than",
}
_ALL_UNITS = "|".join(sorted((names for units in _UNITS.values() for names in units), key=len, reverse=True))
_FIGURE = re.compile(
    "(?:\\b(?:{}) ?)?".format("|".join(f"(?P<{bound}>{words})" for bound, words in _BOUNDS.items()))
    + r"(?P<figure>(?:(?<![\w:.])(?P<hour>\d\d?)(?:(?:[:.](?P<minute>\d\d))? ?(?P<half>[ap])\.?m\b|:(?P<late>\d\d?)\b))"
    r"|(?:(?P<currency>[$£€¥₹]|US\$|\b(?:USD|GBP|EUR|JPY|INR)) ?|(?<![\w.,/])(?P<minus>(?<![^\s(])[-−])?)"
    r"(?:(?P<fraction>(?:\d{1,3} )?\d/[1-9]\d?(?![\d/])|\d{0,3} ?[¼½¾⅓⅔](?<! .))"
    r"|(?P<digits>(?:\d{1,3}(?:,\d{3}){1,6}|\d{1,20})(?:\.\d{1,20})?)(?!\d|st\b|nd\b|rd\b|th\b|['’]?s\b)"
    rf"|(?P<word>(?:{'|'.join(_TENS.split())})(?:[- ](?:{'|'.join(_SMALL.split()[:9])}))?|{'|'.join(_WORDS)})\b)"
    r"(?:[- ]?(?P<scale>hundred|thousand|million|billion|trillion|dozen|bn|mn|tn|(?(currency)[kmb]|(?<=\d)k))\b)?"
    rf"(?:[- ]?(?P<unit>{_ALL_UNITS})(?![\w/²]))?)",
    re.IGNORECASE,
)
# How far off a figure may be after "about", and by rounding alone. In a short one, such as 400, the zeros count too.
_LOOSE, _ROUNDED = 0.1, 0.045
_EXACT_DIGITS = 5
_FAHRENHEIT_ZERO = 32


@dataclass(frozen=True, slots=True)
class Quantity:
    """One figure of a text.

    Attributes:
        start: Where the figure starts, with its currency and without a word such as "about".
        value: In the first unit of its kind.
        kind: What it measures: "length", "$", "year", "clock"; empty for a bare number.
        margin: How far the true amount may lie from it.
        bound: "about", "nearly", "above", "below" or empty.
        spelled: Whether it is written as a word.
        written: The number before its unit is converted.
    """

    start: int
    end: int
    value: float
    kind: str
    margin: float = 0.0
    bound: str = ""
    spelled: bool = False
    written: float = math.nan

    def is_same(self, other: "Quantity") -> bool:
        """Whether this is the other amount, as it is or rounded. A bare number may stand for one with any unit."""
        if self.kind != other.kind:
            return not (self.kind and other.kind) and self.written == other.written
        return abs(self.value - other.value) <= self.margin + 1e-9 * abs(self.value)

    def allows(self, other: "Quantity") -> bool:
        """Whether a source that gives the other amount bears this one out."""
        if self.bound in ("above", "below") and self.kind == other.kind and self.value != other.value:
            return (other.value > self.value) == (self.bound == "above")
        return self.is_same(other)


def quantities(text: str) -> Iterator[Quantity]:
    for match in _FIGURE.finditer(text):
        bound = next((bound for bound in _BOUNDS if match[bound]), "")
        if match["hour"]:
            yield Quantity(*match.span("figure"), _minutes(match), "clock")
        elif match["word"] is None or match["word"].lower() != "one" or match["scale"] or match["unit"]:
            yield _amount(match, bound)


def _minutes(match: re.Match[str]) -> int:
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    return hour % 24 * 60 + int(match["minute"] or match["late"] or 0)


def _amount(match: re.Match[str], bound: str) -> Quantity:
    number, step = _number(match)
    scale = _SCALES[match["scale"].lower()] if match["scale"] else 1
    kind, size = next(((k, s) for names, k, s in _SIZES if names.fullmatch(match["unit"] or "")), ("", 1))
    if currency := match["currency"]:
        kind, size = _CODES.get(currency.upper(), currency), 1
    written = number * scale * (-1 if match["minus"] else 1)
    value = (written - _FAHRENHEIT_ZERO * (kind == "temperature" and size != 1)) * size
    margin = step * scale * size / 2
    if not kind and scale == 1 and re.fullmatch(r"1\d{3}|20\d\d", match["digits"] or "") and not bound:
        kind, margin = "year", 0
    elif bound in ("about", "nearly"):
        margin = _LOOSE * abs(value) + (margin if kind == "temperature" else 0)
    elif kind != "temperature":
        margin = min(margin, _ROUNDED * abs(value))
    return Quantity(*match.span("figure"), value, kind, margin, bound, bool(match["word"]), written)


def _number(match: re.Match[str]) -> tuple[float, float]:
    """The number without its scale, and the place of its last digit that counts."""
    if word := match["word"]:
        return sum(_WORDS[part] for part in re.split("[- ]", word.casefold())), 1
    if fraction := match["fraction"]:
        parts = fraction.split() if "/" in fraction else [fraction[:-1].strip() or "0", numeric(fraction[-1])]
        return float(sum(map(Fraction, parts))), 0.01
    digits = match["digits"].replace(",", "")
    if "." in digits or len(digits) < _EXACT_DIGITS:
        return float(digits), 10.0 ** -len(digits.partition(".")[2])
    return float(digits), 10 ** (len(digits) - len(digits.rstrip("0")))


def in_terms_of(claim: str, text: str) -> str:
    """The text with each amount that the claim also gives spelled as the claim spells it. A model cannot convert."""
    ours = list(quantities(claim))
    for theirs in reversed(list(quantities(text))) if ours else ():
        same = [figure for figure in ours if _can_stand_for(figure, theirs)]
        if figure := min(same, key=lambda figure: abs(figure.value - theirs.value), default=None):
            hedge = f"{figure.bound} " if figure.value != theirs.value and figure.bound and not theirs.bound else ""
            text = text[: theirs.start] + hedge + claim[figure.start : figure.end] + text[theirs.end :]
    return text


def _can_stand_for(ours: Quantity, theirs: Quantity) -> bool:
    if ours.bound in ("above", "below") and ours.value != theirs.value:
        return False
    return ours.is_same(theirs) and (ours.kind == theirs.kind or {ours.kind, theirs.kind} == {"", "year"})
