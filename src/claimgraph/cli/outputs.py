"""Where the reports of `check` go. A format's module is imported only when it is asked for, since some are slow."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from claimgraph.batch.output import check_file, check_output, open_output, open_text_output, partial_path
from claimgraph.batch.tally import Tally
from claimgraph.cli import console
from claimgraph.core.errors import InputError
from claimgraph.core.results import Report
from claimgraph.readers.own import is_own_report
from claimgraph.reports.terminal import print_failures, print_report

View = Literal["all", "failures", "json", "none"]
Writer = Callable[[Report], object]


class Outputs(NamedTuple):
    rows: Path | None
    html: Path | None
    csv: Path | None
    claim_review: Path | None
    docx: Path | None
    junit: Path | None

    @property
    def journalled(self) -> Path | None:
        """The one beside which a stopped run keeps what it has done."""
        return self.rows or self.csv

    def paths(self, inputs: Sequence[Path], *, overwrite: bool) -> list[Path]:
        """The files that the run writes, once each is found fit. An earlier page or JUnit file is replaced unasked."""
        paths = list(filter(None, self))
        if len(set(map(partial_path, paths))) < len(paths):
            raise InputError("Two outputs name the same file. Give each its own.")
        for path in paths:
            if path is self.rows:
                check_output(path, overwrite=overwrite, inputs=inputs)
            else:
                is_stale = path in (self.html, self.junit) and _is_report(path)
                check_file(path, overwrite=overwrite or is_stale, inputs=inputs)
        return [*paths, *map(partial_path, paths)]


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8", errors="replace") as stream:
        return is_own_report(stream.read(4096))


def emit(reports: Iterable[Report], outputs: Outputs, named: Sequence[Path], tally: Tally, view: View) -> None:
    """`named` are the user's sources, and last the file that is checked."""
    with ExitStack() as stack:
        writers: list[Writer] = [tally.add]
        if outputs.rows:
            write = stack.enter_context(open_output(outputs.rows))
            writers.append(lambda report: write(report.to_dict()))
        if outputs.junit:
            from claimgraph.reports.junit import junit_writer

            stream = stack.enter_context(open_text_output(outputs.junit))
            writers.append(stack.enter_context(junit_writer(stream, named[-1].name, tally.failures, named)))
        if outputs.html:
            writers.append(stack.enter_context(_page_writer(outputs.html, named)))
        if review := outputs.claim_review:
            from claimgraph.reports.claim_review import render_claim_review

            writers.append(lambda report: _write(review, render_claim_review(report, named)))
        writers.append(stack.enter_context(_screen_writer(view, tally)))
        passed_on = _through(reports, writers)
        if outputs.csv:
            from claimgraph.reports.table import render_csv

            stack.enter_context(open_text_output(outputs.csv)).writelines(render_csv(passed_on, named))
        for _ in passed_on:
            pass


def _through(reports: Iterable[Report], writers: Sequence[Writer]) -> Iterator[Report]:
    for report in reports:
        for write in writers:
            write(report)
        yield report


@contextmanager
def _page_writer(path: Path, named: Sequence[Path]) -> Iterator[Writer]:
    """A text by itself has no id, and gets a page of its own."""
    from claimgraph.reports.html import render_report
    from claimgraph.reports.summary import Summary

    summary, alone = Summary(named[-1].name, named), list[Report]()
    yield lambda report: alone.append(report) if report.id is None else summary.add(report)
    _write(path, render_report(alone[0], named) if alone else summary.page())


@contextmanager
def _screen_writer(view: View, tally: Tally) -> Iterator[Writer]:
    screen = console.stdout()

    def show(report: Report) -> None:
        places = (f"{report.source}, character {own.start + 1:,}: {own.error}" for own in report.claims if own.error)
        for problem in filter(None, [report.error, *places]):
            complain(problem)
        if view == "json":
            console.print_json(report.to_dict())
        elif view == "failures" and (failures := tally.failures(report)):
            print_failures(screen, report, failures)
        elif view == "all" and not report.error:
            print_report(screen, report)
        for message in report.warnings:
            console.print_warning(message)

    with console.first_few(console.print_error) as complain:
        yield show


def write_word(path: Path, report: Report, named: Sequence[Path], original: bytes | None) -> None:
    from claimgraph.reports.word import render_word

    data = render_word(report, named, original, console.print_warning)
    with open_text_output(path) as stream:
        stream.buffer.write(data)


def _write(path: Path, text: str) -> None:
    with open_text_output(path) as stream:
        stream.write(text)
