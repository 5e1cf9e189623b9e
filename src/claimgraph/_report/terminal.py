"""Verdicts and citations in a terminal. Users' text is never read as markup or as control codes."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from claimgraph._records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Evidence, Verdict

_WORDS = {SUPPORTS: "supported", REFUTES: "refuted", NOT_ENOUGH_INFO: "not enough info", None: "could not check"}
_COLOURS = {SUPPORTS: "green", REFUTES: "red", NOT_ENOUGH_INFO: "yellow", None: "magenta"}
_STANCES = {SUPPORTS: "supports", REFUTES: "refutes"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_BROKEN_CLAIM = 200
_CLOSEST_SHOWN = 2


def inert(text: str) -> str:
    """The text on one line, with control characters spelled out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], " ".join(text.split()))


def print_verdict(console: Console, verdict: Verdict) -> None:
    claim = verdict.claim
    if verdict.error and len(claim) > _LONGEST_BROKEN_CLAIM:
        claim = claim[:_LONGEST_BROKEN_CLAIM] + "..."
    badge = (_WORDS[verdict.label].upper(), f"bold {_COLOURS[verdict.label]}")
    console.print(Text.assemble(badge, _confidence(verdict), "  ", (inert(claim), "bold")))
    for note in _notes(verdict):
        console.print(Padding(Text(note, style="italic"), (0, 0, 0, 2), expand=False))
    shown = [item for item in verdict.evidence if item.weight]
    for item in shown[:_CLOSEST_SHOWN] if verdict.label == NOT_ENOUGH_INFO and not verdict.conflict else shown:
        print_evidence(console, item, with_stance=verdict.conflict)
    console.print()


def print_evidence(console: Console, item: Evidence, *, with_stance: bool = False) -> None:
    stance = (f"{_STANCES[item.label]}: ", _COLOURS[item.label]) if with_stance and item.label in _STANCES else ""
    console.print(Padding(Text.assemble(stance, f'"{inert(item.text)}"'), (0, 0, 0, 2), expand=False))
    console.print(Text(f"    {inert(_place(item))}", style="cyan"), soft_wrap=True)


def summary(labels: Counter[str | None]) -> str:
    counts = ", ".join(f"{labels[label]:,} {word}" for label, word in _WORDS.items() if labels[label])
    return f"{labels.total():,} claim{'s' * (labels.total() != 1)}: {counts}"


def _is_held_back(verdict: Verdict) -> bool:
    """Whether a minimum confidence turned the verdict into not enough info."""
    return verdict.label == NOT_ENOUGH_INFO and verdict.confidence < max(verdict.probabilities.values())


def _confidence(verdict: Verdict) -> str:
    return f" {verdict.confidence:.0%}" if verdict.label and verdict.evidence and not _is_held_back(verdict) else ""


def _notes(verdict: Verdict) -> Iterator[str]:
    if verdict.error:
        return
    if not verdict.evidence:
        yield "Nothing in the evidence speaks of this."
    elif _is_held_back(verdict):
        leaning = max(verdict.probabilities, key=verdict.probabilities.__getitem__)
        yield f"It leans to {_WORDS[leaning]} at {verdict.probabilities[leaning]:.0%}, below the minimum confidence."
    elif verdict.label == NOT_ENOUGH_INFO:
        yield "The closest evidence does not settle it:"
    if verdict.conflict:
        yield "CONFLICT: the sources disagree."


def _place(item: Evidence) -> str:
    path = Path(item.source)
    source = str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else item.source
    document = "" if path.as_posix().endswith(item.document) else item.document
    return ", ".join(part for part in (source, document, item.location, f"sentence {item.sentence}") if part)
