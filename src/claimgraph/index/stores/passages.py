"""Cuts a long document into passages, so that its 300th page is found as easily as its first."""

import math
from collections.abc import Iterator

from claimgraph.core.records import Document, Passage

_PASSAGE_CHARACTERS = 3000
_LEAD_IN = 4


def split_passages(document: Document) -> Iterator[Passage]:
    """Passages of about equal length. Each also carries the document's opening sentence and the few before its own."""
    sentences = document.sentences
    lengths = [len(sentence.text) for sentence in sentences]
    total = sum(lengths)
    target = total / max(1, math.ceil(total / _PASSAGE_CHARACTERS))
    first = size = 0
    for last, length in enumerate(lengths, start=1):
        size += length
        if size >= target or last == len(sentences):
            before = sentences[: min(first, 1)] + sentences[max(1, first - _LEAD_IN) : first]
            yield Passage(document.id, document.title, document.source, sentences[first:last], before)
            first, size = last, 0
