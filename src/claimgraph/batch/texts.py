"""Reports for the rows of a file of texts. Claims of neighbouring texts share a batch."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from itertools import tee
from typing import Any, NamedTuple

from claimgraph.batch.claims import revived_fields
from claimgraph.batch.run import Task
from claimgraph.checker import Checker
from claimgraph.claims.claims import Split, split_claims
from claimgraph.claims.draft import Draft, text_draft
from claimgraph.core.errors import InputError
from claimgraph.core.results import CheckedClaim, Context, Report, Skipped
from claimgraph.readers.claims import ClaimRow


class CheckedText(NamedTuple):
    """A row that could not be checked has an `error`, and a report with no claims."""

    id: int | str | None
    report: Report
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        row = self.report.to_dict() if self.id is None else {"id": self.id, **self.report.to_dict()}
        return row if self.error is None else {**row, "flagged": None, "error": self.error}


def checking(*, own_evidence: bool) -> Task[ClaimRow, CheckedText]:
    return Task(partial(_check_rows, own_evidence=own_evidence), lambda row: row, _store, _revive)


def _check_rows(checker: Checker, rows: Iterable[ClaimRow], *, own_evidence: bool) -> Iterator[CheckedText]:
    texts, ahead = tee((row, *_split(row, own_evidence)) for row in rows)
    reports = checker.reports(
        (text, checker.corpus.with_texts(row.evidence if own_evidence and text.claims else None))
        for row, text, _ in ahead
    )
    return (CheckedText(row.id, next(reports), error) for row, _, error in texts)


def _split(row: ClaimRow, own_evidence: bool) -> tuple[Split, str | None]:
    """The row's claims, or none and an error."""
    error = row.error
    if not error and own_evidence and row.evidence is None:
        error = f'{row.place}: the text has no evidence. Put it under "evidence", or give --source or --index.'
    if not error:
        try:
            return split_claims(text_draft(row.claim, row.place), row.question), None
        except InputError as problem:
            error = str(problem)
    return Split(Draft(row.place, "", ())), error


def _store(text: CheckedText) -> dict[str, Any]:
    return {"id": text.id, "error": text.error, "report": asdict(text.report)}


def _revive(stored: Mapping[str, Any]) -> CheckedText:
    report = stored["report"]
    parts = {
        "claims": tuple(map(_revive_claim, report["claims"])),
        "skipped": tuple(Skipped(**span) for span in report["skipped"]),
        "unread": tuple(report["unread"]),
        "warnings": tuple(report["warnings"]),
    }
    return CheckedText(stored["id"], Report(**report | parts), stored["error"])


def _revive_claim(claim: dict[str, Any]) -> CheckedClaim:
    own: dict[str, Any] = {"missing": tuple(claim["missing"]), "contexts": tuple(map(Context._make, claim["contexts"]))}
    own["implied"] = tuple(claim.get("implied", ()))  # A journal of format 1 may have none.
    return CheckedClaim(**revived_fields(claim) | own)
