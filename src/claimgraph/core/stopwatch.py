"""How long each stage of a batch takes."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    """It starts when it is made, and threads may share it."""

    def __init__(self) -> None:
        self._start = time.perf_counter()
        self._laps: list[tuple[str, float]] = []

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._laps.append((name, time.perf_counter() - start))

    def seconds(self) -> dict[str, float]:
        """Each stage's share of the time on the clock, so stages that ran side by side still add up to that."""
        scale = (time.perf_counter() - self._start) / (sum(lap for _, lap in self._laps) or 1)
        seconds: dict[str, float] = defaultdict(float)
        for name, lap in self._laps:
            seconds[name] += lap * scale
        return seconds
