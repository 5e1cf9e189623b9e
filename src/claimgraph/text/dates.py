"""Dates, which look like names and figures but are neither."""

import re

_MONTH = (
    r"\b(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sept?(?:ember)?|Oct(?:ober)?"
    r"|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?\b"
_DAY_AND_MONTH = re.compile(rf"\b{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}|{_MONTH}(?=,? \d{{4}})")


def without_days(text: str) -> str:
    """The text with only the year of each date."""
    return _DAY_AND_MONTH.sub("", text)
