"""Facts about two amounts: a change, a difference, a ratio or a share."""

import re
from collections.abc import Iterator, Sequence, Set
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from claimgraph.core.records import Fact, Key
from claimgraph.evidence.working.amounts import YEAR, Amount, are_alike, digits, fact, naming, operand, result
from claimgraph.evidence.working.asking import Asked
from claimgraph.text.cells import PERCENT, PLAIN
from claimgraph.text.quantities import quantities
from claimgraph.text.terms import terms

_EARLIER = re.compile(r"^from |\b(?:previous|earlier|before(?! \w+ing)|ago|last year|originally)\b")
_BASE_YEAR = re.compile(r"\b(?:since|from|than(?: in)?|compared (?:with|to)|on) (\d{4})\b", re.IGNORECASE)
_YEARS_LONG = re.compile(r"\b(?:years|decades?|century)\b", re.IGNORECASE)
_LOWER = re.compile(
    r"\b(?:less|fewer|lower|smaller|shorter|cheaper|below)\b(?! than \W?\d)"
    r"|\b(?:fell|fall|drop|declin|decreas|shr[aiu]nk|down\b)"
)
_JOINT = re.compile(r"\b(?:combined|together|both)\b", re.IGNORECASE)
_LOSS = re.compile(r"\b(?:loss(?:es)?|deficit)\b", re.IGNORECASE)
_SCALES = {"thousand", "million", "billion"}
_POINTS = PERCENT._replace(form="{} percentage points")


class _Pair(NamedTuple):
    """Two amounts, what the claim asks of them, and how well it names them."""

    kind: str
    amounts: tuple[Amount, Amount]
    fit: float

    @property
    def hits(self) -> Set[str]:
        return self.amounts[0].hits | self.amounts[1].hits

    @property
    def rows(self) -> set[Key]:
        return {own.source.key for own in self.amounts}


def pair_facts(asked: Asked, amounts: Sequence[Amount]) -> Iterator[Fact]:
    """Of the pair that the claim names best. It may set two changes side by side."""
    related = ((_relation(asked, *two), two) for two in combinations(amounts, 2))
    pairs = sorted((_Pair(kind, two, _fit(asked, kind, *two)) for kind, two in related if kind), key=lambda p: -p.fit)
    if not pairs or any(_has_twin(own, amounts) for own in pairs[0].amounts):
        return
    best, *others = pairs
    if changes := _rival_changes(asked, pairs):
        in_percent = asked if asked.figures or asked.ratio else asked._replace(figures=quantities("0%"))
        yield from _two_changes(in_percent, *(own.amounts for own in changes))
        return
    if best.kind == "share" and others and (others[0].kind, others[0].fit) == (best.kind, best.fit):
        return  # Of its row's total, or of its column's?
    for pair in [best, *_in_other_columns(asked, best, others)[:2]]:
        small, large = sorted(pair.amounts, key=lambda own: own.figure.value)
        if best.kind == "change":
            yield _change(asked, *pair.amounts)
        elif best.kind == "compare":
            yield _comparison(asked, large, small)
        elif small.figure.value >= 0 < large.figure.value:
            yield _share(asked, small, large)


def _rival_changes(asked: Asked, pairs: Sequence[_Pair]) -> list[_Pair]:
    """Two changes, if the claim has words for each that do not fit the other."""
    kind, changes = pairs[0].kind, [pair for pair in pairs if pair.kind == "change"]
    if not changes or kind == "share" or (kind != "change" and "compare" not in asked.operations):
        return []
    used = changes[0].hits
    named = (own for own in changes if asked.weight((own.amounts[0].hits & own.amounts[1].hits) - used) >= 1)
    return [changes[0], second] if (second := next(named, None)) and used - second.hits else []


def _in_other_columns(asked: Asked, best: _Pair, others: Sequence[_Pair]) -> list[_Pair]:
    """Where the claim names two rows and no column, the model must tell which is meant."""
    one, two = best.amounts
    if one.place != two.place or asked.hits(one.column):
        return []
    alike = (own for own in others if (own.kind, own.hits, own.rows) == (best.kind, best.hits, best.rows))
    return [own for own in alike if own.amounts[0].place == own.amounts[1].place >= 0]


def _has_twin(amount: Amount, amounts: Sequence[Amount]) -> bool:
    """Whether the same words name another row of its table, with another figure."""
    row = amount.source.sentence.row
    return any(
        (other := own.source.sentence.row) and row and other.table == row.table and own.figure != amount.figure
        for own in amounts
        if (own.row, own.place, own.hits, own.year) == (amount.row, amount.place, amount.hits, amount.year)
    )


