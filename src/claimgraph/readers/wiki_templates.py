"""The English Wikipedia's templates that hold facts. A dump does not expand templates, so all others are dropped."""

import re
from collections.abc import Callable
from functools import lru_cache, partial

Values = list[str]
Named = dict[str, str]
Render = Callable[[Values, Named], str]

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_RANGES = {"-": "–", "–": "–", "x": " × ", "×": " × ", "+/-": " ± ", "to(-)": " to ", "and(-)": " and "} | {
    word: f" {word} " for word in ("to", "and", "or", "by")
}
_UNITS = {"C": "°C", "F": "°F", "sqmi": "sq mi", "sqft": "sq ft", "cuft": "cu ft", "acre": "acres", "sqkm": "km²"}
_SCALES = {"e3": "thousand ", "e6": "million ", "e9": "billion ", "e12": "trillion "}
_CURRENCIES = {"us$": "US$", "usd": "US$", "gbp": "£", "£": "£", "eur": "€", "€": "€", "a$": "A$", "aud": "A$"} | {
    "cad": "CA$",
    "jpy": "¥",
    "inr": "₹",
    "cny": "CN¥",
    "nz$": "NZ$",
}
_SYMBOLS = {"ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "snds": " – ", "nbsp": " ", "'": "'"} | {
    "'s": "'s",
    "=": "=",
    "!": "|",
    "·": ", ",
    "dot": ", ",
    "break": "<br>",
    "br": "<br>",
    "spaces": " ",
    "thinsp": " ",
    "yes": "Yes",
    "no": "No",
    "won": "Won",
    "nom": "Nominated",
    "n/a": "N/A",
    "pi": "π",
}
_NOT_A_FACT = re.compile(
    r"image|img|logo|caption|(^|[ _])alt($|[ _\d])|map|signature|footnote|link$|"
    r"upright|pushpin|module|[a-z](style|class)$|(background|bg|text|header|font)[ _]?colou?r|"
    r"embed|(^|[ _])(ref|flag|seal|px)($|[ _])|^(lat|long?)[ _]?([dms]|ns|ew|deg|min|sec)$|^coordinates_",
    re.IGNORECASE,
)
# These keys hold a fact ("width = 40 m", "style = Gothic") or a style, so the value decides.
_STYLING = re.compile(
    r"(colou?r|style|width)[^=]*=(#?[\da-f]{6}|#\w+|[\d.]+ ?(px|em|%)?|auto|[a-z-]+:.*)$", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def renderer(name: str) -> Render | None:
    """What renders the template of this lower-case name as HTML, from its unnamed and its named arguments."""
    if name in ("yes", "no", "won", "nom", "n/a"):
        return lambda values, _: _at(values, 0) or _SYMBOLS[name]
    if name in _SYMBOLS:
        return lambda *_: _SYMBOLS[name]
    if name in _CURRENCIES:
        return lambda values, _: _CURRENCIES[name] + _at(values, 0)
    if name in ("uss", "hms", "ss", "rms", "mv", "hmas"):
        return lambda values, _: f"{name.upper()} {_at(values, 0)}"
    if name in ("km to mi", "mi to km", "m to ft", "ft to m", "km2 to mi2", "kg to lb", "lb to kg"):
        return lambda values, named: _convert([_at(values, 0), name.split()[0]], named)
    return next((render for pattern, render in _TEMPLATES if re.fullmatch(pattern, name)), None)


def _at(values: Values, index: int) -> str:
    return values[index] if index < len(values) else ""


def _unit(code: str) -> str:
    if code[:2] in _SCALES:
        return _SCALES[code[:2]] + _unit(code[2:])
    return _UNITS.get(code) or code.replace("m2", "m²").replace("m3", "m³")


def _convert(values: Values, _: Named) -> str:
    """The quantity as given, without its conversion: "412 km", "3 to 5 m", "6 ft 2 in"."""
    text, rest = _at(values, 0), values[1:]
    while len(rest) > 2 and rest[0] in _RANGES:
        text, rest = text + _RANGES[rest[0]] + rest[1], rest[2:]
    text += " " + _unit(_at(rest, 0))
    while len(rest) > 2 and rest[1][:1].isdigit() and rest[2][:1].isalpha():
        text, rest = f"{text} {rest[1]} {_unit(rest[2])}", rest[2:]
    return text


def _date(values: Values, named: Named) -> str:
    year, month, day = (_at(values, index) or named.get(key, "") for index, key in enumerate(("year", "month", "day")))
    if not year.isdecimal():
        return year
    if re.fullmatch(r"0?[1-9]|1[0-2]", month):
        month = _MONTHS[int(month) - 1]
    return " ".join(filter(None, (day.lstrip("0"), month, year))) if month.isalpha() else year


def _as_of(values: Values, named: Named) -> str:
    lead = "" if named.get("bare") else "Since " if named.get("since") else "As of "
    return named.get("alt") or (lead.lower() if named.get("lc") else lead) + _date(values, named)


def _value(values: Values, named: Named) -> str:
    error = _at(values, 1)
    text = _at(values, 0) + (error if error.startswith("(") else f" ± {error}" if error else "")
    power = f" × 10^{named['e']}" if named.get("e") else ""
    per = f"/{named['up']}" if named.get("up") else ""
    return f"{text}{power} {named.get('u') or named.get('ul', '')}{per}".strip()


def _fraction(values: Values, _: Named) -> str:
    """The numerator is raised, which keeps it apart from a whole number written before the template."""
    *whole, numerator, denominator = ["1"] * (2 - len(values)) + values
    raised = f"<sup>{numerator}</sup>" if numerator.isdecimal() and len(numerator) < 4 and not whole else numerator
    return " ".join([*whole, f"{raised}/{denominator}"])


def _coordinates(values: Values, named: Named) -> str:
    if named.get("display") in ("title", "t"):
        return ""
    text, marks = "", "°′″"
    for value in values:
        if value in ("N", "S", "E", "W"):
            text, marks = f"{text}{value} ", "°′″"
        elif re.fullmatch(r"-?[\d.]+", value):
            text, marks = text + value + marks[:1], marks[1:]
    return text.strip() if text.endswith(" ") else ", ".join(values[:2])


def _with_units(units: tuple[str, ...], values: Values, named: Named) -> str:
    given = dict(zip(units, values, strict=False)) | named
    return " ".join(f"{given[unit]} {unit}" for unit in units if given.get(unit))


def _marriage(values: Values, _: Named) -> str:
    years = "–".join(filter(None, values[1:3]))
    return f"{_at(values, 0)} (married {years})" if years else _at(values, 0)


def _label(key: str) -> str:
    """As in "Term end 2" for term_end2, and "Area km²" for area_km2."""
    words = re.sub(r"(?<=_km)2$", "²", key).replace("_", " ")
    return re.sub(r"(?<=[a-z])(?=[\dA-Z])", " ", words[:1].upper() + words[1:])


def _infobox(_: Values, named: Named) -> str:
    rows = "".join(
        f"<tr><th>{_label(key)}</th><td>{value}\n</td></tr>"
        for key, value in named.items()
        if value
        and not _NOT_A_FACT.search(key)
        and not _STYLING.search(f"{key}={value}")
        and not re.search(r"(?i)\.(jpe?g|png|svg|gif|ogg|tiff?)$", value)
    )
    return f"<table>{rows}</table>"


def _populations(values: Values, _: Named) -> str:
    rows = "".join(f"<tr><td>{year}<td>{count}" for year, count in zip(values[::2], values[1::2], strict=False))
    return f"<table><caption>Historical population</caption><tr><th>Year<th>Population{rows}</table>"


def _census(_: Values, named: Named) -> str:
    return _populations([text for key, value in named.items() if key.isdecimal() for text in (key, value)], {})


_TEMPLATES: list[tuple[str, Render]] = [
    (r"convert|cvt", _convert),
    (r"(birth|death|start|end|film|release)[ -](date|year)( and age| and years ago)?|bda|dda|dob|dts|date", _date),
    (r"as of|asof", _as_of),
    (r"val", _value),
    (r"s?frac|fraction", _fraction),
    (r"coord", _coordinates),
    (r"height", lambda _, named: _with_units(("m", "cm", "ft", "in"), [], named)),
    (r"weight", lambda _, named: _with_units(("kg", "st", "lb"), [], named)),
    (r"duration", partial(_with_units, ("h", "m", "s"))),
    (r"marriage", _marriage),
    (r"infobox.*|.*\binfobox|(automatic )?taxobox|speciesbox|geobox", _infobox),
    (r"historical populations?", _populations),
    (r"us census population", _census),
    (r"circa|c\.|ca", lambda values, _: f"c. {_at(values, 0)}"),
    (r"e|x10\^", lambda values, _: f" × 10^{_at(values, 0)}"),
    (r"sup", lambda values, _: f"<sup>{_at(values, 0)}</sup>"),
    (r"currency", lambda values, _: " ".join(values[:2])),
    (r"oldstyledate", lambda values, _: " ".join(values[:2])),
    (r"sortname", lambda values, _: " ".join(values[:2])),
    (r"chem|chem2|gaps", lambda values, _: "".join(values)),
    (r"lang|transl|transliteration|sort|resize|colou?r|font colou?r", lambda values, _: "".join(values[-1:])),
    (
        r"formatnum|format ?price|nts|number table sorting|nowrap|nobr|no ?wrap|small(er)?|big|large|sub|em|strong|"
        r"abbr|tooltip|lang-[a-z-]+|nihongo|ill|interlanguage link|flag(country|u)?|math|mvar|var|code|smallcaps|sc|"
        r"center|nobold|noitalic|url|sic|not a typo|plain ?list|flat ?list|longitem|rail ?gauge|track gauge|linktext",
        lambda values, _: _at(values, 0),
    ),
    (
        r"ubl|unbulleted list|hlist|bulleted list|ordered list|collapsible list|ublist|vunblist",
        lambda values, _: "<br>".join(values),
    ),
    (
        r"c?quote|blockquote|quotation|bquote|columns-list",
        lambda values, named: f"<div>{named.get('text') or named.get('quote') or ''.join(values[:1])}\n</div>",
    ),
]
