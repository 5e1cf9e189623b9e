"""What `verify`, `check` and `evaluate` share for a long run: where it runs, and resuming."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from claimgraph.batch.description import describe_run
from claimgraph.batch.journal import open_journal
from claimgraph.batch.output import is_stream
from claimgraph.batch.run import Batch
from claimgraph.checker import Checker
from claimgraph.cli import console
from claimgraph.core.errors import InputError
from claimgraph.core.extras import require_extra


@dataclass(frozen=True, kw_only=True)
class Placement:
    engine: Annotated[
        Literal["local", "ray"] | None,
        typer.Option(metavar="local|ray", help="Run in this process (the default), or on Ray Data."),
    ] = None
    ray_address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Join this Ray cluster, in place of starting a local one.")
    ] = None
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=sys.maxsize, help="Ray's workers; by default one for each core."),
    ] = None

    def __post_init__(self) -> None:
        if self.on_ray:
            require_extra("ray", "ray", "pyarrow", "pandas")
        elif self.workers or self.ray_address:
            raise InputError("--workers and --ray-address are for Ray. Add --engine ray, or leave them out.")

    @property
    def on_ray(self) -> bool:
        return self.engine == "ray" or (self.engine is None and self.ray_address is not None)


@contextmanager
def open_batch(
    checker: Checker,
    placement: Placement,
    command: str,
    inputs: Sequence[str | Path],
    output: Path | None,
    *,
    overwrite: bool,
) -> Iterator[Batch]:
    """Finish `output` inside the block."""
    if placement.on_ray and checker.corpus.wikipedia:
        raise InputError("Ray's workers would outrun the site's rate limit. Index a dump, or leave out --engine ray.")
    if placement.on_ray and checker.settings.device not in ("auto", "cpu"):
        raise InputError("Ray's workers run on CPUs. Leave out --device, or --engine ray.")
    batch = Batch(checker)
    with ExitStack() as stack:
        if output and not is_stream(output):
            describe = partial(describe_run, checker, command, inputs)
            batch.journal = stack.enter_context(open_journal(output, describe, overwrite=overwrite))
            if done := batch.journal.rows_left():
                console.print_note(f"Resuming {output} after row {done:,}.")
        if placement.on_ray:
            from claimgraph.batch.cluster import open_ray

            ray = open_ray(placement.ray_address, placement.workers, checker.settings.threads)
            batch.engine = stack.enter_context(ray)
        yield batch
