"""Other languages' figures and dates as English writes them: "1,2 Mio. €" is "€1.2 million".

So amounts compare across languages, and a model need not convert. The words come from the CLDR, through Babel.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from babel import Locale
from babel.numbers import get_currency_name, get_decimal_symbol
from babel.units import format_unit

from claimgraph.text.language import ENGLISH
from claimgraph.text.terms import UNSPACED

_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million"}
_CURRENCIES = {"USD": "$", "EUR": "€", "GBP": "£", "INR": "₹", "CHF": "CHF ", "JPY": "¥"}
# Spellings in common use that the CLDR lacks.
_MORE_SCALES = {
    "de": {"Tsd.": 10**3, "Mill.": 10**6},
    "es": {"miles": 10**3},
    "pt": {"mil milhões": 10**9},
    "fr": {"milliers": 10**3, "Mds": 10**9},
    "ar": {"ملايين": 10**6, "مليارات": 10**9, "تريليون": 10**12, "ألفا": 10**3, "ألفًا": 10**3, "ألفاً": 10**3},
    "hi": {"हजार": 10**3, "मिलियन": 10**6, "बिलियन": 10**9, "करोड": 10**7},
    "zh": {"千": 10**3, "百万": 10**6, "千万": 10**7, "萬": 10**4, "億": 10**8},
    "ja": {"千": 10**3, "百万": 10**6, "千万": 10**7},
}
_BOUNDS = {
    "about": "etwa|rund|ungefähr|circa|ca\\.|environ|quelque|aproximadamente|alrededor de|unos|unas|cerca de|ongeveer"
    "|около|примерно|大约|(?<![纽合条节预契])约|(?<![契予条節規])約|حوالي|نحو|قرابة|लगभग|करीब|क़रीब",
    "nearly": "fast|knapp|beinahe|presque|près de|casi|quase|quasi|bijna|почти|将近|接近",
    "more than": "mehr als|plus de|más de|mais de|più di|oltre|meer dan|ruim|более|свыше|超过|逾|أكثر من",
    "less than": "weniger als|moins de|menos de|meno di|minder dan|менее|不到|不足|少于|أقل من",
}
_DIGIT = re.compile(r"[^\D0-9]|(?<=\d)[٫٬．](?=\d)|(?<=[０-９])，(?=[０-９]{3})|٪|％")
_SIGNS = {"٫": ".", "．": ".", "，": ",", "٬": ",", "٪": "%", "％": "%"}
_WITH_COMMA = r"[1-9]\d{0,2}(?:[. '’\xa0\u202f\u2009]\d{3})+(?:,\d+)?|\d+,\d+"
_WITH_POINT = r"\d{1,3}(?:(?:,\d\d)*(?:,\d{3})+)(?:\.\d+)?|\d+(?:\.\d+)?"
_ENDS = rf"(?:(?<=[{UNSPACED}])|(?![^\W\d{UNSPACED}]))"
_EASTERN_DATE = re.compile(
    r"(?:(\d{4}) ?[年년] ?)?(?<!\d)(\d\d?) ?[月월](?: ?(\d\d?) ?[日号일])?|(?<!\d)(\d{4}) ?[年년]"
)
_NUMERIC_DATE = re.compile(r"(?<![\d.,/])(\d\d?)([./])(\d\d?)\2((?:19|20)\d\d)(?!\d)")
_EASTERN_RANGE = re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d)?)([到至~～〜-]\d{1,3}(?:\.\d)?)([万亿億])")
_SWISS = re.compile(r"\d{1,3}(?:['’]\d{3})+(?=\.\d)")
# Addresses, identifiers and phone numbers.
_LITERAL = re.compile(
    r"((?:https?://|www\.)[!-~]+|(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?![\d.]*\d)(?<!000)|(?<![A-Za-z])[A-Z]+-\d[\d.,]*"
    r"|(?<![\d.,])(?<!\d )(?:\+|0)\d+(?: \d+)+)"
)
_TOUCHING = re.compile(rf"(?<=[{UNSPACED}])(?=[\d$€£₹¥])|(?<=[\d%])(?=[{UNSPACED}])")
_MONTHS = Locale(ENGLISH).months["format"]["wide"]


class _Notation(NamedTuple):
    figure: re.Pattern[str]
    date: re.Pattern[str]
    scale: re.Pattern[str]
    part: re.Pattern[str]
    scales: dict[str, int]
    signs: dict[str, str]
    months: dict[str, int]


def in_english_notation(text: str, language: str, *, has_points: bool = False) -> str:
    """If it `has_points` for decimals, that holds whatever the language."""
    if language == ENGLISH or not any(map(str.isdecimal, text)):
        return text
    own, parts = _notation(language, has_points), _LITERAL.split(text)
    parts[::2] = (_converted(part, own) for part in parts[::2])
    return re.sub(" +(?= |[。，、.,;]( |$))", "", _TOUCHING.sub(" ", "".join(parts))).strip()


def _converted(text: str, own: _Notation) -> str:
    text = _DIGIT.sub(lambda found: _SIGNS.get(found[0]) or str(unicodedata.digit(found[0])), text)
    text = _SWISS.sub(lambda found: re.sub("['’]", "", found[0]), _EASTERN_RANGE.sub(r"\1\3\2\3", text))
    text = _NUMERIC_DATE.sub(lambda found: _date(found[1], int(found[3]), found[4]) or found[0], text)
    text = _EASTERN_DATE.sub(
        lambda found: f" {found[4] or _date(found[3], int(found[2]), found[1]) or found[0]} ", text
    )
    text = own.date.sub(lambda found: _named_date(found, own), text)
    return own.figure.sub(lambda found: _figure(found, own), text)


def stated_scale(label: str, language: str) -> str:
    """The word by which a table's header or caption scales its figures, as in "(in Tausend Euro)"; or empty."""
    found = None if language == ENGLISH else _notation(language).scale.search(label)
    return found["scale"] if found else ""


