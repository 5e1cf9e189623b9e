"""`claimgraph check`"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from claimgraph.batch.tally import Tally
from claimgraph.batch.texts import CHECKING
from claimgraph.checker import Checker
from claimgraph.claims.claims import split_claims
from claimgraph.claims.draft import Draft, read_draft
from claimgraph.cli import console, options
from claimgraph.cli.batch import Placement, open_batch
from claimgraph.cli.groups import with_groups
from claimgraph.cli.options import EvidenceOptions, ModelOptions
from claimgraph.cli.outputs import Outputs, View, emit, write_word
from claimgraph.core.errors import InputError
from claimgraph.core.files import identity
from claimgraph.core.results import Report
from claimgraph.readers.claim_rows import TEXTS
from claimgraph.readers.claims import read_claims
from claimgraph.reports.terminal import summary
from claimgraph.text.language import ENGLISH
from claimgraph.texts import Text


@with_groups
def check(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The text, in any format; - for stdin.")] = None,
    texts_file: Annotated[
        Path | None,
        typer.Option(
            "--texts", metavar="FILE", help="Rows of chats, or of text, evidence and question: CSV, TSV or JSON."
        ),
    ] = None,
    question: Annotated[str | None, typer.Option(metavar="TEXT", help="What the text answers.")] = None,
    *,
    evidence: EvidenceOptions,
    as_json: options.AsJson = False,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a line of JSON for each text.")] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a self-contained report; for --texts, a summary.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each claim.")] = None,
    claim_review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write ClaimReview JSON-LD, as a draft for a person to review.")
    ] = None,
    docx: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the text for Word, with a comment on each doubted claim.")
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write JUnit XML, with a test case for each text.")
    ] = None,
    failures_only: Annotated[bool, typer.Option("--failures-only", help="Show only the claims that fail.")] = False,
    overwrite: options.Overwrite = False,
    calibration: options.Calibration = None,
    fail_on: Annotated[
        Literal["refuted", "unsupported"] | None,
        typer.Option(metavar="refuted|unsupported", help="Exit with 1 if there is such a claim."),
    ] = None,
    min_supported: Annotated[
        float | None, typer.Option(metavar="SHARE", help="Exit with 1 if a smaller share of all claims is supported.")
    ] = None,
    models: ModelOptions,
    placement: Placement,
) -> None:
    """Split a text into claims, and say which of them the evidence bears out.

    A row of --texts is checked against its own "evidence" too.
    """
    settings = models.settings(calibration)
    outputs = Outputs(output, html, csv, claim_review, docx, junit)
    path = _input(file, texts_file, question, outputs, min_supported)
    if file and evidence.is_empty:
        raise InputError(options.NO_EVIDENCE)
    if file and placement.on_ray:
        raise InputError("Ray shares out many texts. Give them with --texts, or leave out --engine ray.")
    draft = read_draft(file, encoding=evidence.encoding) if file else None
    rows = read_claims(path, encoding=evidence.encoding, kind=TEXTS)
    first = [] if draft else [next(rows)]  # A file of no use is refused before any source is read.
    path = Path("/dev/stdin") if path == Path("-") else path
    written = outputs.paths([path, *(evidence.sources or []), *filter(None, [calibration])], overwrite=overwrite)
    checker = _without(path, evidence).checker(settings, leave_out=[path, *written])
    named, tally = [*checker.corpus.sources, path], Tally(fail_on)
    view: View = "json" if as_json else "failures" if failures_only else "none" if output else "all"
    if draft:
        original = path.read_bytes() if docx and path.is_file() else None  # It may be saved again during the check.
        report = _check_draft(checker, draft, path, question)
        emit([report], outputs, named, tally, view)
        if docx:
            write_word(docx, report, named, original)
    else:
        with open_batch(checker, placement, "check", [path], outputs.journalled, overwrite=overwrite) as batch:
            reports = (report for _, report in batch.run(CHECKING, chain(first, rows)))
            emit(_with_progress(reports, is_printing=view != "none"), outputs, named, tally, view)
    _conclude(tally, outputs, list(tally.tripped(min_supported)), many=draft is None)


def _input(file: Path | None, texts: Path | None, question: str | None, outputs: Outputs, share: float | None) -> Path:
    if share is not None and not 0 <= share <= 1:
        raise InputError(f"--min-supported is {share:g}. Give a share from 0 to 1.")
    if texts and (question or outputs.claim_review or outputs.docx):
        raise InputError("--question, --docx and --claim-review are for one text. With --texts, use --output or --csv.")
    if (path := file or texts) is None or (file and texts):
        raise InputError("Give one file to check, - for standard input, or --texts FILE for many texts.")
    return path


def _without(path: Path, evidence: EvidenceOptions) -> EvidenceOptions:
    """The evidence but for the text itself, which `--source *.md` takes in."""
    sources = evidence.sources or []
    others = [source for source in sources if identity(source) is None or identity(source) != identity(path)]
    rest = replace(evidence, sources=others)
    if sources and rest.is_empty:
        raise InputError(f"{path} cannot be evidence for itself. Give --source another file or folder.")
    return rest


def _check_draft(checker: Checker, draft: Draft, path: Path, question: str | None) -> Report:
    with console.first_few(console.print_warning) as warn:
        for message in draft.unread:
            warn(message)
    text = split_claims(draft, question, checker.corpus.names)
    if any(claim.language == ENGLISH for claim in text.claims):
        checker.load()  # Before the progress bar, since a download shows its own.
    with console.claims_progress(len(text.claims)) as advance:
        (report,) = checker.reports([Text(text, checker.corpus.without(path))], advance)
    return report


def _with_progress(reports: Iterator[Report], *, is_printing: bool) -> Iterator[Report]:
    first = next(reports)  # The models download and load here, with bars of their own.
    with console.claims_progress(None, hidden=sys.stdout.isatty() and is_printing) as advance:
        for report in chain([first], reports):
            yield report
            for _ in report.claims:
                advance()


def _conclude(tally: Tally, outputs: Outputs, tripped: list[str], *, many: bool) -> None:
    lines = [summary(tally.outcomes) if tally.outcomes else "No claim was checked"]
    lines += [f"{tally.skipped:,} skipped"] if tally.skipped else []
    if many:
        lines.append(f"{tally.flagged:,} of {tally.texts:,} texts flagged")
        refusals = f", {tally.refusals:,} of them a refusal" if tally.refusals else ""
        lines += [f"{tally.without_claims:,} in which nothing was checked{refusals}"] if tally.without_claims else []
        lines += [f"{tally.broken:,} could not be checked"] if tally.broken else []
    if any(outputs):
        lines.append(f"Written to {', '.join(str(path) for path in outputs if path)}")
    for line in (". ".join(lines) + ".", *tripped):
        console.print_note(line)
    if tally.broken or tally.outcomes["unchecked"]:
        raise typer.Exit(console.BAD_INPUT)
    if tripped:
        raise typer.Exit(console.GATE_TRIPPED)
