"""Verdicts and citations in a terminal. Users' text is never read as markup or as control codes."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from claimgraph.core.records import LABEL_OUTCOMES, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Evidence, Verdict
from claimgraph.core.results import CheckedClaim, Report, Skipped
from claimgraph.reports.wording import (
    NO_CLAIMS,
    citation_finding,
    finding,
    is_held_back,
    last_question,
    missing_figures,
)

UNWRAPPED = 100_000

_WORDS = {
    "supported": "supported",
    "refuted": "refuted",
    "unsettled": "not enough info",
    "conflict": "sources conflict",
    "miscited": "miscited",
    "unchecked": "could not check",
}
_COLOURS = {
    "supported": "green",
    "refuted": "red",
    "unsettled": "yellow",
    "conflict": "cyan",
    "unchecked": "magenta",
    "miscited": "blue",
}
_STANCES = {SUPPORTS: "supports", REFUTES: "refutes"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_UNCHECKED = 200
_CLOSEST_SHOWN = 2


def inert(text: str) -> str:
    """The text on one line, with control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def print_verdict(console: Console, verdict: Verdict) -> None:
    claim = verdict.text if isinstance(verdict, CheckedClaim) else verdict.claim
    claim = shortened(claim) if verdict.error else claim
    badge = (_WORDS[verdict.outcome].upper(), f"bold {_COLOURS[verdict.outcome]}")
    console.print(Text.assemble(badge, _confidence(verdict), "  ", (inert(claim), "bold")))
    for note in notes(verdict):
        console.print(Padding(Text(note, style="italic"), (0, 0, 0, 2), expand=False))
    for run in _neighbours(shown_evidence(verdict)):
        print_evidence(console, *run, with_stance=verdict.conflict)
    console.print()


def shown_evidence(verdict: Verdict) -> list[Evidence]:
    shown = [item for item in verdict.evidence if item.weight]
    return shown[:_CLOSEST_SHOWN] if verdict.label == NOT_ENOUGH_INFO and not verdict.conflict else shown


def print_report(console: Console, report: Report) -> None:
    _print_name(console, report)
    spans: list[CheckedClaim | Skipped] = [*report.claims, *report.skipped]
    for span in sorted(spans, key=lambda span: span.start):
        if isinstance(span, CheckedClaim):
            print_verdict(console, span)
        elif span.reason not in ("heading", "reference"):
            console.print(Text(f"SKIPPED ({span.reason})  {shortened(inert(span.text))}\n", style="dim"))
    if not report.claims:
        console.print(f"{NO_CLAIMS}\n")
    if works := report.sources_to_add:
        console.print(Text("Cited, but not among the sources. Add them to have their citations checked:", style="bold"))
        console.print(Text("".join(f"  {inert(work)}\n" for work in works)))


def print_failures(console: Console, report: Report, claims: Sequence[CheckedClaim]) -> None:
    """Only these of its claims, under what was asked."""
    _print_name(console, report)
    if question := last_question(report):
        console.print(Text(f"Asked: {shortened(inert(question))}", style="dim"))
    for claim in claims:
        print_verdict(console, claim)


def _print_name(console: Console, report: Report) -> None:
    if report.id is not None:
        risk = "" if report.risk is None else f", risk {report.risk:.2f}"
        console.print(Text.assemble((f"Text {inert(str(report.id))}", "bold underline"), risk))


def reason(report: Report) -> str:
    """Why a text passes or fails, as plain text."""
    if report.error or not report.claims:
        return report.error or NO_CLAIMS
    doubted = sorted([*report.faults, *(own for own in report.claims if own.error)], key=lambda own: own.start)
    return f"{reasons(doubted)}\n\n{summary(Counter(report.outcomes))}.".lstrip()


def reasons(claims: Sequence[CheckedClaim]) -> str:
    """The verdicts and their evidence as plain text, for a test's message."""
    console = Console(file=(written := io.StringIO()), width=UNWRAPPED, color_system=None, force_jupyter=False)
    for claim in claims:
        print_verdict(console, claim)
        if claim.error:
            console.print(Text(f"  {inert(claim.error)}\n"))
    return "\n".join(line.rstrip() for line in written.getvalue().splitlines()).rstrip()


def shortened(text: str) -> str:
    return text[:_LONGEST_UNCHECKED] + "..." if len(text) > _LONGEST_UNCHECKED else text


def print_evidence(console: Console, *run: Evidence, with_stance: bool = False) -> None:
    """One sentence, or a few that follow each other, and where they stand."""
    label = run[0].label
    stance = (f"{_STANCES[label]}: ", _COLOURS[LABEL_OUTCOMES[label]]) if with_stance and label in _STANCES else ""
    words = inert(" ".join(item.text for item in run))
    numbers = f"sentence {run[0].sentence}" if len(run) == 1 else f"sentences {run[0].sentence}-{run[-1].sentence}"
    console.print(Padding(Text.assemble(stance, f'"{words}"'), (0, 0, 0, 2), expand=False))
    console.print(Text(f"    {inert(_place(run[0]))}, {numbers}", style="cyan"), soft_wrap=True)


def _neighbours(items: Sequence[Evidence]) -> list[list[Evidence]]:
    """Runs of sentences that follow each other in one place, the most decisive run first."""
    runs: list[list[Evidence]] = []
    for item in sorted(items, key=lambda item: (_place(item), item.sentence)):
        if runs and _place(runs[-1][-1]) == _place(item) and runs[-1][-1].sentence + 1 == item.sentence:
            runs[-1].append(item)
        else:
            runs.append([item])
    return sorted(runs, key=lambda run: min(map(items.index, run)))


def summary(outcomes: Counter[str]) -> str:
    words = _WORDS | {"conflict": "with sources in conflict"}
    counts = ", ".join(f"{outcomes[outcome]:,} {word}" for outcome, word in words.items() if outcomes[outcome])
    return f"{outcomes.total():,} claim{'s' * (outcomes.total() != 1)}: {counts}"


def _confidence(verdict: Verdict) -> str:
    is_shown = verdict.outcome in LABEL_OUTCOMES.values() and verdict.evidence and not is_held_back(verdict)
    return f" {verdict.confidence:.0%}" if is_shown else ""


def notes(verdict: Verdict) -> Iterator[str]:
    if verdict.error:
        return
    if isinstance(verdict, CheckedClaim) and inert(verdict.claim) != inert(verdict.text):
        yield f"Checked as: {inert(verdict.claim)}"
    for words in verdict.differences:
        yield f'The text has "{inert(words.text)}" where the source has "{inert(words.evidence_text)}".'
    for figure in missing_figures(verdict) if isinstance(verdict, CheckedClaim) else ():
        yield f'The passages found do not have "{inert(figure)}".'
    for citation in verdict.citations if isinstance(verdict, CheckedClaim) else ():
        yield inert(citation_finding(citation))
    if note := finding(verdict):
        yield inert(note) + " The closest evidence:" * bool(verdict.evidence and verdict.outcome == "unsettled")


def _place(item: Evidence) -> str:
    path = Path(item.source)
    source = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else item.source
    document = "" if path.as_posix().endswith(item.document) else item.document
    return ", ".join(part for part in (source, document, item.location) if part)
