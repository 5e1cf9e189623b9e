"""What a claim asks to have worked out, and the words with which it names the operands."""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import NamedTuple

from claimgraph.text.dates import without_days
from claimgraph.text.normalise import plain
from claimgraph.text.quantities import Quantity, quantities
from claimgraph.text.ratios import Ratio, ratio_in
from claimgraph.text.terms import terms

_OPERATIONS = {
    "change": r"rose|lifted|raised|ris(?:e|en|es|ing)|gr[eo]w\w*|(?:in|de)creas\w+|fell|fall\w*|drop\w*|declin\w+|"
    r"chang\w+|jump\w*|climb\w*|gain(?:s|ed)?|shr[aiu]nk|(?:doubl|tripl|trebl|quadrupl|halv)\w+|\w+fold|widened|"
    r"narrowed|reduc\w+|improv\w+|"
    r"(?<!made )(?<!makes )(?<!make )(?:up|down)(?= (?:by|from|on|\W?\d|about|nearly|almost))",
    "compare": r"(?<!other )(?<!rather )than(?! any| all| every)|same|equal\w*|differen\w+|gap|margin|beat\w*|"
    r"out(?:number|perform|scor|s)\w*d|"
    r"(?:points?|cent|(?<=%)) (?:above|below)|(?<=\d )(?:more|less|fewer)|lead(?:s|ing)?(?= .* by )|exceed\w*|ahead|"
    r"behind|times (?:as|the|more|that)|twice (?:as|the)|half as|ratio|surpass\w*|won (?:over|against)",
    "share": r"share of|account\w* for|ma[dk]es? up|represent\w*|proportion|(?:percent\w*|cent|(?<=%)) of",
    "sum": r"total\w*|together|combined|in all|both|sum|altogether|across|between them|cumulative",
    "mean": r"average\w*|mean",
    "extreme": r"(?:high|low|larg|small|bigg|great|few|long|short|tall|old|young|earli|lat|fast|slow|cheap|busi|heavi|"
    r"light|hott|cold|wett|dri|deep|rich|poor|strong|weak|new)est|most|least|best|worst|maximum|minimum|peak\w*|"
    r"than (?:any|all|every)|ranked",
    "count": r"only|all|every|none|never|majority|most of|once|twice|multiple|several|single|one|often",
    "throughout": r"every|each|all|always|consistently|steadily",
    "span": r"(?:was|at) \d\d when|after|later|before|earlier|preced\w+|old|older|younger|aged?|lasted|lived|took|"
    r"apart|within|span\w*|years|months|weeks|days|decades?|(?:twen|thir|for|fif|six|seven|eigh|nine)ties|teenager",
}
_CUES = {name: re.compile(rf"(?:\b|(?<=%))(?:{words})\b", re.IGNORECASE) for name, words in _OPERATIONS.items()}
_BOUND = re.compile(r"\b(?:(?:more|less|fewer|greater) than|at least|at most|up to)(?= [$£€]?\d)", re.IGNORECASE)
_SCORE = re.compile(r"\d+(?: ?[-:/] ?\d+)+|(?<=[-:/]) ?\d+")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_YEARS = re.compile(r"\b((?:19|20)\d\d)(?: ?[-–] ?| to | through |(?<=etween \d{4}) and )((?:19|20)\d\d)\b")
CONTEXT_WEIGHT = 0.4


class Asked(NamedTuple):
    """`words` has the weight of each term: 1 in the claim, and less in the writer's earlier sentences."""

    claim: str
    operations: frozenset[str]
    words: dict[str, float]
    figures: list[Quantity]
    ratio: Ratio | None

    def weight(self, found: frozenset[str] | set[str]) -> float:
        return sum(self.words.get(term, 0.0) for term in found)

    def hits(self, text: str) -> frozenset[str]:
        return frozenset(term for term in terms(text) if term in self.words)

    def suits(self, kind: str) -> bool:
        """Whether amounts of that kind can give the claim's figure."""
        kinds = {own.kind for own in self.figures if own.kind or not own.spelled or own.value > 12} - {"%"}
        return not kinds or kind in kinds or bool(self.ratio) or (kind == "%" and "point" in self.claim)

    def bounds_on(self, header: str) -> list[Quantity]:
        """The figures after "more than" and the like. Of several, those beside a word of the header."""
        bounds, own = [one for one in self.figures if one.bound in ("above", "below")], self.hits(header)
        after = [one for one in bounds if own.intersection(_counted(self.claim[one.end :]))]
        before = [one for one in bounds if own.intersection(terms(self.claim[: one.start])[-3:])]
        before = before if len(bounds) == len(self.figures) or len(bounds) > 1 else []
        return after or before or (bounds if len(self.figures) == 1 or (len(bounds) == 1 and not own) else [])

    @property
    def counts(self) -> list[int]:
        """Its small whole numbers that are in no date, score or name."""
        text = without_days(self.claim)
        text = re.sub(re.escape(self.ratio.words), "", text, flags=re.IGNORECASE) if self.ratio else text
        alone = quantities(_SCORE.sub("", text))
        return [int(own.value) for own in alone if not (own.kind or own.named) and own.value in range(60)]

    def rounded(self, value: Decimal, kind: str) -> str:
        """The claim's own figure, if that is the value to as many places as it gives."""
        for figure in (own for own in self.figures if own.kind == kind and not own.bound and own.value):
            digits = re.search(r"[\d,]*\d(?:\.\d+)?", self.claim[figure.start : figure.end])
            if (
                digits
                and (stated := Decimal(digits[0].replace(",", "")))
                and len(stated.as_tuple().digits) > (kind != "%")
            ):
                scaled = abs(value) * stated / Decimal(f"{abs(figure.value):.12g}")
                if abs(scaled - stated) < 1 and scaled.quantize(stated, ROUND_HALF_UP) == stated:
                    return self.claim[figure.start : figure.end].lstrip("-−") if figure.value * float(value) > 0 else ""
        return ""


def _counted(text: str) -> list[str]:
    """The first term after a figure, or both of "bales of flax"."""
    return terms(text)[: 2 if re.match(r" \w+ of ", text) else 1]


@lru_cache(maxsize=256)
def asked(claim: str, context: str = "") -> Asked:
    claim = plain(claim)
    figures, unbounded = quantities(claim), _BOUND.sub("", claim)
    operations = {name for name, cue in _CUES.items() if cue.search(unbounded)}
    if ratio := ratio_in(claim):
        figures = [own for own in figures if claim[own.start : own.end].lower() not in ratio.words]
        operations |= (
            {"share" if ratio.value < 1 else "compare"} if not ratio.is_step and "halv" not in ratio.words else set()
        )
    words = dict.fromkeys(terms(plain(context)[-300:]), CONTEXT_WEIGHT)
    words |= dict.fromkeys(terms(_ORDINAL.sub("", claim)) + terms(claim), 1.0)
    words |= {f"{own.written:g}": 1.0 for own in figures if own.spelled}
    if re.search(r"\b(?:any|all|every) other\b", claim):  # It names no column "Other".
        del words["other"]
    words |= dict.fromkeys(words.keys() & {"total"}, CONTEXT_WEIGHT)
    if "mean" in operations or "sum" in operations:
        words |= {str(year): 1.0 for own in _YEARS.finditer(claim) for year in range(int(own[1]), int(own[2]))}
    return Asked(claim, frozenset(operations), words, [own for own in figures if own.kind != "year"], ratio)
