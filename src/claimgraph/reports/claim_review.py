"""A report as schema.org ClaimReview records in JSON-LD: a draft for a human to review."""

import json
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from claimgraph.core.records import Evidence
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.core.version import __version__
from claimgraph.reports.paths import ShortPaths
from claimgraph.reports.wording import OUTCOMES, citation_finding, finding, is_web_address, percent

_DRAFT = (
    "A draft made by a program, which no person has reviewed. Read each claim against its sources, "
    "and add the author, url and datePublished of your review, before you publish it."
)


def render_claim_review(report: Report, named: Sequence[Path] = ()) -> str:
    """One record for each claim that has a verdict. ASCII with no "<", so it can be pasted into a script element."""
    report = ShortPaths(named).report(report)
    reviews = [_review(claim, report.source) for claim in report.claims if claim.label]
    notes = [_DRAFT, *report.warnings, *(f"Not read: {message}" for message in report.unread)]
    if unchecked := len(report.claims) - len(reviews):
        notes.append(f"Claims that could not be checked, and have no record: {unchecked:,}.")
    collection = {
        "@context": "https://schema.org",
        "@type": "Collection",
        "name": f"Draft ClaimReview records from claimgraph {__version__}",  # The readers know a report by this.
        "creativeWorkStatus": "Draft",
        "description": "\n".join(notes),
        "hasPart": reviews,
    }
    return json.dumps(collection, indent=2).replace("<", "\\u003c") + "\n"


def _review(claim: CheckedClaim, source: str) -> dict[str, Any]:
    reviewed: dict[str, Any] = {"@type": "Claim", "text": claim.text}
    if source:
        reviewed["appearance"] = _work("", source)
    return {
        "@type": "ClaimReview",
        "creativeWorkStatus": "Draft",
        "description": _DRAFT,
        "claimReviewed": claim.claim,
        "itemReviewed": reviewed,
        # No ratingValue: "not enough info" is no point on a scale from false to true.
        "reviewRating": {
            "@type": "Rating",
            "alternateName": OUTCOMES[claim.outcome],
            "ratingExplanation": _explanation(claim),
        },
        "citation": [_quotation(item) for item in claim.evidence if item.weight],
    }


def _explanation(claim: CheckedClaim) -> str:
    if not claim.evidence:
        return finding(claim)
    shares = ", ".join(f"{label.lower()} {percent(share)}" for label, share in claim.probabilities.items())
    differences = (
        f'The claim has "{difference.text}" where a source has "{difference.evidence_text}".'
        for difference in claim.differences
    )
    return " ".join(
        filter(
            None, [*differences, finding(claim), *map(citation_finding, claim.citations), f"Probabilities: {shares}."]
        )
    )


def _quotation(item: Evidence) -> dict[str, Any]:
    quotation = {
        "@type": "Quotation",
        "text": item.text,
        "isPartOf": _work(item.title or item.document, item.source),
    }
    return {**quotation, "description": item.location} if item.location else quotation


def _work(title: str, source: str) -> dict[str, str]:
    """A file goes by its name alone, since the record is meant to be published."""
    if is_web_address(source):
        return {"@type": "CreativeWork", "name": title or source, "url": source}
    return {"@type": "CreativeWork", "name": title or PurePath(source).name}
