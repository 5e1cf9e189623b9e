"""The commands that study attention heads."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.cli.lab.common import MaxTokens, ModelName, Output, Overwrite, Seed, check_paths, finish, limit_option
from claimgraph.studies import defaults

app = typer.Typer()

Pooling = Annotated[
    defaults.Pooling, typer.Option(metavar="NAME", help="How a word's pieces attend as one: mean, first or max.")
]


@app.command()
def attention(
    segments: Annotated[
        Path, typer.Option(metavar="FILE", help="Text with a paragraph a line, and a blank line between documents.")
    ],
    output: Output,
    model: ModelName = defaults.MODEL,
    limit: Annotated[int, limit_option("The most segments to read.")] = defaults.SEGMENTS,
    max_tokens: MaxTokens = None,
    segment_ids: Annotated[
        defaults.SegmentIds, typer.Option(metavar="NAME", help="zero, as published; pair; or auto: pair if fine-tuned.")
    ] = "auto",
    gradient_limit: Annotated[
        int, typer.Option(metavar="N", min=0, help="The most segments for the gradient test; 0 turns it off.")
    ] = defaults.GRADIENT_SEGMENTS,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """What each head attends to, how broadly, and which heads are alike."""
    check_paths(output, segments, overwrite=overwrite)
    from claimgraph.studies.attention.study import study_attention
    from claimgraph.studies.model import Model

    study = study_attention(
        Model.load(model, device=device, threads=threads),
        segments,
        limit=limit,
        max_tokens=max_tokens,
        segment_ids=segment_ids,
        gradient_limit=gradient_limit,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
def view(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="The input; for a verifier, the claim.")],
    output: Output,
    second: Annotated[
        str | None, typer.Argument(metavar="[SECOND]", help="A second text; for a verifier, the evidence.")
    ] = None,
    model: ModelName = defaults.MODEL,
    title: Annotated[str, typer.Option(metavar="TEXT", help="For a verifier, the title of the evidence.")] = "",
    head: Annotated[str | None, typer.Option(metavar="L-H", help="The head to show first, such as 8-11.")] = None,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Write an interactive, offline page of the attention on one input."""
    check_paths(output, overwrite=overwrite)
    if options.names_a_path(text):
        console.print_warning(f"TEXT is read as text, and {text} is a path. To view the file, pass its content.")
    from claimgraph.studies.model import Model
    from claimgraph.studies.viewer.study import study_view

    study = study_view(Model.load(model, device=device, threads=threads), text, second, title=title, head=head)
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
def syntax(
    treebank: Annotated[Path, typer.Argument(metavar="TREEBANK", help="CoNLL-U or CoNLL-X.")],
    output: Output,
    model: ModelName = defaults.MODEL,
    train: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A treebank to train on. By default a fifth is held out.")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="GloVe vectors for the probes, in place of the model's own.")
    ] = None,
    probes: Annotated[bool, typer.Option(help="Train the probes over all heads, which takes most of the time.")] = True,
    limit: Annotated[int | None, limit_option("Use only the first N sentences.")] = None,
    min_count: Annotated[
        int, typer.Option(metavar="N", min=1, help="Leave out a relation with fewer words.")
    ] = defaults.MIN_COUNT,
    max_tokens: MaxTokens = None,
    pooling: Pooling = "mean",
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Each head as a predictor of dependencies, and probes over all heads."""
    check_paths(output, treebank, train, vectors, overwrite=overwrite)
    from claimgraph.studies.model import Model
    from claimgraph.studies.syntax.study import study_syntax

    study = study_syntax(
        Model.load(model, device=device, threads=threads),
        treebank,
        train=train,
        vectors=vectors,
        probes=probes,
        limit=limit,
        min_count=min_count,
        max_tokens=max_tokens,
        pooling=pooling,
        seed=seed,
        progress=console.TrainingObserver().progress,
    )
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
def coreference(
    treebank: Annotated[Path, typer.Argument(metavar="TREEBANK", help="CoNLL-U with Entity marks.")],
    output: Output,
    model: ModelName = defaults.MODEL,
    limit: Annotated[int | None, limit_option("Use only the first N documents.")] = None,
    max_tokens: MaxTokens = None,
    pooling: Pooling = "mean",
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """Each head as a picker of antecedents, against three baselines."""
    check_paths(output, treebank, overwrite=overwrite)
    from claimgraph.studies.coreference.study import study_coreference
    from claimgraph.studies.model import Model

    study = study_coreference(
        Model.load(model, device=device, threads=threads),
        treebank,
        limit=limit,
        max_tokens=max_tokens,
        pooling=pooling,
        progress=console.TrainingObserver().progress,
    )
    finish(study, output, overwrite=overwrite, as_json=as_json)
