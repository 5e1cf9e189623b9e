"""Totals over the texts of a run, and the gates for CI."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from claimgraph.batch.texts import CheckedText
from claimgraph.core.records import REFUTES
from claimgraph.core.results import CheckedClaim


@dataclass
class Tally:
    outcomes: Counter[str] = field(default_factory=Counter)
    texts: int = 0
    broken: int = 0
    flagged: int = 0
    without_claims: int = 0
    refusals: int = 0
    skipped: int = 0
    contradicted: int = 0

    def add(self, text: CheckedText) -> None:
        report = text.report
        self.outcomes.update(claim.outcome for claim in report.claims)
        self.texts += 1
        self.broken += text.error is not None
        self.flagged += bool(report.flagged)
        self.without_claims += not report.claims and not text.error
        self.refusals += not report.claims and any(span.reason == "refusal" for span in report.skipped)
        self.contradicted += sum(map(_is_contradicted, report.claims))
        self.skipped += len(report.skipped)

    def tripped(self, fail_on: str | None, min_supported: float | None) -> Iterator[str]:
        """A message for each gate that fails."""
        unsupported = self.outcomes.total() - self.outcomes["supported"] - self.outcomes["unchecked"]
        failing = {"refuted": self.contradicted, "unsupported": unsupported}.get(fail_on or "")
        if failing:
            yield f"--fail-on {fail_on}: {failing:,} claim{' is' if failing == 1 else 's are'} {fail_on}."
        total = self.outcomes.total()
        if min_supported and not total:
            yield f"--min-supported {min_supported:g}: there is no claim, so none is supported."
        elif min_supported and (share := self.outcomes["supported"] / total) < min_supported:
            yield f"--min-supported {min_supported:g}: the share of supported claims is {share:.3f}."


def _is_contradicted(claim: CheckedClaim) -> bool:
    """If only by one side of a conflict, or by a source that it cites."""
    return claim.outcome in ("refuted", "conflict") or any(own.label == REFUTES for own in claim.citations)
