"""The sentence with the source's figure, date or name in place of the writer's. A person decides whether to take it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claimgraph.core.records import Difference
from claimgraph.core.results import CheckedClaim
from claimgraph.readers.tables.captions import unit_in
from claimgraph.text.quantities import quantities
from claimgraph.text.spans import moved, units
from claimgraph.text.terms import STOP_WORDS

_NUMBER = re.compile(r"\d(?:[\d,.]*\d)?")
_RESULT = re.compile(rf"= −?({_NUMBER.pattern})(%?)(?:;|$)")


class Correction(NamedTuple):
    """`text` is the whole sentence with `new` for `old`."""

    old: str
    new: str
    text: str


def corrections(claim: CheckedClaim) -> list[Correction]:
    if claim.outcome != "refuted":
        return []
    found = _worked_out(claim) if claim.working else (one for own in claim.differences for one in _quoted(claim, own))
    return [
        Correction(claim.text[start:end], new, claim.text[:start] + new + claim.text[end:])
        for start, end, new in dict.fromkeys(found)
        if claim.text[start:end] != new and not _is_bound(claim.text, start, end)
    ]


def _is_bound(text: str, start: int, end: int) -> bool:
    """ "More than 400" does not become right as "more than 40", nor does "at least 40" give 40."""
    return any(own.bound in ("above", "below") and own.start < end and start < own.end for own in quantities(text))


def _quoted(claim: CheckedClaim, words: Difference) -> Iterator[tuple[int, int, str]]:
    item, span = claim.evidence[words.evidence], moved(words.start, words.end, claim.claim, claim.text)
    if span is None or claim.text[slice(*span)] != words.text:
        return
    ours, theirs = _things(claim.text, *span), _things(item.text, words.evidence_start, words.evidence_end)
    kinds = [kind for kind, _, _ in ours]
    # A cell under "in thousands" does not say what it seems to.
    is_scaled = item.cells and unit_in(item.text) and set(kinds) - {"name", "year", "%"}
    is_alike = kinds == [kind for kind, _, _ in theirs] and "word" not in kinds
    if ours and is_alike and not is_scaled and not _is_bound(item.text, words.evidence_start, words.evidence_end):
        yield ours[0][1], ours[-1][2], item.text[theirs[0][1] : theirs[-1][2]]


def _things(text: str, start: int, end: int) -> list[tuple[str, int, int]]:
    """The kind and the span of each figure, name and word in that part of the text, but for the small words."""
    inside = (own for own in units(text) if start < own.end and own.start < end)
    return [
        (own.figure.kind if own.figure else "name" if words[0].isupper() else "word", own.start, own.end)
        for own in inside
        if (words := text[own.start : own.end]) not in STOP_WORDS
    ]


def _worked_out(claim: CheckedClaim) -> Iterator[tuple[int, int, str]]:
    """Only where one figure is at fault, one result is of its kind, and no scale stands between them.

    The rest of the sentence may still belie it, as "rose" does a fall, so it must be checked before it is offered.
    """
    faults = [(own.start - claim.start, own.end - claim.start) for own in claim.unbacked]
    figures = [own for own in quantities(claim.text) if any(a < own.end and own.start < b for a, b in faults)]
    if len(figures) != 1 or not (number := _NUMBER.search(claim.text, figures[0].start, figures[0].end)):
        return
    is_share = figures[0].kind == "%"
    results = [result for result, sign in _RESULT.findall(claim.working or "") if bool(sign) == is_share]
    is_scaled = f"{figures[0].value:.15g}" != number[0].replace(",", "")
    is_scaled = is_scaled or any(unit_in(item.text) for item in claim.evidence)
    if len(results) == 1 and figures[0].kind != "year" and (is_share or not is_scaled):
        start, end = figures[0].start, figures[0].end
        yield start, end, claim.text[start : number.start()] + results[0] + claim.text[number.end() : end]
