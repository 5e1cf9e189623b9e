"""Finds a sentence among the runs of a Word document, so that a comment can be put on it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from docx.oxml.ns import qn

from claimgraph.text.subject import row_key

Element = Any

_WORD = re.compile(r"[^\W_]+")
_NOTE_MARK = re.compile(r"\[\^\w+\]")
_HEADER = re.compile(r"(?:^|(?<=; ))[^:;]*: ")
_RUN, _TEXT, _PARAGRAPH, _ROW = map(qn, ("w:r", "w:t", "w:p", "w:tr"))
_UNSEEN = (qn("w:del"), qn("w:moveFrom"), "{*}Fallback")
_HIDDEN = "w:rPr/*[self::w:vanish or self::w:strike or self::w:dstrike][not(@w:val='0' or @w:val='false')]"
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Stretch(NamedTuple):
    """Places among the document's characters. It `is_exact` unless it is only the likeliest paragraph or row."""

    start: int
    end: int
    is_exact: bool = True


class Anchors:
    """Sentences are compared by their letters and digits alone, since a reader tidies all else."""

    def __init__(self, body: Element) -> None:
        self._characters: list[tuple[Element, int] | None] = []
        self._blocks: dict[Element, tuple[int, int]] = {}
        shown = []
        for paragraph in body.iter(_PARAGRAPH):
            start = len(self._characters)
            for text in _texts(paragraph):
                shown.append(text.text)
                self._characters += [(text, n) for n in range(len(text.text))]
            for block in (paragraph, *paragraph.iterancestors(_ROW)) if start < len(self._characters) else ():
                self._blocks[block] = self._blocks.get(block, (start,))[0], len(self._characters)
            shown.append("\n")
            self._characters.append(None)
        self._text = "".join(shown)
        self._places = [n for n, character in enumerate(self._text) if character.isalnum()]
        self._letters = "".join(self._text[n] for n in self._places)
        self._words = {block: _words(self._text[slice(*span)]) for block, span in self._blocks.items()}
        self._reached = 0

    def find(self, sentence: str) -> Stretch | None:
        """Asked for every sentence in turn, it tells repeated ones apart. None only if the document has no text."""
        letters = "".join(_WORD.findall(_NOTE_MARK.sub("", sentence)))
        at = self._letters.find(letters, bisect_left(self._places, self._reached))
        at = self._letters.rfind(letters) if at < 0 else at
        if letters and at >= 0:
            found: Stretch | None = self._with_punctuation(self._places[at], self._places[at + len(letters) - 1] + 1)
        else:
            found = self._likeliest(sentence)
        self._reached = found.end if found else self._reached
        return found

    def runs(self, stretches: list[Stretch]) -> list[tuple[Element, Element]]:
        """The first and last run of each. Runs are cut where one starts or ends, so ask only once."""
        edges = [(self._characters[own.start], self._characters[own.end - 1]) for own in stretches]
        cuts = {(text, n + side) for pair in edges for side, (text, n) in enumerate(filter(None, pair))}
        starting, ending = {}, {}
        for text, n in sorted(cuts, key=lambda cut: -cut[1]):
            starting[text, n] = _cut(text, n)
        for text, n in cuts:
            earlier = max((m for own, m in cuts if own is text and m < n), default=None)
            ending[text, n - 1] = text if earlier is None else starting[text, earlier]
        return [(starting[first].getparent(), ending[last].getparent()) for first, last in edges if first and last]

    def _with_punctuation(self, start: int, end: int) -> Stretch:
        def is_mark(place: int) -> bool:
            return not (self._text[place].isalnum() or self._text[place].isspace())

        while start > self._reached and is_mark(start - 1):
            start -= 1
        while is_mark(end):
            end += 1
        return Stretch(start, end)

    def _likeliest(self, sentence: str) -> Stretch | None:
        """A row is checked with its headers, which are no part of it in the file."""
        is_row = bool(row_key(sentence))
        wanted = _words(_HEADER.sub("", sentence) if is_row else sentence)

        def likeness(block: Element) -> tuple[float, bool, bool, int]:
            start, words = self._blocks[block][0], self._words[block]
            shared = len(wanted & words) / max(1, len(wanted | words if is_row else wanted))
            return shared, (block.tag == _ROW) == is_row, self._blocks[block][1] > self._reached, -start

        best = max(self._blocks, key=likeness, default=None)
        return None if best is None else Stretch(*self._blocks[best], is_exact=False)


def _texts(paragraph: Element) -> Iterator[Element]:
    """Those of a text box belong to its own paragraphs."""
    for run in paragraph.iter(_RUN):
        is_seen = next(run.iterancestors(*_UNSEEN), None) is None and not run.xpath(_HIDDEN)
        if is_seen and next(run.iterancestors(_PARAGRAPH)) is paragraph:
            yield from (text for text in run.iterchildren(_TEXT) if text.text)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _cut(text: Element, place: int) -> Element:
    """Starts a new run, formatted alike, at that place in the text. Returns the text that starts there."""
    run, rest = text.getparent(), text
    moving = list(text.itersiblings())
    if place == 0:
        moving = [text, *moving] if any(own.tag != qn("w:rPr") for own in text.itersiblings(preceding=True)) else []
    elif place < len(text.text):
        rest = deepcopy(text)
        text.text, rest.text = text.text[:place], text.text[place:]
        for own in (text, rest):
            own.set(_SPACE, "preserve")
        moving = [rest, *moving]
    if moving:
        run.addnext(following := run.makeelement(run.tag, run.attrib))
        following.extend([*map(deepcopy, run.iterchildren(qn("w:rPr"))), *moving])
    return rest
