"""Facts about two amounts: a change, a difference, a ratio or a share."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations

from claimgraph.core.records import Fact
from claimgraph.evidence.working.amounts import YEAR, Amount, are_alike, digits, fact, naming, operand, result
from claimgraph.evidence.working.asking import Asked
from claimgraph.evidence.working.tables import TOTAL
from claimgraph.text.cells import PERCENT, PLAIN
from claimgraph.text.terms import terms

_EARLIER = re.compile(r"^from |\b(?:previous|earlier|before|ago|last year|originally)\b")
_POINTS = PERCENT._replace(form="{} percentage points")


def pair_facts(asked: Asked, amounts: Sequence[Amount]) -> Iterator[Fact]:
    """Of the pair that the claim names best. It may set two changes side by side."""
    pairs = [(kind, one, two) for one, two in combinations(amounts, 2) if (kind := _relation(asked, one, two))]
    pairs.sort(key=lambda pair: -_fit(asked, *pair))
    if not pairs:
        return
    kind, one, two = pairs[0]
    changes = [pair for pair in pairs if pair[0] == "change"]
    if changes and kind != "share" and ("compare" in asked.operations or kind == "change"):
        first = changes[0]
        used = first[1].hits | first[2].hits
        second = next((own for own in changes if asked.weight((own[1].hits & own[2].hits) - used) >= 1), None)
        if second and (used - second[1].hits - second[2].hits):
            yield from (_change(asked, *sorted(own[1:], key=_time)) for own in (first, second))
            return
    rows, hits = {one.source.key, two.source.key}, one.hits | two.hits
    others = [own for own in pairs[1:] if own[0] == kind and own[1].hits | own[2].hits == hits]
    others = [
        own for own in others if {own[1].source.key, own[2].source.key} == rows and own[1].place == own[2].place >= 0
    ]
    is_unnamed = one.place == two.place and not asked.hits(one.column)
    for _, *pair in [pairs[0], *(others[:2] if is_unnamed else ())]:  # The model tells which column is meant.
        small, large = sorted(pair, key=lambda own: own.figure.value)
        if kind == "change":
            yield _change(asked, *sorted(pair, key=_time))
        else:
            yield _share(asked, small, large) if kind == "share" else _comparison(asked, large, small)


def _fit(asked: Asked, kind: str, one: Amount, two: Amount) -> float:
    """A plain comparison is the last resort, and figures that one sentence sets side by side belong together."""
    return naming(asked, (one, two)) + 0.1 * (kind != "compare") + 0.5 * (not one.is_cell and one.source is two.source)


def _is_comparable(one: Amount, two: Amount) -> bool:
    """A price is not set against a turnover."""
    small, large = sorted(abs(number) for number in (one.number_as(two), two.figure.stated))
    return small < large < 200 * small


def _time(amount: Amount) -> tuple[bool, int]:
    return amount.is_cell or not _EARLIER.search(amount.row), amount.year or 0


def _in_prose(asked: Asked, one: Amount, two: Amount) -> str:
    """Each is named by its clause, or both by the sentence that sets them side by side."""
    is_together = one.source.key == two.source.key and asked.weight(asked.hits(one.source.sentence.text)) >= 1
    are_named = bool(one.hits - two.hits and two.hits - one.hits)
    count_alike = one.column == two.column or not one.column or not two.column or "share" in asked.operations
    if not is_together and not (are_named and count_alike):
        return ""
    if "share" in asked.operations and not (are_named or any(own.row.startswith("of ") for own in (one, two))):
        return ""
    is_in_time = _time(one)[0] != _time(two)[0] or bool(one.year and two.year and one.year != two.year)
    if is_in_time and asked.operations & {"change", "compare"}:
        return "change"
    return next((kind for kind in ("share", "compare") if kind in asked.operations), "")


def _relation(asked: Asked, one: Amount, two: Amount) -> str:
    """What the claim asks of the two; nothing unless it names each, or one is the other's total or its year before."""
    rows, names = (one.source.sentence.row, two.source.sentence.row), [one.measure, two.measure]
    if not are_alike([one, two]):
        return ""
    if not rows[0] or not rows[1]:
        return _in_prose(asked, one, two) if _is_comparable(one, two) else ""
    in_line = rows[0].table == rows[1].table and (one.source.key == two.source.key or one.place == two.place)
    if not (in_line or names[0] == names[1]) or (one.figure.size != two.figure.size and not one.figure.kind.isalpha()):
        return ""
    are_named = bool(one.hits - two.hits and two.hits - one.hits)
    if one.year and two.year and one.year != two.year and names[0] == names[1]:
        is_last = (
            abs(one.year - two.year) == 1 and len(set(YEAR.findall(asked.claim)) - {str(max(one.year, two.year))}) == 0
        )
        is_asked = "change" in asked.operations or (
            "compare" in asked.operations and (are_named or _EARLIER.search(asked.claim))
        )
        if is_asked and (are_named or is_last) and (one.hits | two.hits):
            return "change"
    has_total = any(TOTAL.match(name) for own in (one, two) for name in (own.row, own.column))
    if "share" in asked.operations and one.year == two.year and (are_named or (has_total and one.hits != two.hits)):
        return "share"
    is_asked = "compare" in asked.operations or (
        "change" in asked.operations and one.year == two.year and bool(asked.figures)
    )
    return "compare" if are_named and is_asked else ""


def _change(asked: Asked, old: Amount, new: Amount) -> Fact:
    before, after = old.number_as(new), new.figure.stated
    sizes, workings = _gaps(asked, new, after, before)
    verb = "rose" if after > before else "fell" if after < before else "did not change"
    what = _shared(old, new) or "The figure"
    ends = [own.figure.shown + f" in {own.year}" * bool(old.year and new.year) for own in (old, new)]
    text = f"{what} {verb}{sizes}, from {ends[0]} to {ends[1]}."
    if asked.ratio and before > 0:
        text += asked.ratio.remark(abs(after / before - 1) if asked.ratio.is_step else after / before)
    return fact(text, "; ".join(workings), (new, old))


def _comparison(asked: Asked, large: Amount, small: Amount) -> Fact:
    first, second = large.figure.stated, small.number_as(large)
    sizes, workings = _gaps(asked, large, first, second)
    names = _names(large, small)
    text = f"{names[0]} is {'higher than' if first > second else 'the same as'} {names[1]}{sizes}."
    if first > second:
        text += f" {_names(large, small, shown=False)[1]} is lower."
    if asked.ratio and second > 0:
        text += asked.ratio.remark(first / second if asked.ratio.value >= 1 else second / first)
    return fact(_under(large, small, text), "; ".join(workings), (large, small))


def _share(asked: Asked, part: Amount, whole: Amount) -> Fact:
    one, two = part.number_as(whole), whole.figure.stated
    share = one / two if two else Decimal(0)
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
    if gap and two and (("%" in kinds and "point" not in asked.claim) or (asked.ratio and asked.ratio.is_step)):
        sizes.append(result(asked, abs(100 * gap / two), PERCENT))
        workings.append(f"({minus}) / {operand(abs(two))} = {digits(100 * gap / abs(two))}%")
    words = " by " + ", or ".join(sizes) if sizes else ""
    if two and ((asked.ratio and not asked.ratio.is_step) or "ratio" in terms(asked.claim)):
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
