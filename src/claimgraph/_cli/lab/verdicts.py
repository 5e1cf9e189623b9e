"""The commands that study a verifier's verdicts."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph._cli import console, options
from claimgraph._cli.lab.common import Output, Overwrite, Seed, check_paths, finish
from claimgraph._cli.options import DEFAULTS
from claimgraph._lab import defaults
from claimgraph._settings import Settings

app = typer.Typer()

Claims = Annotated[
    Path, typer.Argument(metavar="CLAIMS", help="Rows with their own evidence, or for --index or --source.")
]


@app.command()
def robustness(
    claims: Claims,
    output: Output,
    indexes: options.Indexes = None,
    sources: options.Sources = None,
    verifier: options.Verifier = DEFAULTS.verifier,
    limit: options.Limit = None,
    plant: Annotated[bool, typer.Option(help="Add pages that say the opposite of the truth.")] = True,
    compare: Annotated[bool, typer.Option(help="Also judge each sentence alone, and five jointly.")] = True,
    distractors: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, help="Sentences of other rows to add to a row's own evidence.")
    ] = defaults.DISTRACTORS,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    labels: options.Labels = None,
    device: options.Device = DEFAULTS.device,
    precision: options.Precision = DEFAULTS.precision,
    threads: options.Threads = None,
) -> None:
    """What a fabricated page, or unrelated sentences, do to verdicts."""
    check_paths(output, claims, overwrite=overwrite)
    settings = Settings(
        verifier=verifier, labels=options.split_labels(labels), device=device, precision=precision, threads=threads
    )
    checker = options.make_checker(sources, indexes, None, encoding=None, settings=settings, leave_out=[claims])
    from claimgraph._lab.verdicts.robustness.study import study_robustness

    study = study_robustness(
        checker,
        claims,
        limit=limit,
        plant=plant,
        compare=compare,
        distractors=distractors,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
def weights(
    claims: Claims,
    output: Output,
    indexes: options.Indexes = None,
    sources: options.Sources = None,
    verifier: options.Verifier = DEFAULTS.verifier,
    limit: options.Limit = None,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    labels: options.Labels = None,
    device: options.Device = DEFAULTS.device,
    precision: options.Precision = DEFAULTS.precision,
    threads: options.Threads = None,
) -> None:
    """Whether a verdict rests most on the sentence with the most weight."""
    check_paths(output, claims, overwrite=overwrite)
    settings = Settings(
        verifier=verifier, labels=options.split_labels(labels), device=device, precision=precision, threads=threads
    )
    checker = options.make_checker(sources, indexes, None, encoding=None, settings=settings, leave_out=[claims])
    from claimgraph._lab.verdicts.weights.study import study_weights

    study = study_weights(checker, claims, limit=limit, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)
