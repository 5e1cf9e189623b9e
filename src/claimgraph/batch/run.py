"""A run over many rows: what is done to each, where, and what a stopped run has done already."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, tee
from typing import Any, Generic, Protocol, TypeVar

from claimgraph.batch.journal import Journal
from claimgraph.checker import Checker
from claimgraph.core.files import digest
from claimgraph.readers.claim_rows import ClaimRow

Item = TypeVar("Item")
Result = TypeVar("Result")

Work = Callable[[Checker, Iterable[Item]], Iterator[Result]]
"""Gives one result for each item, in order. It must pickle, to reach a worker."""


@dataclass(frozen=True)
class Task(Generic[Item, Result]):
    """`store` turns a result into JSON values, and `revive` turns them back."""

    work: Work[Item, Result]
    row: Callable[[Item], ClaimRow]
    store: Callable[[Result], Any]
    revive: Callable[[Any], Result]


class Engine(Protocol):
    def __call__(self, work: Work[Item, Result], checker: Checker, items: Iterable[Item]) -> Iterator[Result]: ...


def in_process(work: Work[Item, Result], checker: Checker, items: Iterable[Item]) -> Iterator[Result]:
    return work(checker, items)


@dataclass
class Batch:
    """`resumed` counts the rows that came from the journal."""

    checker: Checker
    engine: Engine = in_process
    journal: Journal | None = None
    resumed: int = 0

    def run(self, task: Task[Item, Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
        """Each item with its result, in order."""
        items = iter(items)
        for item in items:
            if self.journal is None or (stored := self.journal.replay(_key(task.row(item)))) is None:
                yield from self._work(task, chain([item], items))
                return
            self.resumed += 1
            yield item, task.revive(stored)
        if self.journal:
            self.journal.replay(None)  # The stopped run must not have had more rows.

    def _work(self, task: Task[Item, Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
        items, ahead = tee(items)
        for result, item in zip(self.engine(task.work, self.checker, ahead), items, strict=True):
            if self.journal:
                self.journal.add(_key(task.row(item)), task.store(result))
            yield item, result


def _key(row: ClaimRow) -> str:
    return digest([row.id, row.claim, row.evidence, row.question, bool(row.error)])
