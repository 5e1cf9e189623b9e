"""Cuts a text into the stretches that are marked and those between them."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

Mark = TypeVar("Mark")


def cut(text: str, marks: Iterable[tuple[int, int, Mark]]) -> Iterator[tuple[str, Mark | None]]:
    """Every character once, in order. Where marks overlap, the earlier one keeps what they share."""
    position = 0
    for start, end, mark in sorted(marks, key=lambda found: found[:2]):
        if start > position:
            yield text[position:start], None
        start = max(start, position)
        position = max(start, end)
        yield text[start:position], mark
    if position < len(text):
        yield text[position:], None
