"""Sentence spans: sentencex, with its faults cured."""

import re
from collections.abc import Iterator

import sentencex

from claimgraph.core.limits import MAX_SENTENCE_CHARACTERS
from claimgraph.text.language import ENGLISH, language_of, looks_foreign
from claimgraph.text.lines import statement_blocks

_Span = tuple[int, int]

# sentencex takes time in the square of the length on some texts.
_WINDOW = 8 * MAX_SENTENCE_CHARACTERS
# A shorter quotation stays whole, with the words that say whose it is.
_LONG_QUOTATION = 300

_ODD_SPACE = re.compile(r"[^\S ]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_QUOTATION_OR_INCHES = re.compile(r'((?<![\w"])"(?=\S)[^"]{0,2000}+")|(?<=[\d½¼¾])"')
_FEET_OR_ELISION = re.compile(r"(?<=\d)'|'(?=\d\ds\b)")
_ENCLOSURE = re.compile(r"""["“”„«»()\[\]‘]|(?<!\w)['’]|['’](?!\w)""")
_TAIL = re.compile(r"""(?:["”»)\]'’]|\[\d{1,3}\])*""")
_BEFORE_NAME = re.compile(r"\b(?:Stes?|Sta|Sto|Pte|Assoc|Asst|Mlle|Pres|e\.g|i\.e|cf|viz|vs)\.$")
_BEFORE_LOWER_CASE = re.compile(
    r"\b(?:approx|appx|vols?|est|ca|incl|excl|esp|resp|avg|max|min|pop|etc|eqs?|figs?|ch|sec|para|spp?|var|cf)\.$",
    re.IGNORECASE,
)
# German's ordinals, as in "im 19. Jahrhundert", and titles.
_ABROAD = re.compile(
    r"\b(?:(?i:[ai]m|[zv][ou]m|zur|de[mnrs]|das|die|ihre?n?|seine?[mn]?) \d{1,3}|M|Sra?|Dra|Dott|Sig|Nr)\.$"
)
_AMOUNT = re.compile(r"\d ?(?:m|bn|k)\.$")
_LIST_NUMBER = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z])[.)]")
_CUTS = [
    re.compile(pattern) for pattern in (r"[.!?。][\"'”’)\]]*\s", r"[;；]", r":\s|\s[–—|-]\s", r",\s|[，、]", r"\s")
]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the white space round it.

    The spans are in order and leave out nothing but white space. None is longer than MAX_SENTENCE_CHARACTERS.
    """
    for offset, end in statement_blocks(text):
        block = _masked(text[offset:end])
        language = language_of(block) if "." in block[:-1] and looks_foreign(block) else ENGLISH
        for sentence in _joined(block, _split(block, language), language):
            for start, stop in _shortened(block, *sentence):
                yield offset + start, offset + stop


def _masked(text: str) -> str:
    """Text of the same length without the characters that mislead sentencex."""
    if not text.isprintable():
        text = _SURROGATE.sub("\ufffd", _ODD_SPACE.sub(" ", text))
    if "．" in text:
        text = re.sub(r"(?<=\d)．(?=\d)", "x", text)
    if '"' in text:
        text = _QUOTATION_OR_INCHES.sub(lambda match: match[1] or "x", text)
    return _FEET_OR_ELISION.sub("x", text) if "'" in text else text


def _split(block: str, language: str) -> Iterator[_Span]:
    start = 0
    for end in _ends(block, language):
        for cut in _inner_ends(block, start, end, language) if end - start > _LONG_QUOTATION else [end]:
            if span := _stripped(block, start, cut):
                yield span
            start = cut


def _ends(text: str, language: str) -> Iterator[int]:
    """Where each sentence ends, in rising order; the last is the end of the text."""
    start = 0
    while start < len(text):
        window = text[start : start + _WINDOW]
        ends = [boundary["end_index"] for boundary in sentencex.get_sentence_boundaries(language, window)]
        ends = [end for end in ends if 0 < end < len(window)]
        if start + len(window) == len(text):
            ends.append(len(window))
        elif not ends:
            ends.append(window.rfind(" ", 1) + 1 or len(window))
        yield from (start + end for end in ends)
        start += ends[-1]


def _inner_ends(block: str, start: int, end: int, language: str) -> list[int]:
    """The sentence ends that show once quotes and brackets no longer hold the span together."""
    text = block[start:end]
    bare = _ENCLOSURE.sub(" ", text)
    cuts = {len(text)}
    position = 0
    for cut in _ends(bare, language) if bare != text else ():
        tail = _TAIL.match(text, position + len(bare[position:cut].rstrip()))
        position = cut
        if tail and text[tail.end() : tail.end() + 1] == " " and not bare[cut : cut + 1].islower():
            cuts.add(tail.end())
    return [start + cut for cut in sorted(cuts)]


def _joined(block: str, spans: Iterator[_Span], language: str) -> Iterator[_Span]:
    """Undo the splits after abbreviations and list numbers."""
    held = None
    for start, end in spans:
        if held and (_runs_on(block, held, block[start]) or _runs_on_abroad(block, held, block[start], language)):
            held = held[0], end
            continue
        if held:
            yield held
        held = start, end
    if held:
        yield held


def _runs_on(block: str, span: _Span, following: str) -> bool:
    start, end = span
    near = max(start, end - 10)
    if _BEFORE_NAME.search(block, near, end) or (start == 0 and _LIST_NUMBER.fullmatch(block, start, end)):
        return True
    if following.islower() and _AMOUNT.search(block, near, end):
        return True
    return not following.isupper() and _BEFORE_LOWER_CASE.search(block, near, end) is not None


def _runs_on_abroad(block: str, span: _Span, following: str, language: str) -> bool:
    if language == ENGLISH or block[span[1] - 1] != ".":
        return False
    return (
        following.islower()
        or following in "€$£"
        or _ABROAD.search(block, max(span[0], span[1] - 12), span[1]) is not None
    )


def _shortened(block: str, start: int, end: int) -> Iterator[_Span]:
    """Cut a run-on at the strongest break in the last two thirds of the length allowed."""
    while end - start > MAX_SENTENCE_CHARACTERS:
        earliest, latest = start + MAX_SENTENCE_CHARACTERS // 3, start + MAX_SENTENCE_CHARACTERS
        breaks = ([match.end() for match in pattern.finditer(block, earliest, latest)] for pattern in _CUTS)
        cut = next((ends[-1] for ends in breaks if ends), latest)
        yield start, start + len(block[start:cut].rstrip())
        start = cut
        while block[start] == " ":
            start += 1
    yield start, end


def _stripped(text: str, start: int, end: int) -> _Span | None:
    piece = text[start:end]
    first = end - len(piece.lstrip())
    return (first, start + len(piece.rstrip())) if first < end else None
