"""A review as the page shows it. Nothing here is an offset, since a browser counts characters in another way."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from claimgraph.core.files import digest
from claimgraph.core.records import Evidence
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.reports import html, wording
from claimgraph.reports.marking import cut
from claimgraph.server.desk.excerpts import Marked, passage_key
from claimgraph.server.desk.exports import remark
from claimgraph.server.desk.records import Entry, Snapshot
from claimgraph.text.spans import moved

# By risk, as the queue is ordered.
GROUPS = {
    "refuted": "Refuted",
    "miscited": "Wrong citation",
    "conflict": "Sources conflict",
    "partly": "Partly backed",
    "unsettled": "Nothing found",
    "unchecked": "Could not check",
    "pending": "Not checked yet",
    "supported": "Supported",
    "skipped": "Skipped",
}


def review_view(snapshot: Snapshot, evidence: str, report: Report) -> dict[str, Any]:
    """`evidence` is its fingerprint. `text` has an entry's id in the place of each sentence."""
    review, entries = snapshot.review, [own for own in snapshot.entries if not own.is_removed]
    stretches = cut(report.text, ((own.claim.start, own.claim.end, own.id) for own in entries))
    fields = ("title", "typed", "question", "evidence", "use_sources", "use_wikipedia")
    return {
        "revision": snapshot.revision,
        "name": review.name,
        "fields": {name: getattr(review, name) for name in fields},
        "has_draft": review.draft is not None,
        "whole": report.text,
        "text": [id or wording.visible(words) for words, id in stretches],
        "sentences": [_sentence(own, evidence) for own in entries],
        "sources": [own._asdict() for own in snapshot.sources],
        "notices": {
            "Could not be read": report.unread,
            "Cited, but not among the sources": report.sources_to_add,
            "Warnings": report.warnings,
            "Taken out of the text": [
                f"“{own.claim.text}” {lines}"
                for own in snapshot.entries
                if own.is_removed and (lines := " ".join(remark(own).lines()))
            ],
        },
    }


def group(entry: Entry) -> str:
    verdict = entry.verdict
    if entry.is_skipped or (entry.claim.unless and (verdict is None or verdict.outcome == "supported")):
        return "skipped"
    if verdict is None:
        return "pending"
    is_partly = verdict.outcome == "unsettled" and verdict.evidence and (verdict.unbacked or verdict.implied)
    return "partly" if is_partly else verdict.outcome


def _sentence(entry: Entry, evidence: str) -> dict[str, Any]:
    verdict, kind = entry.verdict, group(entry)
    faults = _faults(verdict) if verdict and kind not in ("supported", "skipped") else ()
    return {
        "id": entry.id,
        "text": entry.claim.text,
        "parts": [(wording.visible(words), mark) for words, mark in cut(entry.claim.text, faults) if words],
        "group": kind,
        "reason": entry.claim.unless if kind == "skipped" else "",
        "finding": _finding(verdict) if verdict else "",
        "is_due": entry.is_due(evidence),
        "choice": entry.decision and entry.decision.choice,
        "has_lapsed": entry.has_lapsed,
        "remarks": list(remark(entry).lines()),
        "note": entry.note,
        "stamp": digest([entry.claim.text, entry.checked_as, entry.attached]),
    }


def _faults(verdict: CheckedClaim) -> Iterator[tuple[int, int, bool]]:
    for words in verdict.differences:
        if span := moved(words.start, words.end, verdict.claim, verdict.text):
            yield *span, True
    spans = [(own.start, own.end) for own in verdict.unbacked]
    spans += [(own.start, own.end) for own in verdict.citations if own.fails]
    yield from ((a - verdict.start, b - verdict.start, True) for a, b in spans if verdict.start <= a < verdict.end)


def _finding(verdict: CheckedClaim) -> str:
    differences = (f"The source has “{own.evidence_text}”." for own in verdict.differences)
    citations = (wording.citation_finding(own) for own in verdict.citations if own.fails)
    return " ".join(filter(None, [*differences, verdict.error or wording.finding(verdict), *citations]))


def sentence_view(entry: Entry, named: Sequence[Path]) -> dict[str, Any]:
    verdict = entry.verdict if group(entry) != "skipped" else None
    cited = [own for own in verdict.evidence if own.weight] or verdict.evidence[:1] if verdict else []
    wrong = {(verdict.evidence[own.evidence], own.evidence_text) for own in verdict.differences} if verdict else set()

    def marked(document: str) -> list[list[int]]:
        cells = ((own, n, cell) for own in cited if own.document == document for n, cell in enumerate(own.cells))
        return [[own.sentence, n] for own, n, cell in cells if cell.is_operand or (own, cell.text) in wrong]

    return {
        "html": html.render_claim(verdict, named) if verdict else "",
        "passages": [passage_view(own, marked(own.document)) for own in cited],
        "attached": [passage_view(own) for own in entry.attached],
    }


def passage_view(item: Evidence, marked: Marked = ()) -> dict[str, Any]:
    """`ask` is what the page sends to see it in its source."""
    return {
        "text": wording.visible(item.text),
        "place": ", ".join(filter(None, (item.document, item.location))),
        "ask": {"document": item.document, "sentence": item.sentence, "key": passage_key(item), "marked": marked},
    }