def _date(day: str | None, month: int, year: str | None) -> str:
    return " ".join(filter(None, [day and str(int(day)), _MONTHS[month], year])) if month in _MONTHS else ""


def _named_date(found: re.Match[str], own: _Notation) -> str:
    month = own.months.get(found["month"].casefold(), 0)
    return ((found["day"] or found["year"]) and _date(found["day"], month, found["year"])) or found[0]


def _figure(found: re.Match[str], own: _Notation) -> str:
    digits = (
        re.sub(r"[^\d,]", "", found["comma"]).replace(",", ".") if found["comma"] else found["point"].replace(",", "")
    )
    number, scale = Decimal(digits), own.scales.get(_folded(found["scale"] or ""), 1)
    if scale > 1:
        whole, rest = _with_lesser(number, scale, found["lesser"] or "", own)
        size = next((size for size in _SCALES if whole >= size), 1)
        shown = f"{(whole / size).normalize():,f} {_SCALES.get(size, '')}".rstrip() + rest
    else:
        shown = found["point"] or f"{number:,f}"
    sign = own.signs.get(_folded(found["sign"] or ""), "")
    bound = next((f" {word} " for n, word in enumerate(_BOUNDS) if found[f"bound{n}"]), "")
    return f"{bound}{shown}%" if sign == "%" else f"{bound}{sign}{shown}{' ' * (scale > 1)}"


