"""Dates, which look like names and figures but are neither."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_MONTH = (
    r"\b(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sept?(?:ember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_DAY_AND_MONTH = re.compile(rf"\b{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}|{_MONTH}(?=,? \d{{4}})")
_YEAR = r"(?:1\d|20)\d\d"
_DATE = re.compile(
    rf"\b(?P<iso>{_YEAR}-\d\d-\d\d)\b|(?:(?:\b(?P<before>{_DAY}) (?:of )?)?(?P<month>{_MONTH})"
    rf"(?: (?P<after>{_DAY}))? ?,? )?(?<![\d,.$£€])(?P<year>{_YEAR})\b(?![,.]\d|%)"
    rf"|\b(?P<first>{_DAY}) (?P<its>(?-i:{_MONTH}))|(?P<of>(?-i:{_MONTH})) (?P<last>{_DAY})",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Date(NamedTuple):
    """`month` and `day` are 0 where they are not given. `end` is where its `text` ends."""

    year: int
    month: int
    day: int
    text: str
    end: int

    def as_day(self) -> datetime.date:
        return datetime.date(self.year, self.month or 1, self.day or 1)


def dates(text: str, year: int = 0) -> Iterator[Date]:
    """A day with no year has that of the date before it, or else the given one, and is passed over if that is 0.

    Of 03/05/2024 only the year is taken, since countries differ on the rest.
    """
    for match in _DATE.finditer(text):
        if match["iso"]:
            year, month, day = map(int, match["iso"].split("-"))
        else:
            name = match["month"] or match["its"] or match["of"]
            digits = match["before"] or match["after"] or match["first"] or match["last"] or "0"
            year, day = int(match["year"] or year), int(digits.lower().rstrip("stndrh"))
            month = _MONTHS.index(name[:3].casefold()) + 1 if name else 0
        with suppress(ValueError):
            (date := Date(year, month, day, match[0], match.end())).as_day()
            yield date


def without_days(text: str) -> str:
    """The text with only the year of each date."""
    return _DAY_AND_MONTH.sub("", text)
