"""FEVER's metrics (Thorne et al. 2018) and prediction rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, Verdict
from claimgraph.evaluation.rows import Line, f1, ratio


@dataclass(frozen=True)
class Gold:
    """Any one whole group of lines settles the claim."""

    label: str
    groups: tuple[tuple[Line, ...], ...]


@dataclass(frozen=True)
class Prediction:
    label: str
    lines: tuple[Line, ...]


def score(pairs: Sequence[tuple[Prediction, Gold]], max_evidence: int | None = 5) -> dict[str, float]:
    right = strict = verifiable = 0
    precision = recall = 0.0
    for prediction, gold in pairs:
        lines = prediction.lines[:max_evidence]
        covered = any(set(group).issubset(lines) for group in gold.groups)
        right += prediction.label == gold.label
        strict += prediction.label == gold.label and (covered or gold.label == NOT_ENOUGH_INFO)
        if gold.label != NOT_ENOUGH_INFO:
            verifiable += 1
            hits = sum(any(line in group for group in gold.groups) for line in lines)
            precision += hits / len(lines) if lines else 1.0
            recall += covered or not gold.groups
    precision, recall = precision / verifiable if verifiable else 1.0, ratio(recall, verifiable)
    return {
        "label_accuracy": right / len(pairs),
        "fever_score": strict / len(pairs),
        "precision": precision,
        "recall": recall,
        "f1": f1(precision, recall),
    }


def claim_label(gold: Gold) -> str:
    return gold.label


def groups(gold: Gold) -> list[tuple[Line, ...]]:
    """The distinct gold groups, smallest first."""
    return sorted(dict.fromkeys(gold.groups), key=len)


def prediction_row(verdict: Verdict) -> dict[str, Any]:
    return {
        "predicted_label": verdict.label or NOT_ENOUGH_INFO,
        "predicted_evidence": [[item.document, item.sentence] for item in verdict.evidence],
    }


def has_gold(row: Mapping[str, Any]) -> bool:
    return row.get("label") is not None


def parse_gold(row: Mapping[str, Any]) -> Gold:
    label, groups = _label(row, "label"), row.get("evidence")
    if label == NOT_ENOUGH_INFO:
        return Gold(label, ())
    if not isinstance(groups, list) or not all(
        isinstance(group, list) and all(isinstance(item, list) and _is_line(item[-2:]) for item in group)
        for group in groups
    ):
        raise InputError('"evidence" must be groups of [annotation, evidence, page, line]. Give FEVER\'s own file.')
    return Gold(label, tuple(tuple(dict.fromkeys((item[-2], item[-1]) for item in group)) for group in groups))


def parse_prediction(row: Mapping[str, Any]) -> Prediction:
    label, lines = _label(row, "predicted_label"), row.get("predicted_evidence")
    if not isinstance(lines, list) or not all(map(_is_line, lines)):
        raise InputError('"predicted_evidence" must be a list of ["Page_id", line number]. Use [] for none.')
    return Prediction(label, tuple((page, line) for page, line in lines))


def _label(row: Mapping[str, Any], key: str) -> str:
    label = row.get(key)
    if not isinstance(label, str) or label.upper() not in LABELS:
        raise InputError(f'"{key}" is {"missing" if label is None else repr(label)}. Give one of {", ".join(LABELS)}.')
    return label.upper()


def _is_line(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and type(value[1]) is int
