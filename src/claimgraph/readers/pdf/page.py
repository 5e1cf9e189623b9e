"""Puts a PDF page's words and drawings together, without what a reader does not see or sees struck out."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from claimgraph.readers.pages.page import LIST_MARKER, Page, Rect, Span
from claimgraph.readers.pdf.drawings import Drawings
from claimgraph.readers.pdf.words import Word, read_words, upright
from claimgraph.readers.tables.cells import is_amount
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import LOWER, RAISE

_CURRENCIES = ("$", "£", "€")
_TICK = re.compile("[xX✓✔✗✘×]")
# Typed lines, as round the parties to a lawsuit.
_BRACE = re.compile(r"[:)§]?|(- ?){5,}[xX]?")


def read_page(page: Any, number: int) -> tuple[list[Page], bool]:
    """A page for each way in which its text runs, the main one first; and whether pictures cover much of it."""
    box, drawings = Rect(*page.get_bbox()), Drawings(page)
    by_turns: dict[int, list[Word]] = {}
    with closing(page.get_textpage()) as textpage:
        for word in read_words(textpage, box):
            by_turns.setdefault(word.turns, []).append(word)
    pages = [
        _page(number, words, drawings if not rank else None, box, page.get_rotation() // 90)
        for rank, words in enumerate(sorted(by_turns.values(), key=len, reverse=True))
    ]
    return pages, drawings.pictures > (0.3 if pages else 0.02) * (box.right - box.left) * (box.bottom - box.top)


def _page(number: int, words: list[Word], drawings: Drawings | None, box: Rect, rotation: int) -> Page:
    def turned(rect: Rect) -> Rect:
        (x1, y1), (x2, y2) = upright(*rect[:2], box, turns), upright(*rect[2:], box, turns)
        return Rect(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))

    turns = words[0].turns
    frame = turned(box)
    rules = _joined([turned(rule) for rule in drawings.rules]) if drawings else []
    grounds = [turned(own) for own in drawings.grounds] if drawings and any(w.is_white for w in words) else []
    covers = [turned(own) for own in drawings.covers] if drawings else []
    rules_at, covers_at = _by_band(rules, frame), _by_band(covers, frame)
    spans: list[Span] = []
    for span, is_spaced, _, is_white, owner in words:
        x, band = (span.left + span.right) / 2, int(span.middle) // 8
        crossing = [rules[n] for n in rules_at.get(band, ())]
        is_seen = frame.holds(x, span.middle) and (not is_white or any(own.holds(x, span.middle) for own in grounds))
        above = (covers[n] for n in covers_at.get(band, ()) if drawings and n >= drawings.beneath.get(owner, n + 1))
        if is_seen and span.size > 1.5 and not _is_struck(span, crossing) and not _is_covered(span, above):
            _append(spans, span, is_spaced, crossing)
    if drawings:
        marks = [(text, turned(rect)) for text, rect in (*drawings.marks, *drawings.boxes)]
        is_form = len(drawings.boxes) > 2 or bool(drawings.marks) or any(text == TICKED for text, _ in marks)
        spans += list(_marks(marks, spans, is_form=is_form))
    return Page(
        number,
        frame.right,
        frame.bottom,
        [span for span in spans if not _BRACE.fullmatch(span.text)],
        rules,
        turns - rotation,
    )


def _by_band(rects: list[Rect], frame: Rect) -> dict[int, list[int]]:
    """The indexes of those near each band of 8 points across the page."""
    near: dict[int, list[int]] = {}
    for index, rect in enumerate(rects):
        for band in range(int(max(0, rect.top - 4)) // 8, int(min(frame.bottom, rect.bottom + 4)) // 8 + 1):
            near.setdefault(band, []).append(index)
    return near


def _is_covered(word: Span, covers: Iterator[Rect]) -> bool:
    return any(own.holds(word.left, word.y, 1) and own.holds(word.right, word.y - 0.6 * word.size, 1) for own in covers)


def _joined(rules: list[Rect]) -> list[Rect]:
    """A line under several cells is often drawn in a piece for each."""
    joined: list[Rect] = []
    for rule in sorted((own for own in rules if not own.is_upright), key=lambda own: (round(own.top), own.left)):
        if joined and abs(joined[-1].top - rule.top) < 1 and joined[-1].left <= rule.left < joined[-1].right + 1:
            joined[-1] = joined[-1]._replace(right=max(joined[-1].right, rule.right))
        else:
            joined.append(rule)
    return [*joined, *(own for own in rules if own.is_upright)]


def _is_struck(word: Span, rules: list[Rect]) -> bool:
    inset = 0.3 * (word.right - word.left)
    return any(
        rule.left < word.left + inset
        and word.right - inset < rule.right
        and abs((rule.top + rule.bottom) / 2 - word.middle) < 0.14 * word.size
        and not rule.is_upright
        for rule in rules
    )


def _marks(marks: list[tuple[str, Rect]], spans: list[Span], *, is_form: bool) -> Iterator[Span]:
    """Each on the line of its label. A span that runs past a box is split there, and a typed cross ticks it."""
    for text, rect in marks:
        beside = [span for span in spans if rect.top - 2 < span.middle < rect.bottom + 2 and span.text]
        label = min(beside, key=lambda span: max(rect.left - span.right, span.left - rect.right), default=None)
        if text not in (TICKED, UNTICKED):
            if label and label.right <= rect.left + 2 and label.text[-1].isalpha():
                label.text += ":"
        elif not label or max(rect.left - label.right, label.left - rect.right) > 2 * label.size:
            if text == UNTICKED and not (label and is_form):
                continue
        elif _TICK.match(label.text) and rect.left - 2 < label.left < rect.right - 1:
            text, label.text, label.left = TICKED, label.text[1:].strip(), rect.right
        y, size = (label.y, label.size) if label else (min(rect.top + 12, rect.bottom), 10.0)
        yield Span(text, rect.left, min(rect.right, rect.left + 0.6 * size * len(text)), y, size)


def _append(spans: list[Span], word: Span, is_spaced: bool, rules: list[Rect]) -> None:
    last = spans[-1] if spans else Span("", -1e9, -1e9, 0, 1)
    size, gap, rise = max(last.size, word.size), word.left - last.right, last.y - word.y
    # Between the figures of a row, "-" and "(3)" are cells and not the markers of a list.
    in_row = len(spans) > 1 and abs(spans[-2].y - last.y) < 1 and not word.text[0].isalpha()
    reach = 3 if len(last.text) < 5 and LIST_MARKER.fullmatch(last.text) and not in_row else 0.8
    if last.text in _CURRENCIES:  # Accounts set the sign at the left of its column, close to the figure before.
        reach = 8
    elif word.text[0] in _CURRENCIES and is_amount(last.text) and not last.text.endswith(","):
        reach = -1
    is_parted = any(
        last.right - 1 < own.left < word.left + 1 and own.top < word.middle - 1 < own.bottom - 2 for own in rules
    )
    if abs(rise) > 0.65 * size or not -0.5 * size < gap < reach * size or (is_parted and is_spaced):
        # Some producers make bold type by printing twice.
        if word.text != last.text or abs(rise) > 1 or abs(word.left - last.left) > 1:
            spans.append(word)
        return
    # PDFium breaks the line at a superscript, so there the gap decides.
    is_apart = gap > 0.15 * size or (is_spaced and abs(rise) < 0.1 * size and gap > 0.03 * size)
    if rise > 0.15 * size and word.size <= last.size and len(word.text) < 16:
        word.text = RAISE + word.text + LOWER
    elif rise < -0.15 * size and last.size < word.size and len(last.text) < 5:
        last.text, last.y, last.size, last.bold = RAISE + last.text + LOWER, word.y, word.size, word.bold
    else:
        last.bold = last.bold and word.bold
        if len(word.text) > 1 and (word.size > last.size or len(last.text) == 1):
            last.size = word.size
    last.text += " " * (is_apart and last.text not in _CURRENCIES) + word.text
    last.right = word.right
