"""The commands that study layers."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.cli.lab.common import ModelName, Output, Overwrite, Seed, check_paths, finish, limit_option
from claimgraph.studies import defaults
from claimgraph.studies.layers.agreement.sentences import paired_files
from claimgraph.studies.layers.probe.tasks import TASKS, chosen_tasks

app = typer.Typer()

Quick = Annotated[
    bool, typer.Option("--quick", help=f"A trial: {defaults.QUICK_EXAMPLES} examples, and little training.")
]
Sentences = Annotated[int | None, limit_option(f"The most sentences to sample ({defaults.SENTENCES}).")]
Standardise = Annotated[bool, typer.Option(help="Scale each of the probe's inputs to mean 0 and variance 1.")]


@app.command()
def spans(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Bracketed trees, or CoNLL-2000 chunks.")],
    output: Output,
    model: ModelName = defaults.MODEL,
    limit: Annotated[int | None, limit_option(f"The most spans to sample ({defaults.SPANS}).")] = None,
    quick: Quick = False,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """How well each layer tells the kinds of phrase apart."""
    check_paths(output, *paths, overwrite=overwrite)
    from claimgraph.studies.layers.spans.study import study_spans
    from claimgraph.studies.model import Model

    study = study_spans(
        Model.load(model, device=device, threads=threads),
        paths,
        limit=limit,
        quick=quick,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    finish(study, output, overwrite=overwrite, as_json=as_json)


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
    from claimgraph.studies.layers.probe.study import study_probe
    from claimgraph.studies.model import Model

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


@app.command()
def agreement(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="NAME.text, with NAME.gold beside it.")],
    output: Output,
    model: ModelName = defaults.MODEL,
    limit: Sentences = None,
    standardise: Standardise = True,
    quick: Quick = False,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Subject-verb agreement by layer and by number of attractors."""
    check_paths(output, *paired_files(path), overwrite=overwrite)
    from claimgraph.studies.layers.agreement.study import study_agreement
    from claimgraph.studies.model import Model

    study = study_agreement(
        Model.load(model, device=device, threads=threads),
        path,
        limit=limit,
        standardise=standardise,
        quick=quick,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
def composition(
    paths: Annotated[list[Path], typer.Argument(metavar="FILE...", help="SNLI's JSON Lines, or bracketed trees.")],
    output: Output,
    model: ModelName = defaults.MODEL,
    limit: Sentences = None,
    filler_width: Annotated[
        int, typer.Option(metavar="N", min=1, max=4096, help="The width of a word's vector in the network.")
    ] = defaults.FILLER_WIDTH,
    quick: Quick = False,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Which of six schemes of roles best describes each layer."""
    check_paths(output, *paths, overwrite=overwrite)
    from claimgraph.studies.layers.composition.study import study_composition
    from claimgraph.studies.model import Model

    study = study_composition(
        Model.load(model, device=device, threads=threads),
        paths,
        limit=limit,
        filler_width=filler_width,
        quick=quick,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    if doubt := study._doubt():
        console.print_warning(f"Do not rank the schemes. {doubt}")
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
def tree(
    output: Output,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="A sentence; by default the paper's.")] = None,
    model: ModelName = defaults.MODEL,
    head: Annotated[str | None, typer.Option(metavar="L-H", help="The attention head (2-11).")] = None,
    root: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The root's number, from 1; by default the best one.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """The dependency tree that one head's attention implies."""
    check_paths(output, overwrite=overwrite)
    from claimgraph.studies.layers.dependencies import study_tree
    from claimgraph.studies.model import Model

    study = study_tree(Model.load(model, device=device, threads=threads), text, head=head, root=root)
    finish(study, output, overwrite=overwrite, as_json=as_json)
