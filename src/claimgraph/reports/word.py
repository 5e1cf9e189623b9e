"""A report as a Word file, with a comment on each doubted sentence."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import docx
from docx.document import Document
from docx.text.run import Run

from claimgraph.core.records import Span
from claimgraph.core.results import CheckedClaim, Report, Skipped
from claimgraph.reports import wording
from claimgraph.reports.anchors import Anchors, Stretch
from claimgraph.reports.paths import ShortPaths
from claimgraph.reports.signoff import Remark, SignOff, quotation

MODEL, PERSON = "claimgraph", "Reviewer"
_MOST_QUOTATIONS = 3


def is_word(data: bytes) -> bool:
    with suppress(BadZipFile), ZipFile(io.BytesIO(data)) as archive:
        return "word/document.xml" in archive.namelist()
    return False


def render_word(
    report: Report,
    named: Sequence[Path],
    original: bytes | None,
    warn: Callable[[str], None],
    signoff: SignOff | None = None,
) -> bytes:
    """The `original` with comments, if it is a Word file; otherwise a new file of the report's text."""
    report = ShortPaths(named).report(report)
    own = _opened(original, warn) if original and is_word(original) else None
    document = own or _new(report.text)
    remarks = signoff.remarks if signoff else _unreviewed(report)
    verdicts = {claim.start: claim for claim in report.claims if claim.outcome != "supported"}
    anchors, comments = Anchors(document), list[tuple[Stretch, str, str]]()
    find = cache(lambda span: anchors.find(span.text))
    now = ((Span(one.text, one.start, one.start), one) for one in remarks if one.start is not None)
    for span, remark in _as_written(remarks) if own else now:
        if stretch := find(span):
            opening = [] if stretch.is_exact else [f"On “{span.text}”"]
            claim = None if remark.start is None else verdicts.get(remark.start)
            said = {MODEL: [*_findings(claim)] if claim else [], PERSON: [*_edit(remark, own), *remark.lines()]}
            comments += [(stretch, author, "\n".join([*opening, *lines])) for author, lines in said.items() if lines]
    for runs, (_, author, text) in zip(anchors.runs([own[0] for own in comments]), comments, strict=True):
        document.add_comment([Run(run, document) for run in runs], _writable(text), author)
    document.save(output := io.BytesIO())
    return output.getvalue()


def _opened(original: bytes, warn: Callable[[str], None]) -> Document | None:
    try:
        return docx.Document(io.BytesIO(original))
    except Exception:  # python-docx raises all sorts on a kind of Word file that it does not know.
        warn("The comments are in a new Word file. To have them in your own, save it as a plain .docx, with no macros.")
        return None


def _new(text: str) -> Document:
    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    for paragraph in re.split(r"\n\s*\n", _writable(text.replace("\r\n", "\n").strip())):
        document.add_paragraph(paragraph)
    return document


def _unreviewed(report: Report) -> list[Remark]:
    spans: list[CheckedClaim | Skipped] = [*report.claims, *report.skipped]
    spans.sort(key=lambda span: span.start)
    return [Remark(start=own.start, text=own.text, written=Span(own.text, own.start, own.end)) for own in spans]


def _as_written(remarks: Sequence[Remark]) -> Iterable[tuple[Span, Remark]]:
    """In the file's order, each with its sentence there. One that was added goes with the one before it."""
    written, placed = next((own.written for own in remarks if own.written), None), []
    for remark in remarks:
        if (written := remark.written or written) and (remark.written or remark.start is not None):
            placed.append((written, remark))
    return sorted(placed, key=lambda pair: pair[0].start)


def _edit(remark: Remark, own: Document | None) -> Iterator[str]:
    """The user's own file keeps its text, so an edit is told in a comment."""
    if own is None:
        return
    if remark.start is None:
        yield "Taken out."
    elif remark.written is None:
        yield f"Added beside this: “{remark.text}”"
    elif remark.written.text.split() != remark.text.split():
        yield f"Changed to: “{remark.text}”"


def _findings(claim: CheckedClaim) -> Iterator[str]:
    yield f"{wording.OUTCOMES[claim.outcome]}."
    yield from (f"The text has “{own.text}” where the source has “{own.evidence_text}”." for own in claim.differences)
    yield from filter(None, [claim.error or wording.finding(claim)])
    yield from (wording.citation_finding(own) for own in claim.citations if own.fails)
    decisive = [item for item in claim.evidence if item.weight]
    if claim.conflict:
        decisive = list({item.label: item for item in reversed(decisive)}.values())
    yield from (quotation(item, item.source or item.document) for item in decisive[:_MOST_QUOTATIONS])


def _writable(text: str) -> str:
    """XML cannot hold control characters, nor these two."""
    return re.sub("[\ufffe\uffff]", "\ufffd", wording.visible(text))
