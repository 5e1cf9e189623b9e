"""Reports for the rows of a file of texts. Claims of neighbouring texts share a batch."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import tee
from typing import Any, NamedTuple

from claimgraph.batch.claims import revived_fields
from claimgraph.batch.run import Task
from claimgraph.checker import Checker
from claimgraph.claims.claims import Split, split_claims
from claimgraph.claims.draft import Draft, text_draft
from claimgraph.core.errors import InputError
from claimgraph.core.results import CheckedClaim, Citation, Context, Report, Skipped
from claimgraph.corpus import Corpus
from claimgraph.readers.claims import ClaimRow


class CheckedText(NamedTuple):
    """A row that could not be checked has an `error`, and a report with no claims."""

    id: int | str | None
    report: Report
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        row = self.report.to_dict() if self.id is None else {"id": self.id, **self.report.to_dict()}
        return row if self.error is None else {**row, "flagged": None, "error": self.error}


def _check_rows(checker: Checker, rows: Iterable[ClaimRow]) -> Iterator[CheckedText]:
    texts, ahead = tee((row, *_split(row, checker.corpus)) for row in rows)
    reports = checker.reports((text, corpus) for _, text, corpus, _ in ahead)
    return (CheckedText(row.id, next(reports), error) for row, _, _, error in texts)


def _split(row: ClaimRow, shared: Corpus) -> tuple[Split, Corpus, str | None]:
    """The row's claims and evidence, or no claims and an error."""
    error, corpus = row.error, shared.with_texts(row.evidence)
    if not error and not corpus:
        error = f'{row.place}: the text has no evidence. Put it under "evidence", or give --source or --index.'
    if not error:
        try:
            return split_claims(text_draft(row.claim, row.place), row.question, corpus.names), corpus, None
        except InputError as problem:
            error = str(problem)
    return Split(Draft(row.place, "", ())), corpus, error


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
    own["implied"] = tuple(claim.get("implied", ()))  # A journal of format 1 may have neither.
    own["citations"] = tuple(Citation(**item) for item in claim.get("citations", ()))
    return CheckedClaim(**revived_fields(claim) | own)


CHECKING = Task[ClaimRow, CheckedText](_check_rows, lambda row: row, _store, _revive)