def _two_changes(asked: Asked, *pairs: Sequence[Amount]) -> Iterator[Fact]:
    one, two = (_change(asked, *pair) for pair in pairs)
    ends = [_in_time(*pair) or pair for pair in pairs]
    if all(0 < old.figure.value < new.figure.value for old, new in ends):
        slow, fast = sorted(ends, key=lambda own: own[1].figure.value / own[0].figure.value)
        two = two._replace(text=f"{two.text} {_shared(*fast)} rose faster than {_shared(*slow)}.")
    yield from (one, two)


def _fit(asked: Asked, kind: str, one: Amount, two: Amount) -> float:
    """A plain comparison is the last resort, and figures that one sentence sets side by side belong together.

    Of changes that are named alike, the latest is meant.
    """
    is_together = not one.is_cell and one.source is two.source
    latest = max(one.year or 0, two.year or 0) if kind == "change" else 0
    return naming(asked, (one, two)) + 0.1 * (kind != "compare") + 0.5 * is_together + latest / 1e6


def _are_named(one: Amount, two: Amount) -> bool:
    """Whether the claim has a word for each that does not fit the other."""
    return bool(one.hits - two.hits and two.hits - one.hits)


def _is_comparable(one: Amount, two: Amount) -> bool:
    """A price is not set against a turnover."""
    small, large = sorted(abs(number) for number in (one.number_as(two), two.figure.stated))
    return small < large < 200 * small


def _in_time(one: Amount, two: Amount) -> tuple[Amount, Amount] | None:
    """The earlier and the later, by their years, or else by such words as "up from"."""
    if one.year and two.year and one.year != two.year:
        return (one, two) if one.year < two.year else (two, one)
    earlier = [own for own in (one, two) if _EARLIER.search(own.row)]
    return None if len(earlier) != 1 else (one, two) if earlier[0] is one else (two, one)


def _are_meant(asked: Asked, old: int, new: int) -> bool:
    """Where the claim gives one year or none: "since 2022" starts there, and "in 2023" ends there."""
    given = set(map(int, YEAR.findall(asked.claim)))
    if base := _BASE_YEAR.search(asked.claim):
        return given == {old} == {int(base[1])}
    return new - old == 1 and given <= {new} and not _YEARS_LONG.search(asked.claim)


def _in_prose(asked: Asked, one: Amount, two: Amount) -> str:
    """Each is named by its clause, or both by the sentence that sets them side by side."""
    said = {term for own in (one, two) for term in asked.hits(own.source.sentence.text) if not term[0].isdigit()}
    in_clauses = {term for term in one.hits | two.hits if not term[0].isdigit()} - _SCALES
    wanted = {term for term, weight in asked.words.items() if weight == 1 and not term[0].isdigit()}
    if not said - _SCALES or (not in_clauses and 3 * len(said & wanted) < len(wanted)):
        return ""
    is_together = one.source.key == two.source.key
    are_named = _are_named(one, two)
    count_alike = one.column == two.column or not one.column or not two.column or "share" in asked.operations
    if not is_together and not (are_named and count_alike):
        return ""
    if "share" in asked.operations and not (are_named or any(own.row.startswith("of ") for own in (one, two))):
        return ""
    if _in_time(one, two) and asked.operations & {"change", "compare"}:
        return "change"
    kinds = ("share",) if "change" in asked.operations else ("share", "compare")
    return next((kind for kind in kinds if kind in asked.operations), "")


def _relation(asked: Asked, one: Amount, two: Amount) -> str:
    """What the claim asks of the two; nothing unless it names each, or one is the other's total or its year before."""
    rows = one.source.sentence.row, two.source.sentence.row
    if not are_alike([one, two]):
        return ""
    if not rows[0] or not rows[1]:
        return _in_prose(asked, one, two) if _is_comparable(one, two) else ""
    in_line = rows[0].table == rows[1].table and (one.source.key == two.source.key or one.place == two.place)
    if not (in_line or one.measure == two.measure) or (
        one.figure.size != two.figure.size and not one.figure.kind.isalpha()
    ):
        return ""
    are_named = _are_named(one, two)
    if one.year and two.year and one.year != two.year and one.measure == two.measure:
        is_asked = "change" in asked.operations or (
            "compare" in asked.operations and (are_named or _EARLIER.search(asked.claim))
        )
        if is_asked and (are_named or _are_meant(asked, *sorted((one.year, two.year)))) and (one.hits | two.hits):
            return "change"
    has_total = one.is_total or two.is_total
    if "share" in asked.operations and one.year == two.year and (are_named or (has_total and one.hits != two.hits)):
        return "share"
    is_move = "change" in asked.operations and one.year == two.year and asked.figures and not _JOINT.search(asked.claim)
    return "compare" if are_named and ("compare" in asked.operations or is_move) else ""


