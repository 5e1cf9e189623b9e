"""An assertion for promptfoo, which starts a process for each call."""

import json
import os
from collections.abc import Mapping
from typing import Any

import httpx2

from claimgraph.adapters.scores import score
from claimgraph.batch.texts import revive_report
from claimgraph.checker import Checker
from claimgraph.core.errors import ClaimgraphError, InputError, UnavailableError
from claimgraph.core.results import Report
from claimgraph.readers.claim_rows import TEXTS, ClaimRow, read_row
from claimgraph.reports.terminal import reason
from claimgraph.settings import Settings
from claimgraph.texts import row_text

_OPTIONS = ("server", "calibration", "sources")
_PATIENCE_SECONDS = 600


def get_assert(output: Any, context: Mapping[str, Any]) -> dict[str, Any]:
    """The test's variables are read as a row of `check --texts` is. What cannot be checked fails, and says why."""
    config = context.get("config") or {}
    text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
    try:
        if unknown := [name for name in config if name not in _OPTIONS]:
            raise InputError(
                f"{unknown[0]!r} is not an option of this assertion. Its options are {', '.join(_OPTIONS)}."
            )
        row = read_row({**(context.get("vars") or {}), "text": text}, 1, "The test's vars", TEXTS)
        if row.error:
            raise InputError(row.error)
        report = _from_server(row, config) if "server" in config else _checked(row, config)
    except ClaimgraphError as error:
        return {"pass": False, "score": 0.0, "reason": str(error)}
    return {"pass": report.flagged is False, "score": 0.0 if report.error else score(report), "reason": reason(report)}


def _checked(row: ClaimRow, config: Mapping[str, Any]) -> Report:
    settings = Settings().calibrated(config["calibration"]) if "calibration" in config else Settings()
    sources = [own] if isinstance(own := config.get("sources"), str) else own
    checker = Checker.from_sources(*sources, settings=settings) if sources else Checker(settings=settings)
    return next(checker.reports([row_text(checker.corpus, row)]))


def _from_server(row: ClaimRow, config: Mapping[str, Any]) -> Report:
    if len(config) > 1:
        raise InputError("A server has its own sources and calibration. Give them to `claimgraph serve`.")
    url, token = f"{str(config['server']).rstrip('/')}/api/check", os.environ.get("CLAIMGRAPH_TOKEN")
    evidence = row.evidence and [own._asdict() for own in row.evidence]
    try:
        reply = httpx2.post(
            url,
            json={"text": row.claim, "question": row.question, "evidence": evidence},
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=_PATIENCE_SECONDS,
        )
        answer = reply.json()
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError) as error:
        raise UnavailableError(f"{url} gave no answer: {error}. Start `claimgraph serve` there.") from None
    if reply.is_error:
        raise UnavailableError(f"{url} answered {reply.status_code}: {answer.get('detail')}")
    return revive_report(answer)
