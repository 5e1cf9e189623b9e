"""The options, and the first and last steps, that the lab's commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from claimgraph._cli import console
from claimgraph._lab import defaults
from claimgraph._lab.folder import REPORT, check_folder
from claimgraph._readers.single import open_single

if TYPE_CHECKING:
    from claimgraph._lab.study import Study

Output = Annotated[Path, typer.Option(metavar="DIR", help="Where results.json, report.html and the figures go.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an earlier study in the output folder.")]
ModelName = Annotated[
    str, typer.Option(metavar="NAME|DIR", help="A Hugging Face encoder or classifier, or a trained verifier.")
]
MaxTokens = Annotated[int | None, typer.Option(metavar="N", min=8, help="The most tokens in an input (128).")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Sets all that is drawn at random.")]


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


def finish(study: "Study", output: Path, *, overwrite: bool, as_json: bool) -> None:
    study.save(output, overwrite=overwrite)
    console.print_figures(study._summary(), as_json=as_json)
    console.print_note(f"Wrote {output / REPORT}, with results.json and the figures beside it.")
