"""A review as a report, and as the files that are handed over."""

import json
from collections.abc import Callable, Iterator
from datetime import date
from typing import Literal

from claimgraph.core.records import unchecked
from claimgraph.core.results import CheckedClaim, Report, Skipped
from claimgraph.reports.claim_review import render_claim_review
from claimgraph.reports.html import render_report
from claimgraph.reports.signoff import Remark, SignOff
from claimgraph.reports.table import render_signed_csv
from claimgraph.reports.word import render_word
from claimgraph.server.desk.database import Database
from claimgraph.server.desk.records import Entry, Snapshot
from claimgraph.server.desk.sources import ServerEvidence
from claimgraph.verdict.checked import checked_claim
from claimgraph.verdict.copies import copy_warnings

Format = Literal["docx", "html", "csv", "json", "jsonld"]

_NOT_YET = "The check had not reached it."
_OUTDATED = "Its sources, or the sentences before it, have changed since it was checked."
_MOST_LISTED = 1_000


def as_report(snapshot: Snapshot, server: ServerEvidence) -> Report:
    """A sentence that is due counts as one that could not be checked, whatever its earlier verdict."""
    review, evidence = snapshot.review, server.fingerprint(snapshot)
    claims, skipped = list[CheckedClaim](), list[Skipped]()
    for entry in (own for own in snapshot.entries if not own.is_removed):
        claim, verdict = entry.claim, None if entry.is_due(evidence) else entry.verdict
        if claim.unless and (entry.is_skipped or (verdict and verdict.outcome == "supported")):
            skipped.append(Skipped(start=claim.start, end=claim.end, text=claim.text, reason=claim.unless))
        else:
            reason = _OUTDATED if entry.verdict else _NOT_YET
            claims.append(verdict or checked_claim(claim, unchecked(claim.wording, reason), None, ()))
    return Report(
        source=review.draft.source if review.draft else "",
        text=review.draft.text if review.draft else "",
        claims=tuple(claims),
        skipped=tuple(skipped),
        unread=(*(review.draft.unread if review.draft else ()), *server.unread(snapshot)),
        warnings=() if review.question else tuple(copy_warnings(claims, {"evidence-1"})),
        made_with=review.made_with,
        question=review.question or None,
    )


def remark(entry: Entry) -> Remark:
    return Remark(
        start=None if entry.is_removed else entry.claim.start,
        text=entry.claim.text,
        written=entry.written,
        decision=entry.decision,
        has_lapsed=entry.has_lapsed,
        note=entry.note,
        attached=entry.attached,
    )


def export(database: Database, server: ServerEvidence, format: Format, warn: Callable[[str], None]) -> bytes:
    snapshot, named = database.snapshot(), server.corpus.sources
    report, sources = as_report(snapshot, server), list(_source_names(snapshot, server))
    signoff = SignOff(snapshot.review.name, date.today().isoformat(), sources, list(map(remark, snapshot.entries)))
    if format == "docx":
        return render_word(report, named, database.original(), warn, signoff)
    renderers: dict[str, Callable[[], str]] = {
        "html": lambda: render_report(report, named, signoff),
        "csv": lambda: "".join(render_signed_csv(report, named, signoff)),
        "json": lambda: json.dumps(report.to_dict()) + "\n",
        "jsonld": lambda: render_claim_review(report, named),
    }
    return renderers[format]().encode()


def _source_names(snapshot: Snapshot, server: ServerEvidence) -> Iterator[str]:
    review = snapshot.review
    yield from (own.name for own in snapshot.read_sources)
    if review.evidence.strip():
        yield "Pasted text"
    for store in server.corpus.stores if review.use_sources else ():
        openings = store.openings(_MOST_LISTED + 1)
        yield from sorted({own.document for own in openings[:_MOST_LISTED]})
        if len(openings) > _MOST_LISTED:
            yield "and more of the server's documents"
    if review.use_wikipedia and server.corpus.wikipedia:
        yield "Wikipedia"
