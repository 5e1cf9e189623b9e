"""Cuts documents into runs of whole sentences that fit the model."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from claimgraph.studies.coreference.mentions import Document, Mention
from claimgraph.studies.inputs import Input, Tokeniser
from claimgraph.studies.pieces import Piece


class Window(NamedTuple):
    """The mentions are in the order of their head words, and their places count the input's words, [CLS] first."""

    document: int
    input: Input
    mentions: list[Mention]


def windows(
    document: Document, number: int, tokenise: Tokeniser, max_tokens: int, dropped: Counter[str]
) -> Iterator[Window]:
    """A sentence that cannot be read ends its window, and is counted in `dropped`."""
    room = tokenise.room(max_tokens, paired=False)
    pieces: list[Piece] = []
    start = end = 0

    def window() -> Window:
        shift = 1 - start
        own = [mention for mention in document.mentions if start <= mention.head < end]
        moved = [one._replace(start=one.start + shift, end=one.end + shift, head=one.head + shift) for one in own]
        return Window(number, tokenise.join(pieces), moved)

    for sentence in document.sentences:
        more = tokenise.sentence_pieces(sentence.words, opens=not pieces)
        if pieces and (more is None or len(pieces) + len(more) > room):
            yield window()
            pieces, start, more = [], end, tokenise.sentence_pieces(sentence.words)
        end += len(sentence.words)
        if more is None or len(more) > room:
            dropped["too_long" if more else "with_an_invisible_word"] += 1
            start = end
        else:
            pieces += more
    if pieces:
        yield window()
