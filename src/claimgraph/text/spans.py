"""The pieces of a text that are marked as one, and where a span lies in another spelling of the text."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from claimgraph.text.quantities import Quantity, quantities
from claimgraph.text.terms import STOP_WORDS, UNSPACED

# Python takes the vowel signs of Arabic, Hebrew and Hindi for no part of a word.
_LETTER = rf"(?:[^\W_{UNSPACED}]|[\u0591-\u05c7\u064b-\u0652\u0900-\u0963])"
_WORD = re.compile(rf"{_LETTER}+(?:['’.,-]{_LETTER}+)*|[{UNSPACED}]")
_PIECE = re.compile(rf"{_LETTER}+|\S")


class Unit(NamedTuple):
    """A figure with its unit, a name of one or more words, or a word."""

    start: int
    end: int
    figure: Quantity | None = None
    is_name: bool = False


def units(text: str) -> list[Unit]:
    figures, found = quantities(text), list[Unit]()
    for word in _WORD.finditer(text):
        if any(figure.start < word.end() and word.start() < figure.end for figure in figures):
            continue
        is_name = word[0][0].isupper() and word[0].lower() not in STOP_WORDS
        if is_name and found and found[-1].is_name and text[found[-1].end : word.start()] == " ":
            found[-1] = found[-1]._replace(end=word.end())
        else:
            found.append(Unit(*word.span(), is_name=is_name))
    return sorted([*found, *(Unit(own.start, own.end, own) for own in figures)], key=lambda unit: unit.start)


def moved(start: int, end: int, text: str, other: str) -> tuple[int, int] | None:
    """Where the span's words are in `other`, or those that stand in their place; None if it has neither."""
    if text == other:
        return start, end
    ours, theirs = list(_PIECE.finditer(text)), list(_PIECE.finditer(other))
    inside = [n for n, piece in enumerate(ours) if start < piece.end() and piece.start() < end]
    folded = ([piece[0].casefold() for piece in side] for side in (ours, theirs))
    places: list[int] = []
    for change, first, last, begin, stop in SequenceMatcher(None, next(folded), next(folded), False).get_opcodes():
        hit = [n for n in inside if first <= n < last]
        places += [n - first + begin for n in hit] if change == "equal" else range(begin, stop) if hit else []
    return (theirs[min(places)].start(), theirs[max(places)].end()) if places else None
