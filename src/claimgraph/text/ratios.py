"""Words for a ratio: "almost doubled", "a quarter", "nine-tenths", "four times", "by half"."""

import re
from decimal import Decimal
from typing import NamedTuple

_COUNTS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_VERBS = {"doubl": 2, "twice": 2, "tripl": 3, "trebl": 3, "quadr": 4, "halve": 0.5}
_COUNT = rf"(?:{'|'.join(_COUNTS)}|\d+(?:\.\d+)?)"
_MORE = r"(?:more|less|fewer|higher|lower|larger|smaller|bigger|longer|shorter|cheaper)\b"
_STEP = re.compile(rf" {_MORE}", re.IGNORECASE)
_MOVED = re.compile(r"\b(?:up|down|rose|fell|grew|dropped) $", re.IGNORECASE)
_RATIO = re.compile(
    r"\b(?P<step>by )?(?:(?P<nearly>almost|nearly|just under) "
    r"|(?P<above>(?:a (?:bit|little) |just )?(?:more than|over)|at least) "
    r"|(?P<below>less than|under) |(?P<about>about|roughly|around|approximately) )?"
    r"(?:(?P<verb>(?:doubl|tripl|trebl|quadrupl|halv)(?:ed|es?|ing)\b(?<!doubles)|twice(?= as| the))"
    rf"|(?P<times>{_COUNT})(?:[- ]?fold| times(?= as| the| more| that| higher| larger))"
    rf"|(?:(?P<parts>an?|{_COUNT})[- ]|(?<!first[- ])(?<!second[- ])(?<!the )(?=half\b(?!-)))"
    rf"(?P<part>{'|'.join(_PARTS)})s?\b"
    r"(?=[.,]|$| (?:of(?! an? | \d{4})|the|its|their|all|as(?! much again)|"
    rf"from|between|in|on|since|over|{_MORE})\b))",
    re.IGNORECASE,
)
_LOOSE, _PLAIN = Decimal("0.1"), Decimal("0.05")


class Ratio(NamedTuple):
    """It `is_step` if it is the size of a change, as in "grew by half"."""

    words: str
    value: Decimal
    bound: str
    is_step: bool

    def allows(self, actual: Decimal) -> bool:
        gap = actual / self.value - 1
        if not gap and self.words.removeprefix("by ").startswith("at least"):
            return True
        if self.bound in ("above", "below"):
            return gap > 0 if (self.bound == "above") != self.words.endswith("halved") else gap < 0
        return -_LOOSE <= gap <= 0 if self.bound == "nearly" else abs(gap) <= (_LOOSE if self.bound else _PLAIN)

    def remark(self, actual: Decimal) -> str:
        return f" That is {'' if self.allows(actual) else 'not '}{self.words}."


def ratio_in(text: str) -> Ratio | None:
    if not (match := _RATIO.search(text)):
        return None
    if match["verb"]:
        value = Decimal(_VERBS.get(match["verb"][:5].lower(), 0.5))
    else:
        value = _number(match["times"] or match["parts"] or "a") / _PARTS.get((match["part"] or "").lower(), 1)
    bound = next((name for name in ("nearly", "above", "below", "about") if match[name]), "")
    is_step = match["step"] or _STEP.match(text, match.end()) or _MOVED.search(text[: match.start()])
    return Ratio(match[0].lower(), value, bound, bool(is_step and match["part"])) if value else None


def _number(word: str) -> Decimal:
    word = word.lower()
    return Decimal(word if word[0].isdigit() else _COUNTS.index(word) + 1 if word in _COUNTS else 1)
