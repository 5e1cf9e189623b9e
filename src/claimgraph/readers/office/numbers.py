"""A number as a format code shows it (ECMA-376, part 1, 18.8.31)."""

import math
import operator
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partial
from typing import NamedTuple

from claimgraph.readers.office.dates import date_parts, show_date

# The built-in currency formats take their sign from the reader's machine, so they have none here.
BUILT_IN = {
    **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?", 13: "# ??/??"},
    **{15: "d mmm y", 16: "d mmm", 17: "mmm y", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss"},
    **{22: "y-m-d h:mm", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0"},
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    **dict.fromkeys((14, *range(27, 32), 34, 35, 36, *range(50, 59)), "y-m-d"),
}

_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=) *(-?\d*\.?\d+)\]")
_COLOUR = re.compile(r"\[(red|blue|green|cyan|magenta|yellow|color ?\d+)\]", re.IGNORECASE)
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_FRACTION = re.compile(r"(?:([0#?,]+)[^0#?]+)?[0#?]+/(?:([1-9]\d*)|([0#?]+))")
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_DIGITS = ("0", "#", "?")


class _Section(NamedTuple):
    """A part of a code. It `takes` some numbers, and shows their size."""

    takes: Callable[[float], bool]
    show: Callable[[float], str]
    is_coloured: bool
    is_date: bool


@lru_cache(maxsize=16_384)
def show_number(value: float, code: str = "General", from_1904: bool = False) -> str:
    """Raises ValueError or OverflowError where the sheet shows an error."""
    sections = _sections(code, from_1904)
    section = next((own for own in sections if own.takes(value)), None) or _sections("", False)[0]
    if not math.isfinite(value) or (value < 0 and section.is_date):
        raise ValueError(value)
    text = section.show(abs(value))
    if value >= 0 or not re.search("[1-9]", text):
        return text
    has_own_sign = len(sections) > 1 and not any(map(section.takes, (0, 1e-300, 1e300)))
    is_only_coloured = section.is_coloured and section is not sections[0] and text == sections[0].show(-value)
    return text if has_own_sign and not is_only_coloured else "-" + text


def show_text(text: str, code: str) -> str:
    sections = _split(code)
    if len(sections) < 4 and "@" not in sections[-1]:
        return text
    return "".join(text if token == "@" else _literal(token) for token in sections[-1])


@lru_cache(maxsize=4096)
def _split(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:255] or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


@lru_cache(maxsize=4096)
def _sections(code: str, from_1904: bool) -> list[_Section]:
    sections = [tokens for tokens in _split(code)[:3] if "@" not in tokens]
    conditions = [next(filter(None, map(_CONDITION.match, tokens)), None) for tokens in sections]
    usual = {2: [">="] if any(conditions) else [">=", "<"], 3: [">", "<"]}.get(len(sections), [])
    found = []
    for number, (tokens, condition) in enumerate(zip(sections, conditions, strict=True)):
        sign, bound = condition.groups() if condition else (usual[number], 0) if usual[number:] else ("<>", "nan")
        parts = date_parts(tokens)
        show = partial(show_date, tokens, [*map(_literal, tokens)], parts, from_1904) if parts else _shower(tokens)
        is_date = any(part[0] in "ymd" for part in parts.values())
        found.append(_Section(partial(_meets, sign, float(bound)), show, any(map(_COLOUR.match, tokens)), is_date))
    return found


def _meets(sign: str, bound: float, value: float) -> bool:
    return bool(_TESTS[sign](value, bound))


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if token[0] == '"':
        return token.strip('"')
    return token if len(token) < 2 else {"\\": token[1], "_": " ", "*": ""}.get(token[0], token)


def _shower(tokens: list[str]) -> Callable[[float], str]:
    mask = "".join(token if len(token) == 1 else "E" if token.upper() in ("E+", "E-") else "'" for token in tokens)
    texts = [_literal(token) for token in tokens]
    if "general" in (names := [token.lower() for token in tokens]):
        at = names.index("general")
        return (lambda value: "".join([*texts[:at], _general(value), *texts[at + 1 :]])) if texts[1:] else _general
    if not (span := _FRACTION.search(mask) or re.search(r"\.?[0#?](.*[0#?])?\.?,*", mask)):
        return lambda value: "".join(texts)
    before, after = "".join(texts[: span.start()]), "".join(texts[span.end() :])
    power = 2 * mask.count("%") - 3 * sum(map(len, re.findall(r"(?<=[0#?.]),+(?![0#?,])", span[0])))
    parts = [mask[at] if mask[at] in "0#?.E" else "'" + texts[at] for at in range(*span.span()) if mask[at] != ","]
    if span.re is _FRACTION:
        show = partial(_fraction, bool(span[1]), int(span[2] or 0), len(span[3] or ""))
    elif "E" in parts:
        show = partial(_scientific, parts[: parts.index("E")], parts[parts.index("E") + 1 :])
    else:
        show = partial(_decimal, parts, bool(re.search(r"[0#?],+[0#?]", span[0].partition(".")[0])))
    return lambda value: before + show(Decimal(f"{value:.15g}").scaleb(power)) + after


def _general(value: float) -> str:
    """Ten digits, as in a wide column, but never without the cents."""
    text = f"{value:.10g}" if value < 1e8 else f"{round(value, 2):.15g}"
    return f"{Decimal(text):f}" if 1e-9 <= value < 1e-4 else text.upper()


def _decimal(parts: list[str], has_groups: bool, value: Decimal) -> str:
    """`parts` are places for digits, the point, and literals, which start with an apostrophe."""
    point = parts.index(".") if "." in parts else len(parts)
    left, right = parts[:point], parts[point + 1 :]
    places = [part for part in right if part in _DIGITS]
    whole, _, decimals = f"{value.quantize(Decimal(1).scaleb(-len(places)), context=_EXACT):f}".partition(".")
    digits = iter(decimals.rstrip("0").ljust(len("".join(places).rstrip("#?")), "0"))
    decimals = "".join(next(digits, "") if part in _DIGITS else part[1:] for part in right)
    whole = whole.lstrip("0").zfill(len("".join(part for part in left if part in _DIGITS).lstrip("#?")))
    if has_groups and whole:
        whole = f"{int(whole):,}"
    elif any(part not in _DIGITS for part in left):
        rest, filled = list(whole), []
        for part in reversed(left):
            filled.append(part[1:] if part not in _DIGITS else rest.pop() if rest else "")
        whole = "".join(rest + filled[::-1])
    return f"{whole or 0}.{decimals}" if decimals else whole


def _scientific(mantissa: list[str], exponent: list[str], value: Decimal) -> str:
    step = max(1, mantissa.index(".") if "." in mantissa else len(mantissa))
    power = value.adjusted() // step * step if value else 0
    if len(_decimal(mantissa, False, value.scaleb(-power)).partition(".")[0]) > step:
        power += step
    return f"{_decimal(mantissa, False, value.scaleb(-power))}E{power:+0{len(exponent) + 1}}"


def _fraction(is_mixed: bool, denominator: int, digits: int, value: Decimal) -> str:
    if denominator:
        numerator = int(value * denominator + Decimal("0.5"))
    else:
        numerator, denominator = Fraction(value).limit_denominator(10**digits - 1).as_integer_ratio()
    whole, numerator = divmod(numerator, denominator) if is_mixed else (0, numerator)
    return f"{whole or ''} {numerator}/{denominator}".strip() if numerator else str(whole)