def _change(asked: Asked, one: Amount, two: Amount) -> Fact:
    old, new = _in_time(one, two) or (one, two)
    what = _shared(old, new) or "The figure"
    if max(old.figure.stated, new.figure.stated) < 0 and (loss := _LOSS.search(asked.claim)):
        what = f"The {loss[0].lower()} under {what}"
        old, new = (own._replace(figure=own.figure._replace(shown=own.figure.shown[1:])) for own in (old, new))
    before, after = old.number_as(new), new.figure.stated
    sizes, workings = _gaps(asked, new, after, before)
    verb = "rose" if after > before else "fell" if after < before else "did not change"
    ends = [own.figure.shown + f" in {own.year}" * bool(old.year and new.year) for own in (old, new)]
    text = f"{what} {verb}{sizes}, from {ends[0]} to {ends[1]}."
    if asked.ratio and before > 0:
        text += asked.ratio.remark(abs(after / before - 1) if asked.ratio.is_step else after / before)
    return fact(text, "; ".join(workings), (new, old))


def _comparison(asked: Asked, large: Amount, small: Amount) -> Fact:
    first, second = large.figure.stated, small.number_as(large)
    is_step = bool(asked.ratio and asked.ratio.is_step)
    is_relative = is_step or (large.figure.kind != "%" and any(own.kind == "%" for own in asked.figures))
    is_downward = is_relative and bool(_LOWER.search(asked.claim))  # 80 is 20% below 100, which is 25% above it.
    base, other = (first, second) if is_downward else (second, first)
    sizes, workings = _gaps(asked, large, other, base)
    names = _names(large, small)
    text = (
        f"{names[0]} is {'higher than' if first > second else 'the same as'} {names[1]}{'' if is_downward else sizes}."
    )
    if first > second:
        text += f" {_names(large, small, shown=False)[1]} is lower{sizes if is_downward else ''}."
    if asked.ratio and second > 0:
        ratio = first / second if asked.ratio.value >= 1 else second / first
        text += asked.ratio.remark(abs(other / base - 1) if is_step else ratio)
    return fact(_under(large, small, text), "; ".join(workings), (large, small))


def _share(asked: Asked, part: Amount, whole: Amount) -> Fact:
    one, two = part.number_as(whole), whole.figure.stated
    share = one / two
    text = "{} is {share} of {}.".format(*_names(part, whole), share=result(asked, 100 * share, PERCENT))
    text += asked.ratio.remark(share) if asked.ratio else ""
    working = f"{operand(one)} / {operand(two)} = {digits(100 * share)}%"
    return fact(_under(part, whole, text), working, (part, whole))


def _gaps(asked: Asked, like: Amount, one: Decimal, two: Decimal) -> tuple[str, list[str]]:
    """By how much they differ, only in the ways that the claim has a figure for, and the working of each."""
    kinds, gap, is_rate = {own.kind for own in asked.figures}, one - two, like.figure.kind == "%"
    sizes, workings, minus = [], [], f"{operand(one)} − {operand(two)}"
    is_in_points = is_rate and ("point" in asked.claim or "%" in kinds)
    if gap and (is_in_points or (kinds - {"%"} and not asked.ratio)):
        sizes.append(result(asked, abs(gap), _POINTS if is_rate else like.figure))
        workings.append(f"{minus} = {digits(gap, 10)}")
    has_base = two != 0 and one * two >= 0  # From a loss to a profit is no percentage.
    is_relative = ("%" in kinds and "point" not in asked.claim) or (asked.ratio and asked.ratio.is_step)
    if gap and has_base and is_relative:
        sizes.append(result(asked, abs(100 * gap / two), PERCENT))
        workings.append(f"({minus}) / {operand(abs(two))} = {digits(100 * gap / abs(two))}%")
    words = " by " + ", or ".join(sizes) if sizes else ""
    if has_base and ((asked.ratio and not asked.ratio.is_step) or "ratio" in terms(asked.claim)):
        words += f", a ratio of {result(asked, one / two, PLAIN)}"
        workings.append(f"{operand(one)} / {operand(two)} = {digits(one / two)}")
    return words, workings or [f"{operand(one)} {'>' if gap > 0 else '<' if gap else '='} {operand(two)}"]


def _shared(one: Amount, two: Amount) -> str:
    if not one.is_cell:
        return f"The number of {one.column}" if one.column else ""
    rows, columns = (name if one.measure.intersection(terms(name)) else "" for name in (one.row, one.column))
    rows, columns = (YEAR.sub("", name).strip(" ,") for name in (rows, columns))
    return " ".join(filter(None, [rows, columns]))


def _names(one: Amount, two: Amount, *, shown: bool = True) -> list[str]:
    if not one.is_cell:
        return [one.quoted, two.quoted]
    names = [own.row if one.column == two.column else own.column for own in (one, two)]
    return [f"{name} ({own.figure.shown})" if shown else name for name, own in zip(names, (one, two), strict=True)]


def _under(one: Amount, two: Amount, text: str) -> str:
    common = one.column if one.column == two.column else one.row
    return f"{common}: {text}" if common and one.is_cell else text
