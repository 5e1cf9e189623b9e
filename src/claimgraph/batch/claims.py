"""Verdicts for the rows of a claims file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from itertools import tee
from typing import Any

from claimgraph.batch.run import Task
from claimgraph.checker import Checker
from claimgraph.core.records import Cell, Difference, Evidence, Span, Verdict, unchecked
from claimgraph.readers.claim_rows import ClaimRow

RESULT_FORMAT = 1


def verifying(*, own_evidence: bool) -> Task[ClaimRow, Verdict]:
    return Task(partial(_verify_rows, own_evidence=own_evidence), lambda row: row, asdict, revive_verdict)


def _verify_rows(checker: Checker, rows: Iterable[ClaimRow], *, own_evidence: bool) -> Iterator[Verdict]:
    """A broken row gets a verdict whose error names its place."""
    rows, ahead = tee(rows)
    verdicts = checker.verify_many(
        (row.claim, row.evidence if own_evidence else None) for row in ahead if not row.error
    )
    for row in rows:
        yield unchecked(row.claim, row.error) if row.error else with_place(row, next(verdicts))


def with_place(row: ClaimRow, verdict: Verdict) -> Verdict:
    return replace(verdict, error=f"{row.place}: {verdict.error}") if verdict.error else verdict


def result_row(row: ClaimRow, verdict: Verdict) -> dict[str, Any]:
    return {"id": row.id, **verdict.to_dict(), "format": RESULT_FORMAT}


def revive_verdict(fields: Mapping[str, Any]) -> Verdict:
    return Verdict(**revived_fields(fields))


def revived_fields(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A verdict's fields from their JSON values."""
    records: dict[str, Callable[..., Any]] = {"evidence": _evidence, "differences": Difference, "unbacked": Span}
    return {**fields, **{name: tuple(record(**item) for item in fields[name]) for name, record in records.items()}}


def _evidence(*, cells: Iterable[Mapping[str, Any]] = (), **fields: Any) -> Evidence:
    return Evidence(cells=tuple(Cell(**cell) for cell in cells), **fields)
