"""FEVER's page format: escaped ids, and numbered, tokenised sentences."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from claimgraph.core.records import Document, Sentence

_RARE_ESCAPES = {"-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_SPACE_BEFORE_MARK = re.compile(r" (?=[,;:!?%)\]]|\.(?!\d)|'(?:s|re|ve|ll|d|m)\b|n't\b)")


def is_fever_page(row: Mapping[str, Any]) -> bool:
    lines = row.get("lines")
    return isinstance(lines, str) and isinstance(row.get("id"), str) and (not lines or "\t" in lines)


def fever_page(row: Mapping[str, Any], source: str) -> Document:
    """The page, with FEVER's own id and sentence numbers. Its text is its sentences joined by spaces."""
    sentences: dict[int, Sentence] = {}
    start = 0
    for line in detokenise(row["lines"]).split("\n"):
        number, _, fields = line.partition("\t")
        text = fields.partition("\t")[0].strip()
        if text and number.isdecimal() and len(number) < 10 and (index := int(number)) not in sentences:
            end = start + len(text)
            sentences[index] = Sentence(index, text, start, end)
            start = end + 1
    title = _unescape(row["id"]).replace("_", " ")
    return Document(unicodedata.normalize("NFD", row["id"]), title, source, tuple(sentences.values()))


def _unescape(text: str) -> str:
    if "-" in text:
        text = text.replace("-LRB-", "(").replace("-RRB-", ")").replace("-COLON-", ":")
        if "B-" in text:
            for escape, character in _RARE_ESCAPES.items():
                text = text.replace(escape, character)
    return unicodedata.normalize("NFC", text)


def detokenise(text: str) -> str:
    text = _unescape(text)
    # A search for one character is many times faster than a replacement that finds nothing.
    if "(" in text:
        text = text.replace("( ", "(")
    if "[" in text:
        text = text.replace("[ ", "[")
    if "`" in text:
        text = text.replace("`` ", '"').replace("``", '"')
    if "'" in text:
        text = text.replace(" ''", '"').replace("''", '"')
    text = text.replace(" -- ", " – ")
    return _SPACE_BEFORE_MARK.sub("", text)
