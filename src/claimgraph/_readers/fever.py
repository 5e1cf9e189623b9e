"""FEVER's page format: escaped ids, and numbered, tokenised sentences."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from claimgraph._records import Document, Sentence

_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "-COLON-": ":"}
_SPACING = {"( ": "(", "[ ": "[", "`` ": '"', " ''": '"', "``": '"', "''": '"', " -- ": " – "}
_SPACE_BEFORE_MARK = re.compile(r" (?=[,;:!?%)\]]|\.(?!\d)|'(?:s|re|ve|ll|d|m)\b|n't\b)")


def is_fever_page(row: Mapping[str, Any]) -> bool:
    lines = row.get("lines")
    return isinstance(lines, str) and isinstance(row.get("id"), str) and (not lines or "\t" in lines)


def fever_page(row: Mapping[str, Any], source: str) -> Document:
    """The page, with FEVER's own id and sentence numbers. Its text is its sentences joined by spaces."""
    sentences: dict[int, Sentence] = {}
    start = 0
    for line in _detokenise(row["lines"]).split("\n"):
        number, _, fields = line.partition("\t")
        text = fields.partition("\t")[0].strip()
        if text and number.isdecimal() and int(number) not in sentences:
            sentences[int(number)] = Sentence(int(number), text, start, start + len(text))
            start += len(text) + 1
    title = _unescape(row["id"]).replace("_", " ")
    return Document(unicodedata.normalize("NFD", row["id"]), title, source, tuple(sentences.values()))


def _unescape(text: str) -> str:
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    return unicodedata.normalize("NFC", text)


def _detokenise(text: str) -> str:
    text = _unescape(text)
    for spaced, closed in _SPACING.items():
        text = text.replace(spaced, closed)
    return _SPACE_BEFORE_MARK.sub("", text)