def _with_lesser(number: Decimal, scale: int, lesser: str, own: _Notation) -> tuple[Decimal, str]:
    """The value of "1兆2000億" or "2 करोड़ 50 लाख", and what turned out to be no part of it."""
    whole, last = number * scale, scale
    for part in own.part.finditer(lesser):
        size = own.scales.get(_folded(part["scale"] or ""), last // 10 if len(part["digits"]) == 1 else 1)
        if (size > last and not lesser[0].isspace()) or (size > last > 1 and scale == 1000):  # "2 mil 500 millones"
            whole = (whole + int(part["digits"])) * size
        elif int(part["digits"]) * size < last:
            whole += int(part["digits"]) * size
        else:
            return whole, lesser[part.start() :]
        last = size
    return whole, ""


def _folded(word: str) -> str:
    """Turkish has two letters i."""
    return word.replace("İ", "i").replace("ı", "i").casefold()


@cache
def _notation(language: str, has_points: bool = False) -> _Notation:
    locale = Locale(language)
    scales = {word.casefold(): size for word, size in (dict(_scales(locale)) | _MORE_SCALES.get(language, {})).items()}
    scales = {word: size for word, size in scales.items() if word.rstrip(".") != "εκ"}  # It means centimetres too.
    signs = {name.casefold(): sign for name, sign in _signs(locale)}
    names = (locale.months[use][width] for use in ("format", "stand-alone") for width in ("abbreviated", "wide"))
    months = {name.casefold(): n for own in names for n, name in own.items() if name.endswith(".") or len(name) > 3}
    months |= {name.casefold(): n for n, name in locale.months["format"]["wide"].items()}
    comma = _WITH_COMMA if get_decimal_symbol(locale) == "," and not has_points else "(?!)"
    word = rf"(?:{_any_of(scales)})(?!ธ)(?:{_ENDS}|(?=[€$£])|(?<=[만억조천]))"
    scale = rf"(?P<scale>{word})"
    bound = "|".join(f"(?P<bound{n}>{own})" for n, own in enumerate(_BOUNDS.values()))
    return _Notation(
        figure=re.compile(
            rf"(?:(?<![^\W{UNSPACED}])(?:{bound}) ?)?"
            rf"(?<![\d.,제第])(?:(?P<comma>{comma})|(?P<point>{_WITH_POINT}))(?![.,]?\d)"
            rf"(?:\s?{scale}(?P<lesser>(?: ?\d{{1,4}} ?{word}){{0,3}}(?:(?<=[{UNSPACED}])\d{{1,4}}(?![\d.,]\d))?))?"
            rf"(?:\s?(?:de |d['’]|di )?(?P<sign>{_any_of(signs)}){_ENDS})?",
            re.IGNORECASE,
        ),
        date=re.compile(
            rf"(?:(?<![\d.,])(?P<day>\d\d?)(?:\.|er|º)?\s(?:de )?|(?<!\w))(?P<month>{_any_of(months)})(?!\w)"
            r"(?:,?\s(?:del? )?(?P<year>[12]\d{3})(?![\d]|[.,]\d))?",
            re.IGNORECASE,
        ),
        scale=re.compile(rf"(?:[(（：]|\b(?:in|en|em|в) )[^()\d]{{0,20}}?(?<![^\W{UNSPACED}])ب?{scale}", re.IGNORECASE),
        part=re.compile(rf" ?(?P<digits>\d+) ?{scale}?", re.IGNORECASE),
        scales=scales,
        signs=signs,
        months=months,
    )


def _scales(locale: Locale) -> Iterator[tuple[str, int]]:
    """A single letter, such as "M", could as well be a unit."""
    for forms in (own for width in ("long", "short") for own in locale.compact_decimal_formats[width].values()):
        for size, form in forms.items():
            word = " ".join(form.pattern.partition(";")[0].replace("'", "").strip("0").split())
            if "0" in form.pattern and (len(word) > 1 or re.match(f"[{UNSPACED}만억조천]", word)):
                for spelling in (word, word.rstrip(".")):
                    yield spelling, int(size) // 10 ** (form.pattern.partition(";")[0].count("0") - 1)


def _signs(locale: Locale) -> Iterator[tuple[str, str]]:
    yield from {"%": "%", "€": "€", "$": "$", "£": "£", **_CURRENCIES}.items()
    for count in (1, 2, 5):
        if word := re.sub(r"\d", "", format_unit(count, "concentr-percent", locale=locale)).strip():
            yield word, "%"
        for code, sign in _CURRENCIES.items():
            first, *others = re.split("[ -]", name := get_currency_name(code, count, locale))
            yield name, sign
            if others and code in ("USD", "EUR"):  # "Dollar" of "US-Dollar"
                yield others[-1] if len(first) < 5 else first, sign


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
