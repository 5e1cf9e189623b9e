"""How a study tells of its progress."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]
"""Given a stage's title and size, opens a function to call with each amount that is done."""


@contextmanager
def silently(title: str, total: int) -> Iterator[Callable[[int], None]]:
    yield lambda done: None
