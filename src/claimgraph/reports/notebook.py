"""A verdict or a report in a notebook, which may strip style sheets and has light and dark themes of its own."""

from claimgraph.core.records import Verdict
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.reports.html import render
from claimgraph.reports.terminal import notes, shown_evidence

_COLOURS = {"supported": "#1d7349", "refuted": "#b3261e", "unsettled": "#8a5d00", "unchecked": "#4f5b6b"}
_COLOURS |= dict.fromkeys(("conflict", "miscited"), "#6b3fb0")


def render_result(result: Verdict | Report) -> str:
    verdicts = result.claims if isinstance(result, Report) else [result]
    rows = [
        (own, own.text if isinstance(own, CheckedClaim) else own.claim, [*notes(own)], shown_evidence(own))
        for own in verdicts
    ]
    return render("notebook.html", report=result if isinstance(result, Report) else None, rows=rows, colours=_COLOURS)
