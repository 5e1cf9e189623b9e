"""`claimgraph evaluate`"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from claimgraph._batch.output import check_output, open_output, partial_path
from claimgraph._cli import console, options
from claimgraph._cli.options import DEFAULTS
from claimgraph._errors import InputError
from claimgraph._evaluation import evaluate as evaluation
from claimgraph._records import Verdict
from claimgraph._settings import Settings


def evaluate(
    benchmark: Annotated[Literal["fever", "scifact", "given"], typer.Argument(metavar="fever|scifact|given")],
    claims: Annotated[Path, typer.Argument(metavar="CLAIMS", help="The benchmark's claims.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where the official prediction rows go.")],
    indexes: options.Indexes = None,
    sources: options.Sources = None,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Use only the first N claims.")] = None,
    retrieved: options.Retrieved = None,
    gold_evidence: Annotated[
        bool, typer.Option("--gold-evidence", help="Also report, apart, the scores with the gold sentences added.")
    ] = False,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
    min_confidence: options.MinConfidence = DEFAULTS.min_confidence,
    verifier: options.Verifier = DEFAULTS.verifier,
    labels: options.Labels = None,
    ranker: options.Ranker = DEFAULTS.ranker,
    candidates: options.Candidates = DEFAULTS.candidates,
    threshold: options.Threshold = DEFAULTS.threshold,
    device: options.Device = DEFAULTS.device,
    precision: options.Precision = DEFAULTS.precision,
    threads: options.Threads = None,
) -> None:
    """Run the checker on a benchmark, and report its scores and speed.

    fever and scifact search an index of their corpus. given takes rows of claim, evidence and label.
    """
    settings = Settings(
        verifier=verifier,
        labels=options.split_labels(labels),
        ranker=ranker,
        candidates=candidates,
        threshold=threshold,
        min_confidence=min_confidence,
        device=device,
        precision=precision,
        threads=threads,
    )
    if benchmark == "given" and (indexes or sources or retrieved or gold_evidence):
        raise InputError(
            "`evaluate given` uses each row's own evidence. Leave out --index and --source, "
            "--retrieved and --gold-evidence."
        )
    if benchmark != "given" and not (indexes or sources):
        raise InputError(f"`evaluate {benchmark}` needs its corpus. Run `claimgraph index add`, then give --index DIR.")
    options.check_threshold(threshold, retrieved)
    inputs = [claims, retrieved] if retrieved else [claims]
    check_output(output, overwrite=overwrite, inputs=[*inputs, *(sources or [])])
    problems: list[str] = []

    def on_problem(message: str) -> None:
        problems.append(message)
        console.print_error(message)

    examples = evaluation.read_examples(benchmark, claims, limit, on_problem)
    if all(example.gold is None for example in examples):
        console.print_note(f"{claims} holds no {benchmark} answers, so its claims are predicted and not scored.")
    leave_out = [*inputs, output, partial_path(output)]
    checker = options.make_checker(sources, indexes, None, encoding=None, settings=settings, leave_out=leave_out)
    if retrieved:
        examples = evaluation.with_retrieved(checker._stores, examples, retrieved)
    led = (
        evaluation.with_gold_evidence(benchmark, checker._stores, examples, console.print_warning)
        if gold_evidence
        else []
    )
    checker._load()  # Before the progress bar, since a download shows its own.
    with open_output(output) as write, console.claims_progress(len(examples) + len(led)) as advance:

        def on_prediction(row: Mapping[str, Any], verdict: Verdict) -> None:
            write(row)
            advance()
            if verdict.error:
                console.print_warning(f"{verdict.error} It is predicted as not enough info.")

        report = evaluation.evaluate(benchmark, checker, examples, on_prediction)
        if led:
            outcomes = evaluation.predict(benchmark, checker, led, lambda *_: advance())
            report["with_gold_evidence"] = evaluation.scores(benchmark, outcomes)
    console.print_figures(report, as_json=as_json)
    if problems:
        raise typer.Exit(console.BAD_INPUT)
