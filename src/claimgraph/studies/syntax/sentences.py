"""The sentences of a syntax study, and which of them are held out."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.readers.names import printable
from claimgraph.studies.inputs import Input, Tokeniser
from claimgraph.studies.treebank import Word, read_treebank

_BLOCK = 50
_HELD_OUT_EVERY = 5


class Parsed(NamedTuple):
    """`reported` is False for the sentences of a separate training file."""

    words: Sequence[Word]
    input: Input
    reported: bool
    held_out: bool


def read_sentences(
    path: Path, training: Path | None, tokenise: Tokeniser, max_tokens: int, limit: int | None
) -> tuple[list[Parsed], dict[str, int]]:
    """The sentences, and how many were dropped.

    Without a training file, every fifth block of 50 sentences is held out. Blocks keep most of a document on one side.
    """
    dropped = Counter(too_long=0, with_an_invisible_word=0)
    room = tokenise.room(max_tokens, paired=False)

    def read(source: Path) -> list[tuple[list[Word], Input]]:
        kept = []
        for sentence in islice(read_treebank(source), limit):
            pieces = tokenise.sentence_pieces(sentence.words)
            if pieces is None or len(pieces) > room:
                dropped["too_long" if pieces else "with_an_invisible_word"] += 1
            else:
                kept.append((sentence.words, tokenise.join(pieces)))
        if not kept:
            raise InputError(
                f"{printable(source)} has no sentence that fits in {max_tokens} tokens. Raise --max-tokens."
            )
        return kept

    own = read(path)
    if training:
        parsed = [Parsed(*pair, True, True) for pair in own] + [Parsed(*pair, False, False) for pair in read(training)]
    else:
        block = max(1, min(_BLOCK, len(own) // (2 * _HELD_OUT_EVERY)))
        parsed = [Parsed(*pair, True, (place // block + 1) % _HELD_OUT_EVERY == 0) for place, pair in enumerate(own)]
    return parsed, dict(dropped)
