"""A report as one self-contained page of HTML, and a verdict as a part of another page."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from claimgraph.core.records import LABEL_OUTCOMES
from claimgraph.core.results import CheckedClaim, Context, Report
from claimgraph.core.version import __version__
from claimgraph.reports import wording
from claimgraph.reports.graph import lay_out
from claimgraph.reports.marking import cut
from claimgraph.reports.paths import ShortPaths
from claimgraph.reports.signoff import SignOff
from claimgraph.text.spans import moved


class _Mark(NamedTuple):
    outcome: str
    number: int = 0
    reason: str = ""


def render_report(report: Report, named: Sequence[Path] = (), signoff: SignOff | None = None) -> str:
    """A whole page, whose own policy lets it make no request. `named` are the user's files and folders."""
    report = ShortPaths(named).report(report)
    style, script = static("report.css", "verdict.css", "layout.css"), static("report.js")
    marks = [(claim.start, claim.end, _Mark(claim.outcome, number)) for number, claim in enumerate(report.claims, 1)]
    marks += [(span.start, span.end, _Mark("skipped", reason=span.reason)) for span in report.skipped]
    return render(
        "page.html",
        report=report,
        signoff=signoff,
        marks={start: mark for start, _, mark in marks},
        stretches=cut(report.text, marks),
        total=len(report.claims),
        counts=Counter(mark.outcome for _, _, mark in marks),
        made_with=described(report.made_with),
        name=signoff.title if signoff else PurePath(report.source).name,
        version=__version__,
        stylesheet=style,
        script=script,
        policy=f"{policy(style)}; script-src {_hash(script)}",
    )


def render_claim(claim: CheckedClaim, named: Sequence[Path] = ()) -> str:
    """One verdict, with its grounds folded away. It needs report.css and verdict.css, and a `.report` around it."""
    return render("claim.html", claim=ShortPaths(named).claim(claim), number=0)


@cache
def static(*names: str) -> str:
    return "\n".join((files(__package__) / "static" / name).read_text(encoding="utf-8") for name in names)


def described(made_with: Mapping[str, Any]) -> dict[str, str]:
    return {name: _described(value) for name, value in _sections(made_with)}


def _sections(made_with: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each model gets a line of its own."""
    for name, value in made_with.items():
        yield from value.items() if name == "models" and isinstance(value, Mapping) else [(name, value)]


def _described(value: Any) -> str:
    if not isinstance(value, Mapping):
        return str(value)
    return ", ".join(f"{name}: {_described(item)}" for name, item in value.items() if item is not None)


def _differing(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[str, bool | None]]:
    return (stretch for stretch in cut(text, ((*span, True) for span in spans)) if stretch[0])


def _claim_stretches(claim: CheckedClaim) -> Iterator[tuple[str, bool | None]]:
    unbacked = (
        moved(own.start - claim.start, own.end - claim.start, claim.text, claim.claim) for own in claim.unbacked
    )
    return _differing(claim.claim, [*((own.start, own.end) for own in claim.differences), *filter(None, unbacked)])


def _evidence_stretches(claim: CheckedClaim, place: int) -> Iterator[tuple[str, bool | None]]:
    spans = ((found.evidence_start, found.evidence_end) for found in claim.differences if found.evidence == place)
    return _differing(claim.evidence[place].text, spans)


def render(template: str, **values: Any) -> str:
    return wording.visible(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        OUTCOMES=wording.OUTCOMES,
        LABEL_OUTCOMES=LABEL_OUTCOMES,
        NO_CONTEXT=Context(),
        claim_stretches=_claim_stretches,
        evidence_stretches=_evidence_stretches,
        lay_out=lay_out,
    )
    environment.filters.update(
        citation_finding=wording.citation_finding,
        fault_kind=wording.fault_kind,
        finding=wording.finding,
        last_question=wording.last_question,
        missing_figures=wording.missing_figures,
        percent=wording.percent,
        thousands="{:,}".format,
    )
    environment.tests.update(web_address=wording.is_web_address, wikipedia_address=wording.is_wikipedia_address)
    return environment


def policy(style: str) -> str:
    return f"default-src 'none'; img-src data:; style-src {_hash(style)}"


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
