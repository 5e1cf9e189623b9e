"""SciFact's metrics (Wadden et al. 2020) and prediction rows. Labels belong to a claim and an abstract."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import mode
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Verdict
from claimgraph.evaluation.rows import Line, f1, ratio

_LABELS = {SUPPORTS: "SUPPORT", REFUTES: "CONTRADICT"}
_ABSTRACT_SENTENCES = 3
_UNITS = {
    "abstract_label_only": "abstracts",
    "abstract_rationalized": "abstracts",
    "sentence_selection": "sentences",
    "sentence_label": "sentences",
}


@dataclass(frozen=True)
class Rationale:
    label: str
    sentences: tuple[int, ...]


Gold = Mapping[str, Sequence[Rationale]]
Prediction = Mapping[str, Rationale]


def score(pairs: Sequence[tuple[Prediction, Gold]]) -> dict[str, float]:
    """Precision, recall and F1 of the four metrics, from counts summed over all claims."""
    correct: Counter[str] = Counter()
    predicted: Counter[str] = Counter()
    relevant: Counter[str] = Counter()
    for prediction, gold in pairs:
        predicted.update(abstracts=len(prediction), sentences=sum(len(p.sentences) for p in prediction.values()))
        relevant.update(abstracts=len(gold), sentences=sum(len(r.sentences) for rs in gold.values() for r in rs))
        for document in prediction.keys() & gold.keys():
            correct.update(_credit(prediction[document], gold[document]))
    scores: dict[str, float] = {}
    for metric, unit in _UNITS.items():
        precision, recall = ratio(correct[metric], predicted[unit]), ratio(correct[metric], relevant[unit])
        scores |= {f"{metric}_precision": precision, f"{metric}_recall": recall, f"{metric}_f1": f1(precision, recall)}
    return scores


def _credit(guess: Rationale, rationales: Sequence[Rationale]) -> dict[str, int]:
    right = guess.label == rationales[0].label
    leading = set(guess.sentences[:_ABSTRACT_SENTENCES])
    found = {number for r in rationales if set(guess.sentences).issuperset(r.sentences) for number in r.sentences}
    return {
        "abstract_label_only": right,
        "abstract_rationalized": right and any(leading.issuperset(r.sentences) for r in rationales),
        "sentence_selection": len(found),
        "sentence_label": right * len(found),
    }


def ndcg(ranking: Sequence[str], relevant: Collection[str], depth: int = 10) -> float:
    gain = sum(1 / math.log2(place + 2) for place, document in enumerate(ranking[:depth]) if document in relevant)
    return ratio(gain, sum(1 / math.log2(place + 2) for place in range(min(depth, len(relevant)))))


def stances(gold: Gold) -> dict[str, str]:
    """Each gold abstract's label, as one of LABELS."""
    ours = {theirs: label for label, theirs in _LABELS.items()}
    return {document: ours[rationales[0].label] for document, rationales in gold.items()}


def claim_label(gold: Gold) -> str:
    """The label of most of the claim's abstracts."""
    return mode(stances(gold).values()) if gold else NOT_ENOUGH_INFO


def groups(gold: Gold) -> list[tuple[Line, ...]]:
    """The rationales as abstracts and sentence numbers, smallest first."""
    found = [tuple((document, n) for n in rationale.sentences) for document in gold for rationale in gold[document]]
    return sorted(found, key=len)


def prediction_row(verdict: Verdict) -> dict[str, Any]:
    """Each cited abstract that takes a side. A verdict of not enough info predicts none."""
    abstracts: dict[str, dict[str, Any]] = {}
    for item in verdict.evidence if verdict.label in _LABELS else ():
        if item.label in _LABELS:
            abstract = abstracts.setdefault(item.document, {"label": _LABELS[item.label], "sentences": []})
            if item.weight or len(abstract["sentences"]) < _ABSTRACT_SENTENCES:
                abstract["sentences"].append(item.sentence)
    return {"evidence": abstracts}


def has_gold(row: Mapping[str, Any]) -> bool:
    return row.get("evidence") is not None


def parse_gold(row: Mapping[str, Any]) -> Gold:
    evidence = _evidence(row)
    if not all(isinstance(rationales, list) and rationales for rationales in evidence.values()):
        raise InputError(
            "each gold abstract needs a list of rationales. Give the predictions first, then the gold file."
        )
    return {document: [_rationale(rationale) for rationale in evidence[document]] for document in evidence}


def parse_prediction(row: Mapping[str, Any]) -> Prediction:
    return {document: _rationale(rationale) for document, rationale in _evidence(row).items()}


def _evidence(row: Mapping[str, Any]) -> Mapping[str, Any]:
    evidence = row.get("evidence")
    if not isinstance(evidence, dict):
        raise InputError('"evidence" must be an object keyed by document id. Use {} for none.')
    return evidence


def _rationale(value: Any) -> Rationale:
    sentences = value.get("sentences") if isinstance(value, dict) else None
    if not isinstance(sentences, list) or not all(type(number) is int for number in sentences):
        raise InputError('an abstract needs one object such as {"label": "SUPPORT", "sentences": [0, 2]}.')
    if value.get("label") not in _LABELS.values():
        raise InputError(f"the label is {value.get('label')!r}. Give SUPPORT or CONTRADICT, or leave the abstract out.")
    return Rationale(value["label"], tuple(sentences))
