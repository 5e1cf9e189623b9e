"""Reports for the rows of a file of texts. Claims of neighbouring texts share a batch."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from itertools import islice, tee
from typing import Any, NamedTuple

from claimgraph.batch.run import Task
from claimgraph.checker import Checker
from claimgraph.claims.claims import Claim, split_claims
from claimgraph.claims.draft import Draft, text_draft
from claimgraph.core.errors import InputError
from claimgraph.core.records import Evidence
from claimgraph.core.results import CheckedClaim, Context, Difference, Report, Skipped
from claimgraph.index.sources import text_store
from claimgraph.index.stores.protocol import Store
from claimgraph.readers.claims import ClaimRow


class CheckedText(NamedTuple):
    """A row that could not be checked has an `error`, and a report with no claims."""

    id: int | str | None
    report: Report
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        row = self.report.to_dict() if self.id is None else {"id": self.id, **self.report.to_dict()}
        return row if self.error is None else {**row, "flagged": None, "error": self.error}


class _Split(NamedTuple):
    row: ClaimRow
    draft: Draft
    claims: Sequence[Claim] = ()
    skipped: Sequence[Skipped] = ()
    error: str | None = None


def checking(*, own_evidence: bool) -> Task[ClaimRow, CheckedText]:
    return Task(partial(_check_rows, own_evidence=own_evidence), lambda row: row, _store, _revive)


def _check_rows(checker: Checker, rows: Iterable[ClaimRow], *, own_evidence: bool) -> Iterator[CheckedText]:
    texts, ahead = tee(_split(row, own_evidence) for row in rows)

    def claims() -> Iterator[tuple[Claim, Sequence[Store]]]:
        for text in ahead:
            stores = [text_store(text.row.evidence or ())] if own_evidence and text.claims else checker._stores
            yield from ((claim, stores) for claim in text.claims)

    checked = checker._check_many(claims())
    for text in texts:
        report = checker._report(text.draft, list(islice(checked, len(text.claims))), text.skipped)
        yield CheckedText(text.row.id, report, text.error)


def _split(row: ClaimRow, own_evidence: bool) -> _Split:
    error = row.error
    if not error and own_evidence and row.evidence is None:
        error = f'{row.place}: the text has no evidence. Put it under "evidence", or give --source or --index.'
    if not error:
        try:
            draft = text_draft(row.claim, row.place)
            return _Split(row, draft, *split_claims(draft, row.question))
        except InputError as problem:
            error = str(problem)
    return _Split(row, Draft(row.place, "", ()), error=error)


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
    parts: dict[str, Any] = {
        "evidence": tuple(Evidence(**item) for item in claim["evidence"]),
        "differences": tuple(Difference(**difference) for difference in claim["differences"]),
        "missing": tuple(claim["missing"]),
        "contexts": tuple(map(Context._make, claim["contexts"])),
    }
    return CheckedClaim(**claim | parts)
