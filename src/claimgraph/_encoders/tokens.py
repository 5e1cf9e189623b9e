"""A tokenised pair, and batches of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]


def batches_by_length(sequences: Sequence[Tokens], budget: int) -> Iterator[list[int]]:
    """Positions in `sequences`, shortest first, in batches of at most `budget` tokens (or of one sequence)."""
    batch: list[int] = []
    size = 0
    for position in sorted(range(len(sequences)), key=lambda position: len(sequences[position].ids)):
        length = len(sequences[position].ids)
        if batch and size + length > budget:
            yield batch
            batch, size = [], 0
        batch.append(position)
        size += length
    if batch:
        yield batch
