"""Claims that come with their evidence: three-way accuracy."""

from collections.abc import Mapping, Sequence
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, Verdict
from claimgraph.evaluation.rows import Line
from claimgraph.verdict.labels import standard_label


def score(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    return {"label_accuracy": sum(prediction == gold for prediction, gold in pairs) / len(pairs)}


def claim_label(gold: str) -> str:
    return gold


def groups(gold: str) -> list[tuple[Line, ...]]:
    return []


def prediction_row(verdict: Verdict) -> dict[str, Any]:
    return {"predicted_label": verdict.label or NOT_ENOUGH_INFO}


def has_gold(row: Mapping[str, Any]) -> bool:
    return row.get("label") is not None


def parse_gold(row: Mapping[str, Any]) -> str:
    if label := standard_label(row["label"]):
        return label
    raise InputError(f"the label is {row['label']!r}. Give one of {', '.join(LABELS)}.")


def parse_prediction(row: Mapping[str, Any]) -> str:
    return str(row["predicted_label"])
