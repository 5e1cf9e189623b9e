"""The commands that change a claim's evidence and judge it again."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.cli.lab.common import Claims, Output, Overwrite, Seed, check_paths, finish, open_checker
from claimgraph.cli.options import DEFAULTS
from claimgraph.core.errors import InputError
from claimgraph.studies import defaults

app = typer.Typer()

_FILE_NAME = re.compile(r"\S*\w\.[a-z]{2,5}")


def _is_path(evidence: str) -> bool:
    """A mistyped file name counts, so that it is an error and not evidence."""
    return os.path.exists(evidence) or bool(_FILE_NAME.fullmatch(evidence))  # noqa: PTH110


@app.command()
def explain(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help="One claim, in quotes.")],
    output: Output,
    evidence: Annotated[
        list[str] | None, typer.Argument(metavar="[EVIDENCE]...", help="Texts in quotes, or files and folders.")
    ] = None,
    texts: options.Texts = None,
    indexes: options.Indexes = None,
    sources: options.Sources = None,
    verifier: options.Verifier = DEFAULTS.verifier,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    labels: options.Labels = None,
    device: options.Device = DEFAULTS.device,
    precision: options.Precision = DEFAULTS.precision,
    threads: options.Threads = None,
) -> None:
    """One verdict opened up: its graph, and how it changes without each sentence and word."""
    check_paths(output, overwrite=overwrite)
    if not (evidence or texts or indexes or sources):
        raise InputError("There is no evidence. Give texts or files after the claim, or --source PATH or --index DIR.")
    sources = [*(sources or ()), *(Path(given) for given in evidence or () if _is_path(given))]
    texts = [*(given for given in evidence or () if not _is_path(given)), *(texts or ())]
    checker = open_checker(sources, indexes, [], verifier, labels, device, precision, threads, texts=texts)
    from claimgraph.studies.verdicts.explanation.study import study_explanation

    study = study_explanation(checker, claim, None, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)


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
    checker = open_checker(sources, indexes, [claims], verifier, labels, device, precision, threads)
    from claimgraph.studies.verdicts.robustness.study import study_robustness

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
    checker = open_checker(sources, indexes, [claims], verifier, labels, device, precision, threads)
    from claimgraph.studies.verdicts.weights.study import study_weights

    study = study_weights(checker, claims, limit=limit, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)
