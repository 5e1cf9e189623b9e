"""Who sent a message, to whom and when, from its headers or from the lines that quote them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

UNKNOWN = "Unknown sender"
ADDRESS = re.compile(r"(?<![\w.+'-])\w[\w.+'-]*@[\w-]+(?:\.[\w-]+)*")

_MONTHS = "January February March April May June July August September October November December"
_MONTH_NAMES = {name[:3].lower(): name for name in _MONTHS.split()}
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NAMES)})[a-z]*\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_DAY}[ -]{_MONTH},?[ -](?P<year>\d{{4}})",
        rf"\b{_MONTH} {_DAY},? (?:[\d:]{{8}} )?(?P<year>\d{{4}})",
        r"\b(?P<year>\d{4})[-/](?P<month>0?[1-9]|1[0-2])[-/](?P<day>\d\d?)",
    )
]
_OTHER_DATE = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{2,4}|\d\d?\.? (?:de )?[^\W\d]+\.? (?:de )?\d{2,4}(?![:\d])")
_PERSON = re.compile(r'(?:"[^"]*"|<[^<>]*>|[^;,])+')
_MOST_NAMED = 10


class Person(NamedTuple):
    name: str
    address: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.address})" if self.address not in ("", self.name) else self.name


@dataclass(frozen=True)
class Envelope:
    """Each field is as it was written, but decoded."""

    sender: str = ""
    date: str = ""
    to: str = ""
    cc: str = ""
    subject: str = ""

    @property
    def speaker(self) -> str:
        return _person(self.sender).name or UNKNOWN

    @property
    def location(self) -> str:
        return ", ".join(filter(None, (self.speaker, _day(self.date))))

    def sentence(self) -> str:
        sender, subject = str(_person(self.sender)), self.subject.replace('"', "'")
        mail = f'the e-mail "{subject}"' if subject else "the e-mail"
        details = (" on", _day(self.date)), (" to", _people(self.to)), (", with a copy to", _people(self.cc))
        rest = "".join(f"{lead} {value}" for lead, value in details if value)
        return f"{sender} sent {mail}{rest}." if sender else f"An unknown sender wrote {mail}{rest}."


def _day(date: str) -> str:
    """A date such as 03/05/2024 stays as it is, since its order is unknown."""
    for pattern in _DATES:
        if match := pattern.search(date):
            month = match["month"].lower()
            name = _MONTHS.split()[int(month) - 1] if month.isdigit() else _MONTH_NAMES.get(month, month)
            return f"{int(match['day'])} {name} {match['year']}"
    return match[0] if (match := _OTHER_DATE.search(date)) else ""


def _person(text: str) -> Person:
    address = match[0] if (match := ADDRESS.search(text)) else ""
    name = re.sub(r"[<\[].*[>\]]", "", text).replace(address, "").replace("\\", "").strip(" \"'*,<>")
    name = name[1:-1] if name.startswith("(") and name.endswith(")") else name
    return Person(name or address, address)


def _people(text: str) -> str:
    """Outlook parts people by semicolons, and leaves the comma in "Bell, Anne" unquoted."""
    parts = text.split(";") if ";" in text or "@" not in text else _PERSON.findall(text)
    names = [name for part in parts[: _MOST_NAMED + 1] if (name := str(_person(part)).rstrip(":"))]
    names[_MOST_NAMED:] = ["others"] * (len(parts) > _MOST_NAMED)
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
