"""Takes the citations and the list of references out of a draft's prose, and gives each citation to its sentence."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from claimgraph.claims.draft import REFERENCE, ROW, SENTENCE, Draft, Piece
from claimgraph.claims.framing import capitalised
from claimgraph.claims.markers import Found, find_markers
from claimgraph.claims.shapes import BLANK, blanked
from claimgraph.claims.statements import HEADING
from claimgraph.core.records import Marker
from claimgraph.text.references import references
from claimgraph.text.sentences import sentence_spans

_PROSE = (SENTENCE, ROW, HEADING)
_NOTE_MARK = re.compile(r" ?(?:\[\^|<sup>)")
_CODE_SPAN = re.compile(r"`[^`\n]+`")
_BEFORE_STOP = re.compile(rf"(?<![ {BLANK}]) *{BLANK}[ {BLANK}]*(?:[,;][ {BLANK}]*(?=[.,]))*(?=[.,;:!?]|$)")


def cited_pieces(draft: Draft, names: Collection[str]) -> list[Piece]:
    """The draft's pieces, each with its markers and without their words. `names` are the evidence's, in lower case."""
    prose, others = ([own for own in draft.pieces if (own.kind in _PROSE) is side] for side in (True, False))
    entries = references(blanked(draft.text, (own[:2] for own in others), "\n"))
    listed = [entry[:2] for entry in entries]
    ends = [0, *(place for own in prose for place in own[:2]), len(draft.text)]
    gaps = (gap for gap in zip(ends[::2], ends[1::2], strict=True) if not _NOTE_MARK.match(draft.text, *gap))
    hidden = [*gaps, *(own[:2] for own in others), *listed, *(own.span() for own in _CODE_SPAN.finditer(draft.text))]
    by_label = {entry.label or f" {n}": entry.text for n, entry in enumerate(entries)}
    found = find_markers(blanked(draft.text, hidden), by_label, names)
    bare = blanked(blanked(draft.text, (span for own in found for span in own.asides)), listed, "\n")
    kept = [part for piece in _rejoined(prose, found) for part in _without_asides(piece, draft.text, bare)]
    lines = [Piece(*entry[:2], entry.text, REFERENCE) for entry in entries if entry.text or not entry.label]
    return sorted([*others, *lines, *_with_markers(kept, found, draft.text, bare)])


def _rejoined(pieces: Sequence[Piece], found: Sequence[Found]) -> list[Piece]:
    """A stop within a citation ends no sentence."""
    inside = {place for own in found for marker in own.markers for place in range(marker.start + 1, marker.end)}
    joined: list[Piece] = []
    for piece in pieces:
        if joined and piece.start in inside and piece.kind == joined[-1].kind == SENTENCE:
            last = joined.pop()
            piece = Piece(last.start, piece.end, last.text + " " * (piece.start - last.end) + piece.text)
        joined.append(piece)
    return joined


def _without_asides(piece: Piece, text: str, bare: str) -> Iterator[Piece]:
    """A mark after a full stop hides the end of a sentence, so what is left is split again."""
    written, left = text[piece.start : piece.end], bare[piece.start : piece.end]
    if left == written:
        yield piece
    elif piece.kind == ROW or len(piece.text) != len(written):
        words = piece.text
        for aside in re.finditer(f"{BLANK}{{3,}}", left):
            words = words.replace(written[slice(*aside.span())], "")
        if any(map(str.isalnum, left)):
            yield piece._replace(text=words)
    else:
        left = "".join(own if own != old else new for own, old, new in zip(left, written, piece.text, strict=True))
        for start, end in sentence_spans(left):
            if any(map(str.isalnum, left[start:end])):
                yield Piece(piece.start + start, piece.start + end, _BEFORE_STOP.sub("", left[start:end]), piece.kind)


def _with_markers(pieces: list[Piece], found: Sequence[Found], text: str, bare: str) -> Iterator[Piece]:
    """A citation between two sentences is the first one's, unless it opens a line or is a part of the second."""
    starts, owned = [piece.start for piece in pieces], [list[Found]() for _ in pieces]
    for own in found if pieces else ():
        start, end = own.span
        n = bisect_right(starts, start) - 1
        if n + 1 < len(pieces) and (n < 0 or start >= pieces[n].end) and "\n" not in text[end : starts[n + 1]]:
            n += n < 0 or end > starts[n + 1] or text[start].isalpha() or "\n" in text[pieces[n].end : start]
        owned[max(n, 0)].append(own)
    for piece, cited in zip(pieces, owned, strict=True):
        near = [
            one.span for one in cited if "\n" not in text[min(piece.end, one.span[1]) : max(piece.start, one.span[0])]
        ]
        start, end = min([piece.start, *(span[0] for span in near)]), max([piece.end, *(span[1] for span in near)])
        words = capitalised(piece.text) if start < piece.start else piece.text
        yield piece._replace(start=start, end=end, text=words, markers=tuple(_with_parts(cited, start, bare)))


def _with_parts(found: Sequence[Found], start: int, bare: str) -> Iterator[Marker]:
    """Citations with no word between them share a part."""
    parts: list[str] = []
    for before, own in pairwise([(start, start), *(one.span for one in found)]):
        words = bare[before[1] : own[1]]
        parts.append(words if any(map(str.isalpha, words)) or not parts else parts[-1])
    has_parts = len(set(parts)) > 1
    for one, part in zip(found, parts, strict=True):
        yield from (marker._replace(part=part if has_parts else "") for marker in one.markers)
