"""Tells the line breaks that end a statement from those that only wrap it."""

import re
from collections.abc import Iterator
from itertools import pairwise

_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")
_LINE = re.compile(r"\S(?:[^\n\r\v\f\x85\u2028\u2029]*\S)?")
_LIST_MARK = re.compile(r"(?:[-*+–—]|#{1,6}|\(?(?:\d{1,2}(?:\.\d{1,2})*|[a-z]|[ivx]{2,4})[.)])\s|[•◦▪‣●■·]")
_RULE = re.compile(r"([-=~_*#^])\1{2,}")
_FIELD = re.compile(r"[A-Z][\w /-]{0,30}:\s|\||\[?\d{4}-\d\d-\d\d[ T]\d")
_STOP = re.compile(r"[.!?。！？؟।][\"'”’)\]]*$")
_INNER_STOP = re.compile(r"[a-z\d]{3}[.!?][\"'”’)\]]*\s+[A-Z]")
_LEADS_ON = re.compile(
    r"(?:[,(–—&/]|\w-|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|but|as|than|that|is|was|are|were|its|The))$"
)
_GOES_ON = re.compile(r"(?:of|in|on|at|to|by|for|from|with|and|or|but|as|than|that|which|who|is|was|are|were)\b")
_OPENS = re.compile(r"(?:The|It|This|These|There|They|He|She|We|In|An?)\s")
_HEADING_WIDTH = 30
_WIDEST_WRAP = 160


def statement_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The spans that no sentence crosses: paragraphs, list items, headings and lines that stand alone."""
    for spans in _paragraphs(text):
        lines = [text[start:end] for start, end in spans]
        start = spans[0][0]
        for index in _breaks(lines):
            if _hangs(text, start, spans[index][0]):
                continue
            yield start, spans[index - 1][1]
            start = spans[index][0]
        yield start, spans[-1][1]


def _hangs(text: str, block: int, line: int) -> bool:
    """Whether the line is indented to go on with the list item that starts the block."""
    return (
        text.endswith(("  ", "\t"), 0, line)
        and bool(_LIST_MARK.match(text, block))
        and not _LIST_MARK.match(text, line)
    )


def _paragraphs(text: str) -> Iterator[list[tuple[int, int]]]:
    spans: list[tuple[int, int]] = []
    for line in _LINE.finditer(text):
        gap = text[spans[-1][1] : line.start()] if spans else ""
        # "\r\r\n" is one break, converted twice.
        if "\u2029" in gap or (gap.count("\n") or len(_BREAK.findall(gap))) > 1:
            yield spans
            spans = []
        spans.append(line.span())
    if spans:
        yield spans


def _breaks(lines: list[str]) -> Iterator[int]:
    """The index of each line that starts a statement."""
    if len(lines) == 1:
        return
    widths = sorted(map(len, lines))
    full = min(0.7 * widths[len(widths) * 4 // 5], _HEADING_WIDTH)
    has_stops = any(_STOP.search(line[-8:]) or _INNER_STOP.search(line) for line in lines)
    is_prose = (has_stops or lines[-1].endswith((":", ";"))) and _is_wrapped(lines)
    is_lower_case_list = not has_stops and not is_prose and lines[0][0].islower()
    in_item = bool(_LIST_MARK.match(lines[0]))
    for index, (above, line) in enumerate(pairwise(lines), 1):
        is_full = is_prose and len(above) <= _WIDEST_WRAP and len(above) + 1 + len(line.split(None, 1)[0]) > full
        if _LIST_MARK.match(line):
            is_break = in_item or above[-1] in ".:;!?" or not (is_full or _LEADS_ON.search(above[-8:]))
            in_item = is_break
        else:
            is_break = _stands_apart(above, line, in_lower_case_list=is_lower_case_list, is_full=is_full)
        if is_break:
            yield index


def _is_wrapped(lines: list[str]) -> bool:
    """Whether sentences run across the lines, as opposed to one a line with a full stop here and there."""
    if len(lines) == 2:
        return True
    return any(
        (line[0].islower() and not _LIST_MARK.match(line)) or _LEADS_ON.search(line[-8:]) or _INNER_STOP.search(line)
        for line in lines
    )


def _stands_apart(above: str, line: str, *, in_lower_case_list: bool, is_full: bool) -> bool:
    if _RULE.fullmatch(above) or _RULE.fullmatch(line) or (_FIELD.match(above) and _FIELD.match(line)):
        return True
    if _STOP.search(above[-8:]) or _LEADS_ON.search(above[-8:]):
        return False  # After a full stop the splitter decides, since it may belong to an abbreviation.
    if line[0].islower():
        return in_lower_case_list and not _GOES_ON.match(line)
    return not is_full or bool(_OPENS.match(line) and above[-1].isalnum())
