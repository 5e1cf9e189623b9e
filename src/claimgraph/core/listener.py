"""How long work tells its caller what is happening."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

from claimgraph.core.errors import SourceWarning


def _warn(message: str) -> None:
    warnings.warn(message, SourceWarning, stacklevel=2)


@dataclass(frozen=True)
class Listener:
    """`on_file` is told how many files are done, and of how many; `on_document` is called for each document;
    `on_step` is told what slow work is in hand."""

    warn: Callable[[str], None] = _warn
    on_file: Callable[[int, int], None] = lambda done, total: None
    on_document: Callable[[], None] = lambda: None
    on_step: Callable[[str], None] = lambda words: None

    def keeping(self, messages: list[str]) -> "Listener":
        """The same listener, which also adds each warning to the list."""

        def warn(message: str) -> None:
            messages.append(message)
            self.warn(message)

        return replace(self, warn=warn)
