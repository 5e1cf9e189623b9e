"""`claimgraph score`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from claimgraph.cli import console, options
from claimgraph.evaluation.scoring import score_rows
from claimgraph.readers.json_rows import read_json_rows


def score(
    benchmark: Annotated[Literal["fever", "scifact"], typer.Argument(metavar="fever|scifact")],
    predictions: Annotated[Path, typer.Argument(metavar="PREDICTIONS", help="Rows in the official format.")],
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The benchmark's claims with their answers.")],
    by_position: Annotated[bool, typer.Option("--by-position", help="Pair rows in order, not by id.")] = False,
    max_evidence: Annotated[int, typer.Option(metavar="N", min=0, help="FEVER: lines counted; 0 for all.")] = 5,
    as_json: options.AsJson = False,
) -> None:
    """Score predictions with a benchmark's official metrics."""
    guesses, answers = list(read_json_rows(predictions)), list(read_json_rows(gold))
    if not by_position and len(answers) > 1 and len({str(row.get("id")) for _, row in answers}) == 1:
        console.print_warning(f"The rows of {gold} have no ids of their own, so they are paired in order.")
        by_position = True
    scores = score_rows(benchmark, guesses, answers, by_position=by_position, max_evidence=max_evidence or None)
    console.print_figures(scores, as_json=as_json)
