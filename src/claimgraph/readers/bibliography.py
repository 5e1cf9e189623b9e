"""Leaves out a document's list of references: the titles of other works are not its author's statements."""

import re
from collections.abc import Sequence
from dataclasses import replace

from claimgraph.core.records import Document, Sentence
from claimgraph.text.literals import ADDRESS
from claimgraph.text.references import YEAR, is_list_heading, names_work

_MARK = re.compile(rf"\b{YEAR}[a-z]?\b|{ADDRESS}|\bn\.d\.")
_LONGEST_ENTRY = 90


def without_bibliography(document: Document) -> Document:
    sentences, dropped, end = document.sentences, set[int](), 0
    for start, sentence in enumerate(sentences):
        opens_section = not start or sentence.heading != sentences[start - 1].heading
        if start >= end and (is_list_heading(sentence.text) or (opens_section and is_list_heading(sentence.heading))):
            end = start + _length(sentences[start:])
            dropped.update(range(start, end))
    kept = (sentence for number, sentence in enumerate(sentences) if number not in dropped)
    return replace(document, sentences=tuple(kept)) if dropped else document


def _length(sentences: Sequence[Sentence]) -> int:
    """The list goes on while years and addresses come thick, and to the end of the last one's paragraph."""
    length = words = 0
    for number, sentence in enumerate(sentences):
        words += sentence.text.count(" ") + 1
        if sentence.heading != sentences[0].heading or words > _LONGEST_ENTRY:
            break
        if _MARK.search(sentence.text):
            length, words = number + 1, 0
        elif length == number > 0 and sentence.start - sentences[number - 1].end < 2:
            length += 1
    return length if names_work(" ".join(sentence.text for sentence in sentences[: min(length, 30)])) else 0
