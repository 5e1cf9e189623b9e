"""Dates, times and durations. A date shows the parts that its format does, in an order that cannot be mistaken."""

import re
from datetime import datetime, timedelta

_PART = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]", re.IGNORECASE)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_EPOCH = datetime(1899, 12, 30)
_SECONDS = {"h": 3600, "m": 60, "n": 60, "s": 1}


def serial(written: str) -> float:
    """The number that a sheet keeps for a date in ISO 8601."""
    days = (datetime.fromisoformat(written).replace(tzinfo=None) - _EPOCH) / timedelta(1)
    return days - (1 < days < 61)


def show_date(tokens: list[str], literals: list[str], parts: dict[int, str], from_1904: bool, value: float) -> str:
    texts, decimals = literals.copy(), tokens.count("0")
    seconds, fraction = divmod(int(value * 86400 * 10**decimals + 0.5), 10**decimals)
    half, digits = "AM" if seconds % 86400 < 43200 else "PM", iter(f"{fraction:0{decimals}}")
    halves = [at for at, token in enumerate(tokens) if token.lower() in ("am/pm", "a/p")]
    for at, token in enumerate(tokens):
        texts[at] = half if at in halves else next(digits) if token == "0" else texts[at]
    for at, part in parts.items():
        if part[0] == "[":
            texts[at] = f"{seconds // _SECONDS[part[1]]:0{len(part) - 2}}"
        elif part[0] in "hns":
            count = seconds // _SECONDS[part[0]] % (24 if part[0] == "h" else 60)
            texts[at] = f"{count % 12 or 12 if halves and part[0] == 'h' else count:0{min(2, len(part))}}"
    if dated := [at for at, part in parts.items() if part[0] in "ymd"]:
        if seconds < 86400 and not from_1904:
            return ""  # What a formula gives for an empty cell.
        for at, following in zip(parts, [*parts][1:], strict=False):
            if at in dated and following in dated:
                texts[at + 1 : following] = [""] * (following - at - 1)
        # Excel counts a 29 February 1900.
        day = _EPOCH + timedelta(seconds // 86400 + (1462 if from_1904 else value < 60))
        for at in dated:
            texts[at] = _date(day, [parts[own] for own in dated]) if at == dated[0] else ""
    return "".join(texts)


def date_parts(tokens: list[str]) -> dict[int, str]:
    """The codes by their place, with "n" for the "m" that means minutes. A format for figures has none."""
    places = [at for at, token in enumerate(tokens) if _PART.fullmatch(token)]
    if not places or {"0", "#", "?", "general"} & {token.lower() for token in tokens[: places[0]]}:
        return {}  # Some programs leave the unit in "0.0 m" unquoted.
    codes = ["", *(tokens[at].lower() for at in places), ""]
    return {
        at: code.replace("m", "n") if code in ("m", "mm") and ("h" in before or "s" in after) else code
        for at, before, code, after in zip(places, codes, codes[1:], codes[2:], strict=False)
    }


def _date(day: datetime, parts: list[str]) -> str:
    shown = {"w" if part.startswith("ddd") else part[0] for part in parts}
    words = {"w": _DAYS.split()[day.weekday()], "d": day.day, "m": _MONTHS.split()[day.month - 1], "y": day.year}
    if shown == {*"ymd"} and not any(part.startswith("mmm") for part in parts):
        return day.date().isoformat()
    return " ".join(str(word) for part, word in words.items() if part in shown)
