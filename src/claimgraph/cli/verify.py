"""`claimgraph verify`"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from claimgraph.batch.claims import result_row, verifying
from claimgraph.batch.output import check_output, open_output, partial_path
from claimgraph.cli import console, options
from claimgraph.cli.batch import Placement, open_batch
from claimgraph.cli.groups import with_groups
from claimgraph.cli.options import EvidenceOptions, ModelOptions
from claimgraph.core.errors import InputError
from claimgraph.core.records import Verdict
from claimgraph.readers.claim_rows import ClaimRow
from claimgraph.readers.claims import read_claims
from claimgraph.reports.terminal import print_verdict, summary


@with_groups
def verify(
    claims: Annotated[list[str] | None, typer.Argument(metavar="[CLAIM]...", help="Claims, each in quotes.")] = None,
    claims_file: Annotated[
        Path | None,
        typer.Option("--claims", metavar="FILE", help="Claims as text, CSV, TSV, JSON or JSON Lines; - for stdin."),
    ] = None,
    *,
    evidence: EvidenceOptions,
    as_json: options.AsJson = False,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the verdicts as JSON Lines.")] = None,
    overwrite: options.Overwrite = False,
    models: ModelOptions,
    placement: Placement,
) -> None:
    """Say whether the evidence supports or refutes each claim.

    With no other evidence, each row of the claims file is checked against its own "evidence".
    """
    settings = models.settings()
    own_evidence = evidence.is_empty
    if own_evidence and claims:
        raise InputError(options.NO_EVIDENCE)
    rows = _rows(claims or [], claims_file, evidence.encoding)
    leave_out = [Path("/dev/stdin") if claims_file == Path("-") else claims_file] if claims_file else []
    if output:
        check_output(output, overwrite=overwrite, inputs=[*leave_out, *(evidence.sources or [])])
        leave_out += [output, partial_path(output)]
    checker = evidence.checker(settings, leave_out=leave_out)
    inputs: list[str | Path] = [*(claims or ()), *filter(None, [claims_file])]
    with open_batch(checker, placement, "verify", inputs, output, overwrite=overwrite) as batch:
        results = batch.run(verifying(own_evidence=own_evidence), rows)
        total = _count(claims or [], claims_file, evidence.encoding)
        outcomes = _emit(results, output, as_json=as_json, total=total)
    if output or outcomes.total() > 1:
        console.print_note(summary(outcomes) + (f". Written to {output}" if output else ""))
    if outcomes["unchecked"]:
        raise typer.Exit(console.BAD_INPUT)


def _rows(claims: list[str], path: Path | None, encoding: str | None) -> Iterator[ClaimRow]:
    if mistaken := next(filter(options.names_a_path, claims), None):
        raise InputError(
            f"{mistaken} is a path, not a claim. Give a file of claims with --claims, and put --source before each "
            "file or folder of documents."
        )
    if len(claims) > 1 and all(len(claim.split()) == 1 for claim in claims):
        console.print_warning("Each word is checked as a claim of its own. Put a claim in quotes.")
    typed = [ClaimRow(number, claim, None, None, f"claim {number}", None) for number, claim in enumerate(claims, 1)]
    if path is None:
        if not typed:
            raise InputError(
                'There is no claim. Give one in quotes, as in "The mill opened in 1902.", or --claims FILE.'
            )
        return iter(typed)
    rows = read_claims(path, encoding=encoding)
    return chain(typed, [next(rows)], rows)  # A file of no use is refused before any source is read.


def _count(claims: list[str], path: Path | None, encoding: str | None) -> int | None:
    """The length of the progress bar, if there is one and the file can be read twice."""
    if not sys.stderr.isatty() or path is None or not path.is_file():
        return None
    return len(claims) + sum(1 for _ in read_claims(path, encoding=encoding))


def _emit(
    results: Iterable[tuple[ClaimRow, Verdict]], output: Path | None, *, as_json: bool, total: int | None
) -> Counter[str]:
    outcomes: Counter[str] = Counter()
    screen = console.stdout()
    with ExitStack() as stack:
        write = stack.enter_context(open_output(output)) if output else None
        complain = stack.enter_context(console.first_few(console.print_error))
        results = iter(results)
        first = next(results)  # The models download and load here, with bars of their own.
        fills_terminal = sys.stdout.isatty() and (as_json or not output)
        advance = stack.enter_context(console.claims_progress(total, hidden=fills_terminal))
        for row, verdict in chain([first], results):
            outcomes[verdict.outcome] += 1
            is_shown = not verdict.error or complain(verdict.error)
            if write:
                write(result_row(row, verdict))
            if as_json:
                console.print_json(result_row(row, verdict))
            elif not write and is_shown:
                print_verdict(screen, verdict)
            advance()
    return outcomes
