"""How long work tells its caller what is happening."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

from claimgraph._errors import SourceWarning


def _warn(message: str) -> None:
    warnings.warn(message, SourceWarning, stacklevel=2)


@dataclass(frozen=True)
class Listener:
    """`on_file` is told how many files are done, and of how many; `on_document` is called for each document."""

    warn: Callable[[str], None] = _warn
    on_file: Callable[[int, int], None] = lambda done, total: None
    on_document: Callable[[], None] = lambda: None
