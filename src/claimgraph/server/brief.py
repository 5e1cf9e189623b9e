"""Short replies for an assistant. Each field is one of the full reply's, and one that is empty is left out."""

import textwrap
from collections.abc import Mapping
from typing import Any

from claimgraph.core.records import LABEL_OUTCOMES, REFUTES, SUPPORTS
from claimgraph.text.terms import terms

_LONGEST_WORDS = 48
_LONGEST_QUOTATION = 150
_MOST_MESSAGES, _MOST_SPANS = 3, 2


def brief_report(report: Mapping[str, Any]) -> dict[str, Any]:
    notes = {name: _first_few(report[name]) for name in ("unread", "warnings")}
    return {"flagged": report["flagged"], "claims": list(map(brief_verdict, report["claims"])), **_filled(notes)}


def brief_verdict(verdict: Mapping[str, Any]) -> dict[str, Any]:
    """A conflict has a quotation for each side. The `outcome` is given where the label does not tell it."""
    cited, differences = verdict["evidence"], verdict["differences"]
    if verdict["conflict"]:
        quoted = [item for side in (SUPPORTS, REFUTES) for item in [own for own in cited if own["label"] == side][:1]]
    else:
        quoted = [cited[differences[0]["evidence"]]] if differences else cited[:1]
    wanted = " ".join([verdict["claim"], *(own["evidence_text"] for own in differences for _ in range(5))])
    details = {
        "outcome": verdict["outcome"] != LABEL_OUTCOMES.get(verdict["label"]) and verdict["outcome"],
        "differences": [_only(own, "text", "evidence_text") for own in differences[:_MOST_SPANS]],
        "unbacked": [_only(own, "text") for own in verdict["unbacked"][:_MOST_SPANS]],
        "implied": verdict.get("implied"),
        "working": verdict["working"],
        "citations": [_only(own, "text", "outcome") for own in verdict.get("citations", ()) if own["fails"]],
        "evidence": [
            _only(item, "document", "page", *["label"] * verdict["conflict"]) | {"text": _excerpt(item["text"], wanted)}
            for item in quoted
        ],
        "error": verdict.get("error"),
    }
    claim = _shortened(verdict["claim"])
    return {"claim": claim, "label": verdict["label"], **_filled(details)}


def _excerpt(sentence: str, wanted: str) -> str:
    """The stretch of a long sentence that has most of the wanted words, each counted as often as it is wanted."""
    if len(sentence) <= _LONGEST_QUOTATION:
        return sentence
    words, sought = sentence.split(), terms(wanted)
    rests = ("…" * bool(n) + " ".join(words[n:]) for n in range(len(words)))
    stretches = [textwrap.shorten(rest, _LONGEST_QUOTATION, placeholder="…") for rest in rests]
    return max(stretches, key=lambda own: sum(map(set(terms(own)).__contains__, sought)))


def _first_few(messages: list[str]) -> list[str]:
    more = len(messages) - _MOST_MESSAGES
    return [*messages[:_MOST_MESSAGES], f"{more:,} more."] if more > 0 else messages


def _only(row: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return _filled({name: _shortened(row[name]) if name.endswith("text") else row[name] for name in names})


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_WORDS else f"{text[:_LONGEST_WORDS].rstrip()}…"


def _filled(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value}
