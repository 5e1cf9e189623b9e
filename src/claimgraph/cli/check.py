"""`claimgraph check`"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer

from claimgraph.batch.output import check_file, check_output, open_output, open_text_output, partial_path
from claimgraph.batch.tally import Tally
from claimgraph.batch.texts import CHECKING, CheckedText
from claimgraph.checker import Checker
from claimgraph.claims.claims import split_claims
from claimgraph.claims.draft import Draft, read_draft
from claimgraph.cli import console, options
from claimgraph.cli.batch import Placement, open_batch
from claimgraph.cli.groups import with_groups
from claimgraph.cli.options import EvidenceOptions, ModelOptions
from claimgraph.core.errors import InputError
from claimgraph.core.files import identity
from claimgraph.core.results import Report
from claimgraph.readers.claims import TEXTS, read_claims
from claimgraph.readers.own import is_own_report
from claimgraph.reports.terminal import print_report, summary


class _Outputs(NamedTuple):
    rows: Path | None
    html: Path | None
    csv: Path | None
    claim_review: Path | None
    docx: Path | None


@with_groups
def check(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The text, in any format; - for stdin.")] = None,
    texts_file: Annotated[
        Path | None,
        typer.Option("--texts", metavar="FILE", help="Rows of text, evidence and question, as CSV, TSV or JSON."),
    ] = None,
    question: Annotated[str | None, typer.Option(metavar="TEXT", help="What the text answers.")] = None,
    *,
    evidence: EvidenceOptions,
    as_json: options.AsJson = False,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a line of JSON for each text.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained report.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a row for each claim.")] = None,
    claim_review: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write ClaimReview JSON-LD, as a draft for a person to review.")
    ] = None,
    docx: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the text for Word, with a comment on each doubted claim.")
    ] = None,
    overwrite: options.Overwrite = False,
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
    settings = models.settings()
    outputs = _Outputs(output, html, csv, claim_review, docx)
    path = _input(file, texts_file, question, outputs, min_supported)
    if file and evidence.is_empty:
        raise InputError(options.NO_EVIDENCE)
    if file and placement.on_ray:
        raise InputError("Ray shares out many texts. Give them with --texts, or leave out --engine ray.")
    draft = read_draft(file, encoding=evidence.encoding) if file else None
    rows = read_claims(path, encoding=evidence.encoding, kind=TEXTS)
    first = [] if draft else [next(rows)]  # A file of no use is refused before any source is read.
    path = Path("/dev/stdin") if path == Path("-") else path
    written = _written(outputs, [path, *(evidence.sources or [])], overwrite=overwrite)
    checker = _without(path, evidence).checker(settings, leave_out=[path, *written])
    named = [*checker.corpus.sources, path]
    if draft:
        original = path.read_bytes() if docx and path.is_file() else None  # It may be saved again during the check.
        result = _check_draft(checker, draft, path, question)
        tally = _emit([result], outputs, named, as_json=as_json)
        if docx:
            _write_word(docx, result.report, named, original)
    else:
        with open_batch(checker, placement, "check", [path], output or csv, overwrite=overwrite) as batch:
            results = (text for _, text in batch.run(CHECKING, chain(first, rows)))
            tally = _emit(_with_progress(results, output, as_json), outputs, named, as_json=as_json)
    _conclude(tally, outputs, list(tally.tripped(fail_on, min_supported)), many=draft is None)


def _input(file: Path | None, texts: Path | None, question: str | None, outputs: _Outputs, share: float | None) -> Path:
    if share is not None and not 0 <= share <= 1:
        raise InputError(f"--min-supported is {share:g}. Give a share from 0 to 1.")
    if texts and (question or outputs.html or outputs.claim_review or outputs.docx):
        raise InputError(
            "--question, --html, --docx and --claim-review are for one text. With --texts, use --output or --csv."
        )
    if (path := file or texts) is None or (file and texts):
        raise InputError("Give one file to check, - for standard input, or --texts FILE for many texts.")
    return path


def _written(outputs: _Outputs, inputs: Sequence[Path], *, overwrite: bool) -> list[Path]:
    """The files that the run writes, once each is found fit. An earlier HTML report is replaced without asking."""
    paths = list(filter(None, outputs))
    if len(set(map(partial_path, paths))) < len(paths):
        raise InputError("Two outputs name the same file. Give each its own.")
    for path in paths:
        if path is outputs.rows:
            check_output(path, overwrite=overwrite, inputs=inputs)
        else:
            check_file(path, overwrite=overwrite or (path is outputs.html and _is_report(path)), inputs=inputs)
    return [*paths, *map(partial_path, paths)]


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as stream:
        return is_own_report(stream.read(4096))


def _without(path: Path, evidence: EvidenceOptions) -> EvidenceOptions:
    """The evidence but for the text itself, which `--source *.md` takes in."""
    sources = evidence.sources or []
    others = [source for source in sources if identity(source) is None or identity(source) != identity(path)]
    rest = replace(evidence, sources=others)
    if sources and rest.is_empty:
        raise InputError(f"{path} cannot be evidence for itself. Give --source another file or folder.")
    return rest


def _check_draft(checker: Checker, draft: Draft, path: Path, question: str | None) -> CheckedText:
    with console.first_few(console.print_warning) as warn:
        for message in draft.unread:
            warn(message)
    text = split_claims(draft, question, checker.corpus.names)
    if text.claims:
        checker.load()  # Before the progress bar, since a download shows its own.
    with console.claims_progress(len(text.claims)) as advance:
        (report,) = checker.reports([(text, checker.corpus.without(path))], advance)
    return CheckedText(None, report)


def _with_progress(results: Iterator[CheckedText], output: Path | None, as_json: bool) -> Iterator[CheckedText]:
    first = next(results)  # The models download and load here, with bars of their own.
    with console.claims_progress(None, hidden=sys.stdout.isatty() and (as_json or not output)) as advance:
        for result in chain([first], results):
            yield result
            for _ in result.report.claims:
                advance()


def _emit(results: Iterable[CheckedText], outputs: _Outputs, named: Sequence[Path], *, as_json: bool) -> Tally:
    # Imported here, since their templates would slow every command.
    from claimgraph.reports.claim_review import render_claim_review
    from claimgraph.reports.html import render_report
    from claimgraph.reports.table import render_csv

    tally, screen = Tally(), console.stdout()

    def shown(result: CheckedText) -> CheckedText:
        report = result.report
        tally.add(result)
        for problem in filter(None, [result.error, *(_placed(report.source, c.start, c.error) for c in report.claims)]):
            complain(problem)
        if write:
            write(result.to_dict())
        for path, render in ((outputs.html, render_report), (outputs.claim_review, render_claim_review)):
            if path:
                with open_text_output(path) as stream:
                    stream.write(render(report, named))
        if as_json:
            console.print_json(result.to_dict())
        elif not write and not result.error:
            print_report(screen, report, result.id)
        for message in report.warnings:
            console.print_warning(message)
        return result

    with ExitStack() as stack:
        write = stack.enter_context(open_output(outputs.rows)) if outputs.rows else None
        complain = stack.enter_context(console.first_few(console.print_error))
        reports = map(shown, results)
        if outputs.csv:
            stack.enter_context(open_text_output(outputs.csv)).writelines(render_csv(reports, named))
        else:
            for _ in reports:
                pass
    return tally


def _write_word(path: Path, report: Report, named: Sequence[Path], original: bytes | None) -> None:
    from claimgraph.reports.word import render_word  # Imports python-docx.

    data = render_word(report, named, original, console.print_warning)
    with open_text_output(path) as stream:
        stream.buffer.write(data)


def _placed(source: str, start: int, error: str | None) -> str | None:
    return error and f"{source}, character {start + 1:,}: {error}"


def _conclude(tally: Tally, outputs: _Outputs, tripped: list[str], *, many: bool) -> None:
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
