"""A run of many texts as one self-contained page: its rates, its kinds of fault, and its worst texts."""

import heapq
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from claimgraph.core.results import Report
from claimgraph.core.shares import share
from claimgraph.core.version import __version__
from claimgraph.reports.html import described, policy, render, static
from claimgraph.reports.marking import cut
from claimgraph.reports.paths import ShortPaths
from claimgraph.reports.wording import fault_kind

_WORST, _PROBLEMS, _BINS = 100, 20, 10


class Summary:
    """Its size does not grow with the run's. `named` are the user's files and folders."""

    def __init__(self, name: str, named: Sequence[Path] = ()) -> None:
        self._name, self._paths = name, ShortPaths(named)
        self._counts, self._kinds, self._risks = Counter[str](), Counter[str](), Counter[int]()
        self._worst: list[tuple[float, int, Report]] = []
        self._problems: list[str] = []
        self._last: Report | None = None

    def add(self, report: Report) -> None:
        self._last, self._counts["texts"] = report, self._counts["texts"] + 1
        self._counts["claims"] += len(report.claims)
        self._counts["supported"] += report.outcomes.get("supported", 0)
        self._counts["empty"] += not report.claims and not report.error
        self._counts[{True: "flagged", False: "passed", None: "unchecked"}[report.flagged]] += 1
        self._kinds.update(map(fault_kind, report.faults))
        if report.risk is not None:
            self._risks[min(int(report.risk * _BINS), _BINS - 1)] += 1
        if report.flagged:
            keep = heapq.heappush if len(self._worst) < _WORST else heapq.heappushpop
            keep(self._worst, (report.risk or 0, -self._counts["texts"], report))
        elif report.flagged is None and len(self._problems) < _PROBLEMS:
            problem = report.error or next(f"Text {report.id}: {own.error}" for own in report.claims if own.error)
            self._problems.append(self._paths.message(problem))

    def page(self) -> str:
        counts, style = self._counts, static("report.css", "verdict.css", "summary.css")
        last = self._paths.report(self._last) if self._last else None
        return render(
            "summary.html",
            name=self._name,
            counts=counts,
            flagged=share(counts["flagged"], counts["flagged"] + counts["passed"]),
            kinds=self._kinds.most_common(),
            risks=[(f"{n / _BINS:.1f} to {(n + 1) / _BINS:.1f}", self._risks[n]) for n in range(_BINS)],
            worst=[self._paths.report(report) for *_, report in sorted(self._worst, reverse=True)],
            stretches=lambda report: cut(report.text, [(own.start, own.end, own) for own in report.faults]),
            problems=self._problems,
            last=last,
            made_with=described(last.made_with) if last else {},
            version=__version__,
            stylesheet=style,
            policy=policy(style),
        )
