"""What the frameworks call a score."""

from claimgraph.core.results import Report


def score(report: Report) -> float:
    """The share of the claims that are neither faults nor unchecked, so it is 1 just when the text passes."""
    failed = len(report.faults) + report.outcomes.get("unchecked", 0)
    return 1 - failed / len(report.claims) if report.claims else 1.0
