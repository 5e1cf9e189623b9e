"""Reports as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Evidence
from claimgraph.core.results import CheckedClaim, Report, Skipped
from claimgraph.reports.paths import ShortPaths
from claimgraph.reports.signoff import Remark, SignOff, quotation
from claimgraph.reports.wording import citation_finding, visible

# The readers know an earlier report by the first eight.
COLUMNS = (
    *("id", "start", "end", "text", "claim", "label", "confidence", "conflict"),
    *("skipped", "error", "claim_words", "source_words"),
    *("evidence", "source", "location", "opposing_evidence", "opposing_source", "opposing_location"),
    *("p_supports", "p_refutes", "p_not_enough_info"),
    *("outcome", "unbacked_words", "citations", "working", "risk"),
)

_SIGNED_COLUMNS = (*COLUMNS, "kind", "decision", "decided", "lapsed", "note", "attached")
_PROBABILITIES = {"p_supports": SUPPORTS, "p_refutes": REFUTES, "p_not_enough_info": NOT_ENOUGH_INFO}
_BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel reads UTF-8 as the local code page.
_LONGEST_CELL = 32_767  # Excel's limit, in UTF-16 units. It spills the rest into a new row.
_SIGNS = "=+@＝＋－＠-"
# Where the list separator is a semicolon, Excel ignores our quotes, and starts a cell at each semicolon and line end.
_FORMULA = re.compile(rf'\A(?=[\t\r\n]|[\s"]*[{_SIGNS}])|(?<=[;\t\r\n])(?="*[{_SIGNS}])')


def render_csv(reports: Iterable[Report], named: Sequence[Path] = ()) -> Iterator[str]:
    """The header, then a line for each claim and skipped span.

    A text with no span gets one line.
    The lines carry their own byte order mark and CRLF: write them with `encoding="utf-8", newline=""`.
    """
    yield _BYTE_ORDER_MARK + _line(COLUMNS)
    paths = ShortPaths(named)
    for report in reports:
        rows = [{"id": report.id, **row} for row in _rows(paths.report(replace(report, unread=())))]
        for row in rows or [{"id": report.id, "error": report.error and paths.message(report.error)}]:
            yield _line(_cell(row.get(column)) for column in COLUMNS)


def render_signed_csv(report: Report, named: Sequence[Path], signoff: SignOff) -> Iterator[str]:
    """As `render_csv`, with the person's columns. After the sentences come rows of other kinds, in `text`."""
    report, remarks = ShortPaths(named).report(report), {own.start: own for own in signoff.remarks}
    rows = [{**row, "kind": "sentence", **_remark_cells(remarks[row["start"]])} for row in _rows(report)]
    removed = (own for own in signoff.remarks if own.start is None and any(own.lines()))
    rows += [{"kind": "taken out", "text": own.text, **_remark_cells(own)} for own in removed]
    about = {
        "date": [signoff.date],
        "source": signoff.sources,
        "not read": report.unread,
        "cited but missing": report.sources_to_add,
        "warning": report.warnings,
    }
    rows += [{"kind": kind, "text": text} for kind, texts in about.items() for text in texts]
    yield _BYTE_ORDER_MARK + _line(_SIGNED_COLUMNS)
    yield from (_line(_cell(row.get(column)) for column in _SIGNED_COLUMNS) for row in rows)


def _rows(report: Report) -> Iterator[dict[str, Any]]:
    spans: list[CheckedClaim | Skipped] = [*report.claims, *report.skipped]
    for span in sorted(spans, key=lambda span: span.start):
        cells = {"skipped": span.reason} if isinstance(span, Skipped) else _verdict_cells(span)
        yield {"start": span.start, "end": span.end, "text": span.text, **cells}


def _remark_cells(remark: Remark) -> dict[str, str]:
    """A decision that has lapsed stands in a column of its own, so that it is never counted."""
    cells = {"note": remark.note, "attached": " | ".join(quotation(own, own.document) for own in remark.attached)}
    if own := remark.decision:
        cells |= {"lapsed" if remark.has_lapsed else "decision": own.choice, "decided": own.date}
    return cells


def _verdict_cells(claim: CheckedClaim) -> Mapping[str, str | None]:
    if claim.label is None:
        return {"claim": claim.claim, "error": claim.error, "outcome": claim.outcome}
    cells = {
        "claim": claim.claim,
        "label": claim.label,
        "confidence": f"{claim.confidence:.4f}",
        "conflict": str(claim.conflict).lower(),
        "claim_words": " | ".join(difference.text for difference in claim.differences),
        "source_words": " | ".join(difference.evidence_text for difference in claim.differences),
        "outcome": claim.outcome,
        "working": claim.working,
        "risk": None if claim.risk is None else f"{claim.risk:.4f}",
        "unbacked_words": " | ".join(span.text for span in claim.unbacked),
        "citations": " | ".join(map(citation_finding, claim.citations)),
        **{column: f"{claim.probabilities[label]:.4f}" for column, label in _PROBABILITIES.items()},
    }
    if not claim.conflict:
        return cells | _evidence_cells(claim.evidence)
    stance, opposite = (REFUTES, SUPPORTS) if claim.label == REFUTES else (SUPPORTS, REFUTES)
    cells |= _evidence_cells(item for item in claim.evidence if item.label == stance)
    return cells | _evidence_cells((item for item in claim.evidence if item.label == opposite), "opposing_")


def _evidence_cells(evidence: Iterable[Evidence], prefix: str = "") -> dict[str, str]:
    """For the most decisive sentence, if there is one."""
    if (item := next(iter(evidence), None)) is None:
        return {}
    cells = {"evidence": item.text, "source": item.source or item.document, "location": item.location}
    return {prefix + column: value for column, value in cells.items()}


def _cell(value: object) -> str:
    text = "" if value is None else _FORMULA.sub("'", visible(str(value)))
    units = text.encode("utf-16-le")
    if len(units) <= 2 * _LONGEST_CELL:
        return text
    return units[: 2 * (_LONGEST_CELL - 1)].decode("utf-16-le", "ignore") + "…"


def _line(cells: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()
