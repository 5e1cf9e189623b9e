"""Totals over the texts of a run, and the gates for CI."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from claimgraph.core.records import REFUTES
from claimgraph.core.results import CheckedClaim, Report


@dataclass
class Tally:
    fail_on: str | None = None
    outcomes: Counter[str] = field(default_factory=Counter)
    texts: int = 0
    broken: int = 0
    flagged: int = 0
    without_claims: int = 0
    refusals: int = 0
    skipped: int = 0
    failing: int = 0

    def add(self, report: Report) -> None:
        self.outcomes.update(claim.outcome for claim in report.claims)
        self.texts += 1
        self.broken += report.error is not None
        self.flagged += bool(report.flagged)
        self.without_claims += not report.claims and not report.error
        self.refusals += not report.claims and any(span.reason == "refusal" for span in report.skipped)
        self.failing += len(self.failures(report))
        self.skipped += len(report.skipped)

    def failures(self, report: Report) -> Sequence[CheckedClaim]:
        """The claims that fail the gate, or with no gate those that flag the text."""
        return list(filter(_is_contradicted, report.claims)) if self.fail_on == "refuted" else report.faults

    def tripped(self, min_supported: float | None) -> Iterator[str]:
        """A message for each gate that fails."""
        if self.fail_on and (count := self.failing):
            yield f"--fail-on {self.fail_on}: {count:,} claim{' is' if count == 1 else 's are'} {self.fail_on}."
        total = self.outcomes.total()
        if min_supported and not total:
            yield f"--min-supported {min_supported:g}: there is no claim, so none is supported."
        elif min_supported and (share := self.outcomes["supported"] / total) < min_supported:
            yield f"--min-supported {min_supported:g}: the share of supported claims is {share:.3f}."


def _is_contradicted(claim: CheckedClaim) -> bool:
    """If only by one side of a conflict, or by a source that it cites."""
    return claim.outcome in ("refuted", "conflict") or any(own.label == REFUTES for own in claim.citations)
