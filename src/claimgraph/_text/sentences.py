"""Sentence spans."""

from collections.abc import Iterator

import sentencex


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, without the white space round it."""
    for boundary in sentencex.get_sentence_boundaries("en", text):
        piece = boundary["text"]
        if stripped := piece.strip():
            start = boundary["start_index"] + len(piece) - len(piece.lstrip())
            yield start, start + len(stripped)
