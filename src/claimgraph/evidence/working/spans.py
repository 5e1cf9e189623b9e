"""The time between two dates, and an age."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from claimgraph.core.records import Candidate, Fact, Row
from claimgraph.evidence.working.asking import Asked
from claimgraph.text.cells import Figure
from claimgraph.text.dates import Date, dates
from claimgraph.text.normalise import plain
from claimgraph.text.units import measure

_AGE = re.compile(r"\b(old|older|younger|aged?|lived|teenager|[a-z]+ties)\b|\b(was|at) (\w+ )?\d\d\b", re.IGNORECASE)
_BIRTH = re.compile(r"\b(born|birth)\b", re.IGNORECASE)
_LENGTH = re.compile(r"\b(year|month|week|day|decade)s?\b", re.IGNORECASE)
_COMMON_YEAR, _HALF_A_YEAR = 2001, 183


class _Event(NamedTuple):
    date: Date
    source: Candidate
    name: str
    hits: frozenset[str]
    is_birth: bool


def is_age(asked: Asked) -> bool:
    return bool(_AGE.search(asked.claim))


def span_facts(asked: Asked, candidates: Sequence[Candidate]) -> Iterator[Fact]:
    events = [event for found in candidates for event in _events(asked, found)][:24]
    of_age = is_age(asked) and any(event.is_birth for event in events)
    unit = _LENGTH.search(asked.claim)
    if not of_age and not unit:
        return
    if of_age:
        birth = next(event for event in events if event.is_birth)
        events += [_Event(date, birth.source, date.text, asked.hits(date.text), False) for date in dates(asked.claim)]
    pairs = [sorted(pair, key=lambda event: event.date[:3]) for pair in combinations(events, 2)]
    pairs = [pair for pair in pairs if _are_in_order(*pair) and _is_named(*pair, is_age=of_age)]
    if pairs:
        first, last = max(pairs, key=lambda pair: asked.weight(pair[0].hits | pair[1].hits) + _exactness(*pair))
        yield _span(asked, first, last, "year" if of_age or not unit else unit[1].lower(), is_age=of_age)


def _events(asked: Asked, found: Candidate) -> Iterator[_Event]:
    """A date is named by its cell's header and its row's first cell, or by the words since the date before it."""
    row, text = found.sentence.row, plain(found.sentence.text)
    for header, cell in zip(row.headers, row.cells, strict=True) if row else [("", text)]:
        name = _cell_name(row, header, cell) if row else ""
        earlier = (date.year for other in reversed(found.earlier) for date in dates(other.text))
        own, start = list(dates(cell, 0 if row else next(earlier, _COMMON_YEAR))), 0
        for date in own:
            end = date.end if date is not own[-1] else len(cell)
            words, start = f"{name} {cell[start:end]}", end
            yield _Event(date, found, name, asked.hits(words), bool(_BIRTH.search(words)) and date is own[0])


def _cell_name(row: Row, header: str, cell: str) -> str:
    if cell == row.cells[0]:
        return header
    return row.cells[0] if len(row.cells) == 2 else f"{row.cells[0]} {header}"


def _is_named(first: _Event, last: _Event, *, is_age: bool) -> bool:
    if is_age:
        return first.is_birth and not last.is_birth and (bool(last.hits) or "Died" in last.name)
    is_range = first.source.key == last.source.key and first.name == last.name
    return bool(first.hits - last.hits and last.hits - first.hits) or (is_range and bool(first.hits | last.hits))


def _are_in_order(first: _Event, last: _Event) -> bool:
    """A day with no year of its own may lie in the next year or the last, or beyond a leap day."""
    one, two = first.date, last.date
    if one.year == two.year and not (one.month and two.month and (one.month != two.month or 0 < one.day < two.day)):
        return False
    dated = [bool(re.search(r"\d{4}", own.text)) for own in (one, two)]
    if all(dated):
        return True
    may_leap = not any(dated) and one.year == _COMMON_YEAR and one.month <= 2 < two.month
    is_near = one.year == two.year and (not any(dated) or (two.as_day() - one.as_day()).days <= _HALF_A_YEAR)
    places = [(own.source.sentence.number, own.date.end) for own in (first, last)]
    return places[0] < places[1] and is_near and not may_leap


def _exactness(first: _Event, last: _Event) -> float:
    return 0.3 * bool(first.date.day and last.date.day) + 0.1 * ("Died" in last.name)


def _span(asked: Asked, first: _Event, last: _Event, unit: str, *, is_age: bool) -> Fact:
    """In the claim's unit, if the dates are exact enough for it."""
    one, two = first.date, last.date
    months = 12 * (two.year - one.year) + (two.month - one.month if one.month and two.month else 0)
    months -= bool(one.day and two.day and two.day < one.day)
    if one.day and two.day and (unit in ("day", "week") or months < 2):
        count, unit = (two.as_day() - one.as_day()).days, "day"
    elif one.month and two.month and not is_age and (unit not in ("year", "decade") or months < 12):
        count, unit = months, "month"
    else:
        count, unit = months // 12, "year"
    length = f"{count:,} {unit}{'s' * (count != 1)}"
    is_exact = one.month and two.month and (one.month != two.month or (one.day and two.day))
    if is_age and count and not is_exact:  # The birthday may not have come.
        length = f"{count - 1} or {length}"
    exact = Decimal(months) / 12 if unit == "year" and not is_age else Decimal(count)
    bounds = Figure(exact, "duration", Decimal(measure(unit)[1]), "{}", length).against(asked.claim, asked.figures)
    ends = [
        f"{own.name} ({own.date.text})" if own.name not in ("", own.date.text) else own.date.text
        for own in (first, last)
    ]
    text = f"At {ends[1]} the age was {length}" if is_age else f"{ends[1]} is {length} after {ends[0]}"
    return Fact(f"{text}{bounds}.", f"{two.text} − {one.text} = {length}", (last.source, first.source))
