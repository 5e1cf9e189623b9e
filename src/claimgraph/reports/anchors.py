"""Finds a sentence among the runs of a Word document, so that a comment can be put on it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from copy import deepcopy
from typing import Any, NamedTuple

from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import qn

Element = Any

_WORD = re.compile(r"[^\W_]+")
_NOTE_MARK = re.compile(r"\[\^\w+\]")
_RUN, _TEXT, _PARAGRAPH, _CELL, _ROW = map(qn, ("w:r", "w:t", "w:p", "w:tc", "w:tr"))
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

    def __init__(self, document: Document) -> None:
        self._characters: list[tuple[Element, int] | None] = []
        self._blocks: dict[Element, Stretch] = {}
        body, shown = document.element.body, []
        for paragraph in body.iter(_PARAGRAPH):
            start = len(self._characters)
            for text in _texts(paragraph):
                shown.append(text.text)
                self._characters += [(text, n) for n in range(len(text.text))]
            for block in (paragraph, *paragraph.iterancestors(_CELL, _ROW)) if start < len(self._characters) else ():
                first = self._blocks[block].start if block in self._blocks else start
                self._blocks[block] = Stretch(first, len(self._characters), is_exact=False)
            shown.append("\n")
            self._characters.append(None)
        self._text = "".join(shown)
        self._places = [n for n, character in enumerate(self._text) if character.isalnum()]
        self._letters = "".join(self._text[n] for n in self._places)
        self._words = {own: _WORD.findall(self._text[span.start : span.end]) for own, span in self._blocks.items()}
        self._notes = [(letters, self._blocks[own]) for letters, own in _notes(document) if own in self._blocks]
        self._reached = 0

    def find(self, sentence: str) -> Stretch | None:
        """Asked for every sentence in turn, it tells repeated ones apart. None only if the document has no text."""
        if not (letters := _letters(sentence)):
            return self._likeliest(sentence)
        found = self._written(letters, self._reached) or self._row(sentence, letters)
        self._reached = found.end if found else self._reached
        found = found or next((place for note, place in self._notes if letters in note), None)
        return found or self._written(letters, 0) or self._likeliest(sentence)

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

    def _written(self, letters: str, after: int) -> Stretch | None:
        """With the punctuation at either end."""

        def is_mark(place: int) -> bool:
            return not (self._text[place].isalnum() or self._text[place].isspace())

        if (at := self._letters.find(letters, bisect_left(self._places, after))) < 0:
            return None
        start, end = self._places[at], self._places[at + len(letters) - 1] + 1
        while start > after and is_mark(start - 1):
            start -= 1
        while is_mark(end):
            end += 1
        return Stretch(start, end)

    def _row(self, sentence: str, letters: str) -> Stretch | None:
        """A row is checked with its caption and headers. Its sentence has its cells, and ends in one of them."""
        rows = []
        for row in (own for own in self._blocks if own.tag == _ROW) if re.search("[.:;] ", sentence) else ():
            cells = [text for own in row if (text := "".join(self._words.get(own, ())))]
            if letters.endswith(tuple(cells)) and (share := sum(own in letters for own in cells) / len(cells)) >= 0.5:
                place = self._blocks[row]
                rows.append((share, letters.endswith(cells[-1]), place.start >= self._reached, -place.start, place))
        return max(rows)[-1] if rows else None

    def _likeliest(self, sentence: str) -> Stretch | None:
        wanted = set(_WORD.findall(sentence))

        def likeness(block: Element) -> tuple[int, bool]:
            return len(wanted.intersection(self._words[block])), self._blocks[block].end >= self._reached

        best = max((own for own in self._blocks if own.tag == _PARAGRAPH), key=likeness, default=None)
        return self._blocks.get(best)


def _notes(document: Document) -> Iterator[tuple[str, Element]]:
    """The letters of each footnote and endnote, and the paragraph that refers to it."""
    marks = document.element.body.iter(qn("w:footnoteReference"), qn("w:endnoteReference"))
    paragraphs = {(own.tag, own.get(qn("w:id"))): next(own.iterancestors(_PARAGRAPH)) for own in marks}
    for link in document.part.rels.values():
        for note in parse_xml(link.target_part.blob) if link.reltype.endswith(("footnotes", "endnotes")) else ():
            text = "".join(own.text or "" for own in note.iter(_TEXT))
            yield _letters(text), paragraphs.get((f"{note.tag}Reference", note.get(qn("w:id"))))


def _texts(paragraph: Element) -> Iterator[Element]:
    """Those of a text box belong to its own paragraphs."""
    for run in paragraph.iter(_RUN):
        is_seen = next(run.iterancestors(*_UNSEEN), None) is None and not run.xpath(_HIDDEN)
        if is_seen and next(run.iterancestors(_PARAGRAPH)) is paragraph:
            yield from (text for text in run.iterchildren(_TEXT) if text.text)


def _letters(text: str) -> str:
    return "".join(_WORD.findall(_NOTE_MARK.sub("", text)))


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
