"""What the lines above a table say of it: its caption, and the unit of its figures."""

import re
from collections.abc import Sequence

from claimgraph.text.sentences import sentence_spans

TABLE_CAPTION = re.compile(r"(?:Table|TABLE) [A-Z]?[\dIVX]+([.-]\d+)*( ?[.:–—-] ?(?=\S)|$| (?=[A-Z]))")

_INTRODUCES = re.compile(r"\b(table|below|following|as follows)\b|:$", re.IGNORECASE)
_NUMBER_ALONE = re.compile(r"(table|tab\.)\s*[A-Z]?[\dIVX]+([.-]\d+)*\W*", re.IGNORECASE)
_REMARK = re.compile(
    r"[*†‡]|\(\w\) |https?://|(exported|generated|created|updated|downloaded|printed|date|sources?|author|notes?)\b"
    r"[\w ]{0,12}(:|,|;| \d{4})",
    re.IGNORECASE,
)
_MONEY, _SCALE = r"(?:[A-Z]{0,2}[£$€¥₹]|\b[A-Z]{3}|\bRs\.?)", r"(?i:thousand|million|billion|lakh|crore)s?\b"
_UNIT = re.compile(
    rf"(?:(?:{_MONEY}|(?i:dollars|euros|pounds)) )?\b(?i:in) (?:{_MONEY} ?)?{_SCALE}(?: of (?:U\.?S\.? )?[\w$€£]+)?"
    rf"|{_MONEY} {_SCALE}|[£$€¥₹] ?(?:mn?|bn|k|['’]?000s?)\b|(?<=\()(?:{_SCALE}|['’]?000s?)(?=\))"
)


def unit_in(text: str) -> str:
    """Words such as "in thousands" and "£m"."""
    return match[0] if (match := _UNIT.search(text)) else ""


def is_remark(text: str) -> bool:
    """Whether it is a footnote, or a line such as "Exported: 2024-05-01"."""
    return bool(_REMARK.match(text))


def find_caption(stated: str, above: Sequence[str]) -> str:
    """The stated caption, or else what the lines above say of the table. Another sentence would taint each row."""
    if stated and not _NUMBER_ALONE.fullmatch(stated):
        return stated if len(stated) <= 200 else _opening(stated)
    titles: list[str] = []
    for paragraph in reversed(above):
        if is_remark(paragraph) or _NUMBER_ALONE.fullmatch(paragraph) or (paragraph[0] == "(" and unit_in(paragraph)):
            continue
        if not (part := _naming_part(paragraph)) or (
            titles and (part[-1] in ".:" or not (part.isupper() or part.istitle()))
        ):
            break
        titles.insert(0, part)
        if part[-1] in ".:" or not (part.isupper() or re.search(r"\d{4}", part)):
            break
    return ". ".join(titles)


def _naming_part(paragraph: str) -> str:
    if TABLE_CAPTION.match(paragraph):
        return paragraph if len(paragraph) <= 200 else _opening(paragraph)
    *earlier, last = (paragraph[start:end] for start, end in sentence_spans(paragraph))
    if _INTRODUCES.search(last):
        return last if len(last) <= 200 else ""
    most_words = 4 if last.endswith((".", "!", "?")) else 15
    is_statement = last.endswith(".") and re.search(r"\d|ed\b|\b(is|was|are|were|has|had)\b", last)
    return last if not earlier and len(last.split()) <= most_words and not is_statement else ""


def _opening(caption: str) -> str:
    """A long caption goes on to discuss the table."""
    ends = [end for _, end in sentence_spans(caption) if end > 20]
    return caption[: ends[0]] if ends and ends[0] <= 200 else ""
