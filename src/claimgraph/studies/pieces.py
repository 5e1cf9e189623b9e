"""Word pieces, labelled with the text's own characters: a byte-level vocabulary's names would be garbled."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tokenizers import Tokenizer

_BLANK = "␣"
_JOINER = "\u200d"


class Piece(NamedTuple):
    """`word` is the word that it begins, or None if it goes on with one."""

    id: int
    label: str
    word: str | None


def text_pieces(tokenizer: Tokenizer, text: str) -> list[Piece]:
    """A word is a run of letters and digits, or any other character, unless a piece reaches across them."""
    ids, spans = _encoded(tokenizer, text)
    groups: list[list[int]] = []
    reached = 0
    for place, (start, end) in enumerate(spans):
        follows_blank = bool(groups) and all(spans[other][0] == spans[other][1] for other in groups[-1])
        if not groups or not (follows_blank or (start < end and _goes_on(text, reached, start))):
            groups.append([])
        groups[-1].append(place)
        reached = max(reached, end) if start < end else reached
    pieces = []
    for group in groups:
        own = [spans[place] for place in group]
        word = text[min(own)[0] : max(end for _, end in own)].strip() or _BLANK
        pieces += _labelled(text, [ids[place] for place in group], own, word)
    return pieces


def word_pieces(tokenizer: Tokenizer, word: str, *, after_space: bool) -> list[Piece]:
    """A treebank's word, tokenised on its own. RoBERTa's pieces depend on the space before it."""
    text = f" {word}" if after_space else word
    return _labelled(text, *_encoded(tokenizer, text), word)


def _encoded(tokenizer: Tokenizer, text: str) -> tuple[list[int], list[tuple[int, int]]]:
    """Each span is without white space, and with the accents that the tokenizer stripped from its end."""
    encoding = tokenizer.encode(text, add_special_tokens=False)
    starts = {start for start, _ in encoding.offsets}
    spans = []
    for start, end in encoding.offsets:
        start = end - len(text[start:end].lstrip())
        end = start + len(text[start:end].rstrip())
        while start < end < len(text) and end not in starts and _is_mark(text[end]):
            end += 1
        spans.append((start, end))
    return encoding.ids, spans


def _goes_on(text: str, reached: int, start: int) -> bool:
    if start < reached:
        return True
    if not reached or any(map(str.isspace, text[reached:start])):
        return False
    before, after = text[reached - 1], text[start]
    is_in_word = before.isalnum() or unicodedata.category(before).startswith("M")
    return _is_mark(after) or before == _JOINER or (is_in_word and after.isalnum())


def _is_mark(character: str) -> bool:
    """An accent, or a part of an emoji."""
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    return unicodedata.category(character).startswith("M") or character == _JOINER or is_skin_tone


def _labelled(text: str, ids: Sequence[int], spans: Sequence[tuple[int, int]], word: str) -> list[Piece]:
    """Later pieces of a word read "##ing", and the bytes of one character "東 1/3"."""
    sharing, seen = Counter(spans), Counter[tuple[int, int]]()
    opening = min((start for start, end in spans if start < end), default=0)
    pieces: list[Piece] = []
    for number, (start, end) in zip(ids, spans, strict=True):
        seen[start, end] += 1
        label = ("##" if start > opening else "") + text[start:end] if start < end else _BLANK
        if start < end and sharing[start, end] > 1:
            label += f" {seen[start, end]}/{sharing[start, end]}"
        pieces.append(Piece(number, label, None if pieces else word))
    return pieces
