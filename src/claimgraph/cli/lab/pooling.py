"""The command that studies attention over the nodes of graphs."""

from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.cli.lab.common import Output, Overwrite, Seed, check_paths, finish
from claimgraph.studies.pooling.choices import LEAST_GRAPHS, AttentionName, NetworkName, Options

app = typer.Typer()


def _layers(text: str | None) -> list[int] | None:
    try:
        return None if text is None else [int(layer) for layer in text.split(",")]
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a list of layers, such as 1,2.", param_hint="--pool-after") from None


@app.command()
def pooling(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="colors, triangles, mnist, or a folder of graphs in the TU format.")
    ],
    output: Output,
    images: Annotated[Path | None, typer.Option(metavar="DIR", help="For mnist, the folder of its idx files.")] = None,
    methods: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Of global, unsupervised, supervised, weak and true (all but true)."),
    ] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", min=1, help="The runs of each method (3).")] = None,
    seed: Seed = 0,
    network: Annotated[NetworkName | None, typer.Option(metavar="NAME", help="gcn, gin or chebygin.")] = None,
    attention: Annotated[AttentionName | None, typer.Option(metavar="NAME", help="linear, mlp or gnn.")] = None,
    threshold: Annotated[float | None, typer.Option(metavar="P", help="Keep the nodes with more attention.")] = None,
    top_k: Annotated[float | None, typer.Option(metavar="P", help="Keep this share of the nodes instead.")] = None,
    pool_after: Annotated[str | None, typer.Option(metavar="L,L", help="The layers to pool after, from 1.")] = None,
    beta: Annotated[float | None, typer.Option(metavar="X", help="The weight of the attention loss.")] = None,
    train_graphs: Annotated[
        int | None, typer.Option(metavar="N", min=LEAST_GRAPHS, help="The most graphs to train on.")
    ] = None,
    test_graphs: Annotated[
        int | None, typer.Option(metavar="N", min=LEAST_GRAPHS, help="The most graphs in each test set.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", min=1, help="The epochs of every run.")] = None,
    max_nodes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="For a folder, train on no larger graph (the smaller half).")
    ] = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="For a folder, the settings to cross-validate (5).")
    ] = None,
    starts: Annotated[
        int, typer.Option(metavar="N", min=0, help="For colors, also train from N starting cosines, from -1 to 1.")
    ] = 0,
    depths: Annotated[bool, typer.Option("--depths", help="Also compare early pooling with deep pooling.")] = False,
    quick: Annotated[bool, typer.Option("--quick", help="A few seconds' run, to see that it works.")] = False,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    device: options.Device = "auto",
    threads: options.Threads = None,
) -> None:
    """When attention over nodes helps a graph network on larger or noisier graphs."""
    chosen = Options(
        data=data,
        images=images,
        methods=options.split_labels(methods),
        seeds=seeds,
        seed=seed,
        network=network,
        attention=attention,
        threshold=threshold,
        top_k=top_k,
        pool_after=_layers(pool_after),
        beta=beta,
        train_graphs=train_graphs,
        test_graphs=test_graphs,
        epochs=epochs,
        max_nodes=max_nodes,
        trials=trials,
        starts=starts,
        depths=depths,
        quick=quick,
    )
    check_paths(output, overwrite=overwrite)
    from claimgraph.studies.pooling.study import study_pooling

    study = study_pooling(chosen, device=device, threads=threads, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)
