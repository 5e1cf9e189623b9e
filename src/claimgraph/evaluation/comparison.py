"""Two runs of `check --texts`, paired by id."""

import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from claimgraph.batch.texts import revive_report
from claimgraph.core.errors import InputError
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.core.shares import paired_difference
from claimgraph.evaluation.analysis import intervals
from claimgraph.readers.json_rows import read_json_rows
from claimgraph.reports.wording import last_question

_NOT_A_REPORT = "not a report. Give the file that `claimgraph check --texts ... --output FILE` wrote."
_OF_THE_MACHINE = ("device", "precision", "threads", "kernel")


class Entry(NamedTuple):
    """What is kept of a report."""

    flagged: bool | None
    risk: float | None
    is_empty: bool
    question: str
    text: str
    faults: tuple[CheckedClaim, ...]


@dataclass
class Run:
    entries: dict[str, Entry]
    ids: dict[str, int | str]
    made_with: Mapping[str, Any]


def read_run(path: Path, on_broken: Callable[[str], None]) -> Run:
    run = Run({}, {}, {})
    for place, report, entry in _reports(path, on_broken):
        id = len(run.ids) + 1 if report.id is None else report.id
        if str(id) in run.entries:
            on_broken(f"{place}: the id {id} is used twice, so this row is left out. Give each text its own id.")
            continue
        run.entries[str(id)], run.ids[str(id)], run.made_with = entry, id, report.made_with
    if not run.entries:
        raise InputError(f"{path} is {_NOT_A_REPORT}")
    return run


def _reports(path: Path, on_broken: Callable[[str], None]) -> Iterator[tuple[str, Report, Entry]]:
    for place, row in read_json_rows(path, on_broken):
        try:
            report = revive_report(row)
            risk = None if report.risk is None else float(report.risk)
            yield (
                place,
                report,
                Entry(report.flagged, risk, not report.claims, last_question(report), str(report.text), report.faults),
            )
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        except (KeyError, TypeError, AttributeError, ValueError):
            on_broken(f"{place}: {_NOT_A_REPORT}")


@dataclass
class Comparison:
    """Only a text that both runs could check is paired."""

    before: Run
    after: Run

    def __post_init__(self) -> None:
        both = ((id, own, self.after.entries.get(id)) for id, own in self.before.entries.items())
        self.pairs = {id: (old, new) for id, old, new in both if new and None not in (old.flagged, new.flagged)}
        if not self.pairs:
            raise InputError("No text was checked in both runs. Give a question the same id in each.")

    def changed(self, *, flagged: bool) -> list[tuple[int | str, Entry, Entry]]:
        """The texts that are now `flagged`, or not, and were otherwise before. The riskiest come first."""
        found = [(self.after.ids[id], old, new) for id, (old, new) in self.pairs.items() if old.flagged != new.flagged]
        found = [own for own in found if own[2].flagged is flagged]
        return sorted(found, key=lambda own: -((own[2] if flagged else own[1]).risk or 0))

    def broke(self) -> int:
        """How many texts the first run could check, and the second could not."""
        both = ((own, self.after.entries.get(id)) for id, own in self.before.entries.items())
        return sum(old.flagged is not None and new.flagged is None for old, new in both if new)

    def figures(self) -> dict[str, Any]:
        """Each difference is the second run's figure less the first's."""
        pairs, shared = list(self.pairs.values()), self.before.entries.keys() & self.after.entries.keys()
        risks = [(old.risk, new.risk) for old, new in pairs if old.risk is not None and new.risk is not None]
        flagged = _shares([(bool(old.flagged), bool(new.flagged)) for old, new in pairs])
        low, high = flagged["interval"]
        return {
            "outcome": "worse" if low > 0 else "better" if high < 0 else "unclear",
            "pairs": len(pairs),
            "only_in_a": len(self.before.entries) - len(shared),
            "only_in_b": len(self.after.entries) - len(shared),
            "unchecked": len(shared) - len(pairs),
            "flagged": flagged,
            "no_claim": _shares([(old.is_empty, new.is_empty) for old, new in pairs]),
            "risk": _means(risks) if len(risks) > 1 else None,
        }

    def warnings(self) -> Iterator[str]:
        old, new = (_checked_with(run.made_with) for run in (self.before, self.after))
        if changed := [name for name in old | new if old.get(name) != new.get(name)]:
            yield f"The runs differ in {', '.join(changed)}, so a change may be the checker's and not the texts'."
        asked = [(old.question, new.question) for old, new in self.pairs.values() if old.question and new.question]
        if others := sum(old != new for old, new in asked):
            yield f"In {others:,} of the pairs the questions differ. Give a question the same id in each run."


def _checked_with(made_with: Mapping[str, Any]) -> dict[str, Any]:
    settings = {name: value for name, value in made_with.get("settings", {}).items() if name not in _OF_THE_MACHINE}
    return {"version": made_with.get("version"), "models": made_with.get("models"), **settings}


def _shares(pairs: Sequence[tuple[bool, bool]]) -> dict[str, Any]:
    change = paired_difference(pairs.count((False, True)), pairs.count((True, False)), len(pairs))
    a, b = map(statistics.fmean, zip(*pairs, strict=True))
    return {"a": a, "b": b, "difference": change.value, "interval": [change.low, change.high]}


def _means(pairs: Sequence[tuple[float, float]]) -> dict[str, Any]:
    a, b = map(statistics.fmean, zip(*pairs, strict=True))
    spread = intervals(lambda own: {"interval": statistics.fmean(own)}, [new - old for old, new in pairs])
    return {"a": a, "b": b, "difference": b - a, **spread}
