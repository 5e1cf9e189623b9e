"""Reports for the rows of a file of texts, and the way back from their JSON."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from typing import Any

from claimgraph.batch.claims import revived_fields
from claimgraph.batch.run import Task
from claimgraph.checker import Checker
from claimgraph.core.errors import InputError
from claimgraph.core.results import REPORT_FORMAT, CheckedClaim, Citation, Context, Report, Skipped
from claimgraph.readers.claim_rows import ClaimRow
from claimgraph.texts import row_text

_MADE_WITH = ("version", "models", "settings")


def _check_rows(checker: Checker, rows: Iterable[ClaimRow]) -> Iterator[Report]:
    return checker.reports(row_text(checker.corpus, row) for row in rows)


def revive_report(row: Mapping[str, Any]) -> Report:
    """From `Report.to_dict`, of this version or an earlier one."""
    if row["format"] > REPORT_FORMAT:
        raise InputError("The report is from a newer claimgraph. Upgrade to read it.")
    return Report(
        source=row["source"],
        text=row["text"],
        claims=tuple(map(_revive_claim, row["claims"])),
        skipped=tuple(Skipped(**span) for span in row["skipped"]),
        unread=tuple(row["unread"]),
        warnings=tuple(row["warnings"]),
        made_with={name: row[name] for name in _MADE_WITH if name in row},
        **{name: row.get(name) for name in ("question", "id", "error")},
    )


def _revive_claim(row: Mapping[str, Any]) -> CheckedClaim:
    known = {"unbacked": (), **{own.name: row[own.name] for own in fields(CheckedClaim) if own.name in row}}
    evidence = [{key: item[key] for key in item if key not in Context._fields} for item in row["evidence"]]
    own: dict[str, Any] = {name: tuple(row.get(name, ())) for name in ("implied", "missing")}
    own["contexts"] = tuple(Context(item["before"], item["after"]) for item in row["evidence"] if "before" in item)
    own["citations"] = tuple(Citation(**item) for item in row.get("citations", ()))
    return CheckedClaim(**revived_fields(known | {"evidence": evidence}) | own)


CHECKING = Task[ClaimRow, Report](_check_rows, lambda row: row, Report.to_dict, revive_report)
