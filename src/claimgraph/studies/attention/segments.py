"""Cuts plain text into pairs of passages, as the code of Clark et al. does."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from claimgraph.readers.single import open_single
from claimgraph.studies.inputs import Input, Tokeniser
from claimgraph.text.sentences import sentence_spans

LONE = "lone_sentences"


def read_segments(
    path: Path, tokenise: Tokeniser, max_tokens: int, seed: int, dropped: Counter[str]
) -> Iterator[Input]:
    """Sentences of one document are gathered until they fill an input, then parted at a random boundary.

    A sentence that fills one alone, or is left over at its document's end, makes no pair, and is counted in `dropped`.
    """
    room, draw = tokenise.room(max_tokens, paired=True), random.Random(seed)
    for sentences in _gathered(path, tokenise, room):
        if len(sentences) == 1:
            dropped[LONE] += 1
            continue
        cut = draw.randrange(1, len(sentences))
        first, second = (tokenise.pieces(" ".join(part)) for part in (sentences[:cut], sentences[cut:]))
        for _ in range(len(first) + len(second) - room):
            max(second, first, key=len).pop(draw.choice((0, -1)))
        yield tokenise.join(first, second)


def _gathered(path: Path, tokenise: Tokeniser, room: int) -> Iterator[list[str]]:
    sentences: list[str] = []
    size = 0
    for sentence in _sentences(path):
        if sentence and (length := len(tokenise.pieces(sentence))):
            sentences.append(sentence)
            size += length
        if sentences and (sentence is None or size >= room):
            yield sentences
            sentences, size = [], 0


def _sentences(path: Path) -> Iterator[str | None]:
    """A line is a paragraph. None ends a document, as a blank line does."""
    with open_single(path) as file, file.open_text() as stream:
        for line in stream:
            if paragraph := " ".join(line.strip("\ufeff\0\x1a").split()):
                yield from (paragraph[start:end] for start, end in sentence_spans(paragraph))
            else:
                yield None
    yield None
