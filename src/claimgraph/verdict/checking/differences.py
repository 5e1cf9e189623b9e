"""The words in which a claim departs from its evidence: a figure, a date, a name, or whatever was swapped."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from claimgraph.core.records import Evidence
from claimgraph.core.results import Difference
from claimgraph.text.quantities import Quantity, quantities
from claimgraph.text.terms import STOP_WORDS, terms

_Span = tuple[int, int]

_WORD = re.compile(r"[^\W_]+(?:['’.,-][^\W_]+)*")
_NAME = re.compile(r"(?<![\w'’-])[^\W\d_a-z][\w'’-]+(?: [^\W\d_a-z][\w'’-]+)*")
_SMALL_OPENING = re.compile(r"^(?:(?:The|On|In|At|By|From|For|With) )?")
_MONEY = frozenset("$£€¥₹")
_NEIGHBOURS = 2
_LONGEST_SWAP = 4


def find_differences(claim: str, evidence: Sequence[Evidence], label: str | None) -> tuple[Difference, ...]:
    """Against the sentences behind `label`. Each of the claim's spans is paired once, and none overlaps another."""
    cited = [(n, item.text) for n, item in enumerate(evidence) if item.weight and item.label in (label, None)]
    whole = " ".join(text for _, text in cited)
    for pairs in (_figure_spans, _name_spans, _swapped_spans):
        found: dict[_Span, Difference] = {}
        for number, text in cited:
            for (start, end), (first, last) in pairs(claim, text, whole):
                difference = Difference(
                    text=claim[start:end],
                    start=start,
                    end=end,
                    evidence=number,
                    evidence_text=text[first:last],
                    evidence_start=first,
                    evidence_end=last,
                )
                if all(end <= other[0] or other[1] <= start for other in found):
                    found[start, end] = difference
        if found:
            return tuple(found[span] for span in sorted(found))
    return ()


def figure_pairs(claim: str, source: str) -> Iterator[tuple[Quantity, Quantity]]:
    """Each figure of the claim with the source's other one of its kind, where both stand beside the same word."""
    ours, theirs = quantities(claim), quantities(source)
    for figure in ours:
        near = _neighbours(claim, figure)
        scored = [(len(near & _neighbours(source, other)), other) for other in theirs if _is_alike(figure, other)]
        best = max((score for score, _ in scored), default=0)
        rivals = [other for score, other in scored if score == best]
        if best and not any(map(figure.allows, rivals)):
            yield figure, rivals[0]


def _is_alike(ours: Quantity, theirs: Quantity) -> bool:
    return ours.kind == theirs.kind or {ours.kind, theirs.kind} <= _MONEY


def _neighbours(text: str, figure: Quantity) -> set[str]:
    """The nearest words on each side, short of the next figure or clause."""
    before = re.split(r"[;.] |\d(?!\d*: $)", text[max(0, figure.start - 80) : figure.start])[-1]
    after = re.split(r"[;.,] |\d| (?:and|but) ", text[figure.end : figure.end + 80])[0]
    key = re.findall(r"(\d+): $", text[max(0, figure.start - 12) : figure.start])
    return {
        *terms(before)[-_NEIGHBOURS:],
        *terms(after)[:_NEIGHBOURS],
        *key,
        *re.findall(r"^ in (\d{4})", text[figure.end :]),
    }


def _figure_spans(claim: str, source: str, whole: str) -> Iterator[tuple[_Span, _Span]]:
    """Failing a word in common, a figure that no cited sentence has meets the only other amount of its kind."""
    pairs = dict(figure_pairs(claim, source))
    ours, everything = quantities(claim), quantities(whole)
    spare = [other for other in quantities(source) if not any(figure.allows(other) for figure in ours)]
    for figure in ours:
        rivals = [other for other in spare if _is_alike(figure, other)]
        is_lacking = not any(map(figure.allows, everything))
        if (
            len({other.value for other in rivals}) == 1
            and is_lacking
            and figure not in dict(figure_pairs(claim, whole))
        ):
            pairs.setdefault(figure, rivals[0])
    return (((figure.start, figure.end), (other.start, other.end)) for figure, other in pairs.items())


def _name_spans(claim: str, source: str, whole: str) -> Iterator[tuple[_Span, _Span]]:
    """A name that the sources lack, against the name of theirs that has most of its surroundings.

    A name that they have in part, as "Bell" for "Ada Bell", differs only from one such as "Tom Bell".
    """
    for ours in _names_not_in(claim, whole):
        near, shared = _around(claim, ours), set(terms(claim[slice(*ours)])).intersection(terms(whole))
        theirs = [other for other in _names_not_in(source, claim) if shared <= set(terms(source[slice(*other)]))]
        if theirs:
            yield ours, max(theirs, key=lambda other: len(near & _around(source, other)))


def _names_not_in(text: str, other: str) -> list[_Span]:
    held = set(terms(other))
    names = [name for name in _NAME.finditer(text) if not held.issuperset(terms(name[0]))]
    return [(name.start() + len(_SMALL_OPENING.findall(name[0])[0]), name.end()) for name in names]


def _around(text: str, span: _Span) -> set[tuple[int, str]]:
    before, after = _WORD.findall(text[: span[0]].lower()), _WORD.findall(text[span[1] :].lower())
    return {(-1, word) for word in before[-_NEIGHBOURS:] or [""]} | {(1, word) for word in after[:_NEIGHBOURS] or [""]}


def _swapped_spans(claim: str, source: str, whole: str) -> Iterator[tuple[_Span, _Span]]:
    """A few words that stand where the source has others."""
    ours, theirs = list(_WORD.finditer(claim)), list(_WORD.finditer(source))
    folded = [[word[0].casefold() for word in side] for side in (ours, theirs)]
    held = set(terms(whole))
    for change, start, end, first, last in SequenceMatcher(None, folded[0], folded[1], False).get_opcodes():
        if change == "replace" and max(end - start, last - first) <= _LONGEST_SWAP:
            words = " ".join(folded[0][start:end])
            is_pronoun = not first and STOP_WORDS.issuperset(folded[1][first:last])
            is_first_name = end < len(ours) and all(word[0].istitle() for word in ours[start : end + 1])
            if not held.issuperset(terms(words)) and not is_pronoun and not is_first_name:
                yield (ours[start].start(), ours[end - 1].end()), (theirs[first].start(), theirs[last - 1].end())
