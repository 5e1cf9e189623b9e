"""The commands that change a claim's evidence and judge it again."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.cli import console, options
from claimgraph.cli.groups import Only, with_groups
from claimgraph.cli.lab.common import Claims, Corpus, Models, Output, Overwrite, Seed, check_paths, finish, open_checker
from claimgraph.cli.options import EvidenceOptions
from claimgraph.core.errors import InputError
from claimgraph.studies import defaults

app = typer.Typer()

_FILE_NAME = re.compile(r"\S*\w\.[a-z]{2,5}")


def _is_path(evidence: str) -> bool:
    """A mistyped file name counts, so that it is an error and not evidence."""
    return os.path.exists(evidence) or bool(_FILE_NAME.fullmatch(evidence))  # noqa: PTH110


@app.command()
@with_groups
def explain(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help="One claim, in quotes.")],
    output: Output,
    evidence: Annotated[
        list[str] | None, typer.Argument(metavar="[EVIDENCE]...", help="Texts in quotes, or files and folders.")
    ] = None,
    *,
    corpus: Annotated[EvidenceOptions, Only("texts", "folders", "sources")],
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    models: Models,
) -> None:
    """One verdict opened up: its graph, and how it changes without each sentence and word."""
    check_paths(output, overwrite=overwrite)
    if not evidence and corpus.is_empty:
        raise InputError("There is no evidence. Give texts or files after the claim, or --source PATH or --index DIR.")
    sources = [*(corpus.sources or ()), *(Path(given) for given in evidence or () if _is_path(given))]
    texts = [*(given for given in evidence or () if not _is_path(given)), *(corpus.texts or ())]
    checker = open_checker(replace(corpus, sources=sources, texts=texts), models)
    from claimgraph.studies.verdicts.explanation.study import study_explanation

    study = study_explanation(checker, claim, None, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)


@app.command()
@with_groups
def robustness(
    claims: Claims,
    output: Output,
    *,
    corpus: Corpus,
    limit: options.Limit = None,
    plant: Annotated[bool, typer.Option(help="Add pages that say the opposite of the truth.")] = True,
    compare: Annotated[bool, typer.Option(help="Also judge each sentence alone, and five jointly.")] = True,
    distractors: Annotated[
        int, typer.Option(metavar="N", min=0, max=1000, help="Sentences of other rows to add to a row's own evidence.")
    ] = defaults.DISTRACTORS,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    models: Models,
) -> None:
    """What a fabricated page, or unrelated sentences, do to verdicts."""
    check_paths(output, claims, overwrite=overwrite)
    checker = open_checker(corpus, models, claims)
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
@with_groups
def weights(
    claims: Claims,
    output: Output,
    *,
    corpus: Corpus,
    limit: options.Limit = None,
    overwrite: Overwrite = False,
    as_json: options.AsJson = False,
    models: Models,
) -> None:
    """Whether a verdict rests most on the sentence with the most weight."""
    check_paths(output, claims, overwrite=overwrite)
    checker = open_checker(corpus, models, claims)
    from claimgraph.studies.verdicts.weights.study import study_weights

    study = study_weights(checker, claims, limit=limit, progress=console.TrainingObserver().progress)
    finish(study, output, overwrite=overwrite, as_json=as_json)
