"""Messages, progress bars and exit codes."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.markup import escape
from rich.progress import BarColumn, Progress, ProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

from claimgraph.batch.output import json_line
from claimgraph.core.listener import Listener
from claimgraph.reports.terminal import UNWRAPPED, inert

GATE_TRIPPED = 1
BAD_INPUT = 2
COULD_NOT_RUN = 3
CLOSED_PIPE = 141

_DOCUMENTS_PER_UPDATE = 100
_SECONDS_PER_LINE = 60
_FIRST_FEW = 10
_SHOW_ALL = "CLAIMGRAPH_ALL_WARNINGS"


def stdout() -> Console:
    """Lines are wrapped only for a terminal, so that a pipe gets each citation on one."""
    return Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else UNWRAPPED)


def print_json(row: Mapping[str, Any]) -> None:
    _write(json_line(row))


def print_line(message: str) -> None:
    _write(inert(message) + "\n")


def print_figures(figures: Mapping[str, Any], *, as_json: bool) -> None:
    if as_json:
        print_json(figures)
        return
    width = max(map(len, figures))
    for name, value in figures.items():
        is_table = isinstance(value, Mapping) and value and all(isinstance(v, Mapping | list) for v in value.values())
        lines = [_shown({key: item}) for key, item in value.items()] if is_table else [_shown(value)]
        for number, line in enumerate(lines):
            _write(f"{'' if number else inert(name):<{width}}  {line}\n")


def print_note(message: str) -> None:
    _tell("", "", message)


def print_warning(message: str) -> None:
    _tell("Warning: ", "yellow", message)


def print_error(message: str) -> None:
    _tell("Error: ", "bold red", message)


@contextmanager
def first_few(tell: Callable[[str], None]) -> Iterator[Callable[[str], bool]]:
    """Tells the first few messages, and at the end a count and the last. Each call returns whether it was told."""
    count, last = 0, ""

    def add(message: str) -> bool:
        nonlocal count, last
        if count < _FIRST_FEW or os.environ.get(_SHOW_ALL):
            count = min(count + 1, _FIRST_FEW)
            tell(message)
            return True
        count, last = count + 1, message
        return False

    try:
        yield add
    finally:
        if (hidden := count - _FIRST_FEW - 1) > 0:
            tell(f"{hidden:,} more not shown. To see them all, set {_SHOW_ALL}=1.")
        if last:
            tell(last)


@contextmanager
def reading_progress() -> Iterator[Listener]:
    """A bar over the files, with a count of the documents."""
    columns = TextColumn("{task.fields[documents]:,} documents"), TimeElapsedColumn()
    with first_few(print_warning) as tell, _progress(*columns) as progress:
        task = progress.add_task("Reading", total=None, visible=False, documents=0)
        documents = 0

        def warn(message: str) -> None:
            tell(message)

        def on_file(done: int, total: int) -> None:
            progress.update(task, completed=done, total=total if total > 1 else None, visible=True, documents=documents)
            on_step("Reading")

        def on_step(words: str) -> None:
            progress.update(task, description=escape(inert(words)))

        def on_document() -> None:
            nonlocal documents
            documents += 1
            if documents % _DOCUMENTS_PER_UPDATE == 0:
                progress.update(task, documents=documents)

        yield Listener(warn, on_file, on_document, on_step)


@contextmanager
def claims_progress(total: int | None, *, hidden: bool = False) -> Iterator[Callable[[], None]]:
    with _progress(TextColumn("{task.completed:,} claims"), TimeRemainingColumn(), hidden=hidden) as progress:
        task = progress.add_task("Checking", total=total)
        yield lambda: progress.advance(task)


class TrainingObserver:
    """Shows a run on stderr. Where that is a log and not a terminal, a line now and then stands in for the bar."""

    def note(self, message: str) -> None:
        print_note(message)

    def warn(self, message: str) -> None:
        print_warning(message)

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Callable[[int], None]]:
        with _progress(TextColumn("{task.completed:,}/{task.total:,}"), TimeRemainingColumn()) as progress:
            task, done, told = progress.add_task(title, total=total), 0, time.monotonic()

            def advance(more: int) -> None:
                nonlocal done, told
                done += more
                progress.advance(task, more)
                if progress.disable and time.monotonic() - told > _SECONDS_PER_LINE:
                    print_note(f"{title}: {done:,} of {total:,}")
                    told = time.monotonic()

            yield advance


def _progress(*columns: ProgressColumn, hidden: bool = False) -> Progress:
    return Progress(
        TextColumn("{task.description}"),
        BarColumn(),
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=hidden or not sys.stderr.isatty(),
    )


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def _tell(prefix: str, style: str, message: str) -> None:
    console = Console(stderr=True, soft_wrap=True)
    with console.capture() as captured:
        console.print(Text.assemble((prefix, style), inert(message)))
    # While a bar is showing, sys.stderr is a proxy that prints above it, and a Console would go round that.
    sys.stderr.write(captured.get())


def _shown(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{_shown(name)}: {_shown(item)}" for name, item in value.items())
    if isinstance(value, list):
        return " to ".join(map(_shown, value))
    return f"{round(value, 4):g}" if isinstance(value, float) else inert(str(value))
