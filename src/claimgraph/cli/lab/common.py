"""The options, and the first and last steps, that the lab's commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimgraph.checker import Checker
from claimgraph.cli import console
from claimgraph.cli.groups import Only
from claimgraph.cli.options import EvidenceOptions, ModelOptions
from claimgraph.readers.single import open_single
from claimgraph.studies import defaults
from claimgraph.studies.folder import REPORT, check_folder

if TYPE_CHECKING:
    from claimgraph.studies.study import Study

Output = Annotated[Path, typer.Option(metavar="DIR", help="Where results.json, report.html and the figures go.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier study in the output folder.")]
ModelName = Annotated[
    str, typer.Option(metavar="NAME|DIR", help="A Hugging Face encoder or classifier, or a trained verifier.")
]
Claims = Annotated[
    Path, typer.Argument(metavar="CLAIMS", help="Rows with their own evidence, or for --index or --source.")
]
MaxTokens = Annotated[int | None, typer.Option(metavar="N", min=8, help="The most tokens in an input (128).")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Sets all that is drawn at random.")]
Corpus = Annotated[EvidenceOptions, Only("folders", "sources")]
Models = Annotated[ModelOptions, Only("verifier", "labels", "device", "precision", "threads")]


def limit_option(help: str) -> object:
    return typer.Option(metavar="N", min=1, max=sys.maxsize, help=help)


def check_paths(output: Path, *inputs: Path | None, overwrite: bool) -> None:
    """What can be refused before a model is downloaded. A pipe can be read only once, so it waits."""
    check_folder(output, overwrite=overwrite)
    for path in inputs:
        if path and path != Path("-") and not path.is_fifo():
            with open_single(path):
                pass
    defaults.require_extra()


def open_checker(corpus: EvidenceOptions, models: ModelOptions, *claims: Path | None) -> Checker:
    """The files of `claims` are no evidence, even if they lie in a source."""
    return corpus.checker(models.settings(), leave_out=[path for path in claims if path])


def finish(study: "Study", output: Path, *, overwrite: bool, as_json: bool) -> None:
    study.save(output, overwrite=overwrite)
    console.print_figures(study._summary(), as_json=as_json)
    console.print_note(f"Wrote {output / REPORT}, with results.json and the figures beside it.")
