"""`claimgraph evaluate`"""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from claimgraph.batch.output import check_output, open_output, partial_path
from claimgraph.batch.run import Batch
from claimgraph.cli import console, options
from claimgraph.cli.batch import Placement, open_batch
from claimgraph.cli.groups import Only, with_groups
from claimgraph.cli.options import EvidenceOptions, ModelOptions
from claimgraph.core.errors import InputError
from claimgraph.core.records import Verdict
from claimgraph.evaluation import evaluate as evaluation


@with_groups
def evaluate(
    benchmark: Annotated[Literal["fever", "scifact", "given"], typer.Argument(metavar="fever|scifact|given")],
    claims: Annotated[Path, typer.Argument(metavar="CLAIMS", help="The benchmark's claims.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="Where the official prediction rows go.")],
    *,
    corpus: Annotated[EvidenceOptions, Only("folders", "opensearch", "sources")],
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Use only the first N claims.")] = None,
    retrieved: options.Retrieved = None,
    gold_evidence: Annotated[
        bool, typer.Option("--gold-evidence", help="Also report, apart, the scores with the gold sentences added.")
    ] = False,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
    models: ModelOptions,
    placement: Placement,
) -> None:
    """Run the checker on a benchmark, and report its scores and speed.

    fever and scifact search an index of their corpus. given takes rows of claim, evidence and label.
    """
    settings = models.settings()
    if benchmark == "given" and (not corpus.is_empty or retrieved or gold_evidence):
        raise InputError(
            "`evaluate given` uses each row's own evidence. Leave out --index and --source, "
            "--retrieved and --gold-evidence."
        )
    if benchmark != "given" and corpus.is_empty:
        raise InputError(f"`evaluate {benchmark}` needs its corpus. Run `claimgraph index add`, then give --index DIR.")
    options.check_threshold(settings.threshold, retrieved)
    inputs = [claims, retrieved] if retrieved else [claims]
    check_output(output, overwrite=overwrite, inputs=[*inputs, *(corpus.sources or [])])
    broken = 0

    def on_broken(message: str) -> None:
        nonlocal broken
        broken += 1
        console.print_error(message)

    examples: Iterable[evaluation.Example] = evaluation.read_examples(benchmark, claims, limit, on_broken)
    leave_out = [*inputs, output, partial_path(output)]
    checker = corpus.checker(settings, leave_out=leave_out)
    led: list[evaluation.Example] = []
    if retrieved:
        examples = evaluation.with_retrieved(checker.corpus.stores, list(examples), retrieved)
    if gold_evidence:
        examples = list(examples)
        led = evaluation.with_gold_evidence(benchmark, checker.corpus.stores, examples, console.print_warning)
    total = _count(benchmark, claims, limit)
    command = f"evaluate {benchmark} --limit {limit}"
    with open_batch(checker, placement, command, inputs, output, overwrite=overwrite) as batch:
        if not placement.on_ray:
            checker.load()  # Before the clock, and before the progress bar, since a download shows its own.
        with open_output(output) as write, console.claims_progress(total and total + len(led)) as advance:

            def on_prediction(row: Mapping[str, Any], verdict: Verdict) -> None:
                write(row)
                advance()
                if verdict.error:
                    console.print_warning(f"{verdict.error} It is predicted as not enough info.")

            report = evaluation.evaluate(benchmark, batch, examples, on_prediction)
            if led:
                report["with_gold_evidence"] = _scores(benchmark, Batch(checker, batch.engine), led, advance)
    if not report["scored"]:
        console.print_note(f"{claims} holds no {benchmark} answers, so its claims were predicted and not scored.")
    console.print_figures(report, as_json=as_json)
    if broken:
        raise typer.Exit(console.BAD_INPUT)


def _count(benchmark: str, claims: Path, limit: int | None) -> int | None:
    """The length of the progress bar, if there is one and the file can be read twice."""
    if not (sys.stderr.isatty() and claims.is_file()):
        return None
    return sum(1 for _ in evaluation.read_examples(benchmark, claims, limit, lambda message: None))


def _scores(
    benchmark: str, batch: Batch, examples: Iterable[evaluation.Example], advance: Callable[[], None]
) -> dict[str, float]:
    outcomes = []
    for predicted in evaluation.predict(benchmark, batch, examples):
        outcomes.append(evaluation.outcome_of(benchmark, *predicted))
        advance()
    return evaluation.scores(benchmark, outcomes)
