"""The commands that study the parts of a verifier."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.cli.groups import Only, with_groups
from claimgraph.cli.lab.common import (
    Claims,
    Corpus,
    Models,
    Output,
    Overwrite,
    Seed,
    check_paths,
    finish,
    limit_option,
    open_checker,
)
from claimgraph.cli.options import ModelOptions
from claimgraph.core.errors import InputError
from claimgraph.studies import defaults

app = typer.Typer()

Train = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Other claims, to train on. Without it, CLAIMS is halved.")
]
Scored = Annotated[int | None, limit_option("The most claims to score.")]
TrainLimit = Annotated[int, limit_option("The most claims to train on.")]
Seeds = Annotated[int, typer.Option(metavar="N", min=1, max=1000, help="The heads trained of each kind.")]


@app.command()
@with_groups
def kernels(
    claims: Claims,
    output: Output,
    train: Train = None,
    *,
    corpus: Corpus,
    limit: Scored = None,
    train_limit: TrainLimit = defaults.TRAINING_CLAIMS,
    seeds: Seeds = defaults.SEEDS,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    models: Models,
) -> None:
    """Whether kernels are more focused than dot products, and whether that helps."""
    check_paths(output, claims, train, overwrite=overwrite)
    checker = open_checker(corpus, models, claims, train)
    from claimgraph.studies.verdicts.attention.kernels import study_kernels
    from claimgraph.studies.verdicts.examples import Files

    files = Files(claims, train, limit, train_limit)
    study = study_kernels(checker, files, seeds=seeds, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
@with_groups
def supervision(
    claims: Claims,
    output: Output,
    train: Train = None,
    *,
    corpus: Corpus,
    limit: Scored = None,
    train_limit: TrainLimit = defaults.TRAINING_CLAIMS,
    seeds: Seeds = defaults.SEEDS,
    pool: Annotated[
        float, typer.Option(metavar="P", help="Pooling drops nodes with no more attention.")
    ] = defaults.POOL,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    models: Models,
) -> None:
    """Whether supervised attention on five nodes carries over to 10 and 20."""
    check_paths(output, claims, train, overwrite=overwrite)
    checker = open_checker(corpus, models, claims, train)
    from claimgraph.studies.verdicts.attention.supervision import study_supervision
    from claimgraph.studies.verdicts.examples import Files

    files = Files(claims, train, limit, train_limit)
    study = study_supervision(checker, files, seeds=seeds, pool=pool, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
@with_groups
def ablate(
    claims: Claims,
    output: Output,
    train: Train = None,
    *,
    corpus: Corpus,
    limit: Scored = defaults.ABLATED_CLAIMS,
    train_limit: TrainLimit = defaults.TRAINING_CLAIMS,
    parts: Annotated[str | None, typer.Option(metavar="A,B", help=f"Of {', '.join(defaults.PARTS)}.")] = None,
    confirm: Annotated[
        int, typer.Option(metavar="N", min=0, help="The heads at each end of the ranking to remove one by one.")
    ] = defaults.CONFIRMED_HEADS,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    models: Annotated[ModelOptions, Only("verifier", "labels", "threshold", "device", "precision", "threads")],
) -> None:
    """The accuracy lost without each head, upper layer and other part of a verifier."""
    chosen = defaults.chosen_parts(parts)
    check_paths(output, claims, train, overwrite=overwrite)
    checker = open_checker(corpus, models, claims, train)
    from claimgraph.studies.verdicts.ablation.study import study_ablation
    from claimgraph.studies.verdicts.examples import Files

    files, progress = Files(claims, train, limit, train_limit), console.TrainingObserver().progress
    study = study_ablation(checker, files, parts=chosen, confirm=confirm, seed=seed, progress=progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
@with_groups
def drift(
    first: Annotated[str, typer.Argument(metavar="MODEL_A", help="A trained verifier, or any encoder.")],
    output: Output,
    second: Annotated[
        str | None, typer.Argument(metavar="[MODEL_B]", help="By default the one that MODEL_A was trained from.")
    ] = None,
    claims: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled claims to read, in place of generated ones.")
    ] = None,
    *,
    corpus: Corpus,
    sentences: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Files for the tasks of `lab probe`. Repeatable.")
    ] = None,
    tasks: Annotated[str | None, typer.Option(metavar="A,B", help="Which of them, such as SentLen,BShift.")] = None,
    limit: Annotated[int | None, limit_option("The most claims, and about how many sentences a task takes.")] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    models: Annotated[ModelOptions, Only("device", "threads")],
) -> None:
    """What training changed in an encoder's attention, and in what each layer knows."""
    check_paths(output, claims, *(path for path in sentences or () if not path.is_dir()), overwrite=overwrite)
    if not corpus.is_empty and not claims:
        raise InputError("--index and --source hold the evidence of claims. Give those with --claims FILE.")
    checker = open_checker(corpus, models, claims)
    from claimgraph.studies.verdicts.drift.models import load_both
    from claimgraph.studies.verdicts.drift.study import study_drift

    study = study_drift(
        *load_both(first, second, device=models.device, threads=models.threads),
        checker,
        claims=claims,
        limit=limit,
        sentences=sentences or [],
        tasks=tasks,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    finish(study, output, overwrite=overwrite, as_json=as_json)
