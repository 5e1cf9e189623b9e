"""Verdicts for the rows of a claims file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import tee
from typing import Any

from claimgraph._checker import Checker, unchecked
from claimgraph._readers.claims import ClaimRow
from claimgraph._records import Verdict

RESULT_FORMAT = 1


def verify_rows(
    checker: Checker, rows: Iterable[ClaimRow], *, own_evidence: bool
) -> Iterator[tuple[ClaimRow, Verdict]]:
    """Each row with its verdict, in order. A broken row gets a verdict whose error names its place."""
    rows, ahead = tee(rows)
    verdicts = checker.verify_many(
        (row.claim, row.evidence if own_evidence else None) for row in ahead if not row.error
    )
    for row in rows:
        if row.error:
            yield row, unchecked(row.claim, row.error)
        else:
            yield row, with_place(row, next(verdicts))


def with_place(row: ClaimRow, verdict: Verdict) -> Verdict:
    return replace(verdict, error=f"{row.place}: {verdict.error}") if verdict.error else verdict


def result_row(row: ClaimRow, verdict: Verdict) -> dict[str, Any]:
    return {"id": row.id, **verdict.to_dict(), "format": RESULT_FORMAT}
