"""The commands that study layers."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph._cli import console, options
from claimgraph._cli.lab.common import ModelName, Output, Overwrite, Seed, check_paths, finish, limit_option
from claimgraph._lab import defaults
from claimgraph._lab.layers.probe.tasks import TASKS, chosen_tasks

app = typer.Typer()

Quick = Annotated[
    bool, typer.Option("--quick", help=f"A trial: {defaults.QUICK_EXAMPLES} examples, and little training.")
]
Standardise = Annotated[bool, typer.Option(help="Scale each of the probe's inputs to mean 0 and variance 1.")]


@app.command()
def probe(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="SentEval's probing files or their folder, or trees.")
    ],
    output: Output,
    model: ModelName = defaults.MODEL,
    tasks: Annotated[str | None, typer.Option(metavar="NAMES", help=f"Some of {', '.join(TASKS)}.")] = None,
    limit: Annotated[int | None, limit_option(f"About N sentences a task ({defaults.TASK_SENTENCES}).")] = None,
    standardise: Standardise = True,
    quick: Quick = False,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Ten sentence tasks by layer, against an untrained encoder."""
    check_paths(output, *(path for path in paths if not path.is_dir()), overwrite=overwrite)
    chosen = chosen_tasks(tasks)
    from claimgraph._lab.layers.probe.study import study_probe
    from claimgraph._lab.model import Model

    study = study_probe(
        Model.load(model, device=device, threads=threads),
        paths,
        tasks=chosen,
        limit=limit,
        standardise=standardise,
        quick=quick,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    for name, reason in study.skipped.items():
        console.print_warning(f"{name} was skipped: {reason}.")
    finish(study, output, overwrite=overwrite, as_json=as_json)
