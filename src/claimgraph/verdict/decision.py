"""From what each document says to one verdict with its citations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from claimgraph.core.records import (
    LABELS,
    MAX_EVIDENCE,
    NOT_ENOUGH_INFO,
    REFUTES,
    SUPPORTS,
    Case,
    Evidence,
    Key,
    Verdict,
)
from claimgraph.text.context import held_terms
from claimgraph.text.terms import terms
from claimgraph.verdict.reading import Reading

_UNRELATED = 0.01
_SAME_DOCUMENT = 3


def decide(case: Case, stances: Sequence[Reading], joint: Reading | None) -> Verdict:
    """`stances` has a reading of each judged document; `joint` is one of several together."""
    readings = [*stances, joint] if joint else list(stances)
    if not readings:
        nothing = {label: float(label == NOT_ENOUGH_INFO) for label in LABELS}
        return Verdict(claim=case.claim, label=NOT_ENOUGH_INFO, probabilities=nothing)
    decisive = sorted((reading for reading in readings if reading.decisive), key=lambda reading: -reading.confidence)
    sides = list({reading.label: reading for reading in reversed(decisive)}.values())
    # Each side speaks through its clearest reading. With no side taken, the reading nearest to one speaks.
    speaking = sides or [min(readings, key=lambda reading: reading.confidence)]
    probabilities = {label: sum(side.probabilities[label] for side in speaking) / len(speaking) for label in LABELS}
    label = max((SUPPORTS, REFUTES), key=probabilities.__getitem__) if sides else NOT_ENOUGH_INFO
    labels = {reading.premise.sentences[0].document_key: reading.label for reading in stances}
    if joint and joint.decisive:
        labels |= {candidate.document_key: joint.label for candidate in joint.premise.sentences}
    behind = sorted(decisive, key=lambda reading: (reading not in sides, reading.label != label)) or speaking
    evidence = cite(case, behind, labels)
    return Verdict(
        claim=case.claim, label=label, probabilities=probabilities, conflict=len(sides) > 1, evidence=evidence
    )


def cite(case: Case, readings: Sequence[Reading], labels: Mapping[tuple[str, str], str]) -> tuple[Evidence, ...]:
    """`readings` are those behind the verdict, the chief one first. `labels` has each judged document's stance."""
    weights = _weights(readings)
    read = [c for reading in readings for c in (*reading.premise.sentences, *reading.premise.context)]
    known = {candidate.key: candidate for candidate in (*read, *reversed(case.candidates))}
    keys = sorted(_cited_keys(case, readings, weights), key=lambda key: -weights.get(key, 0.0))
    total = sum(weights.get(key, 0.0) for key in keys) or 1.0
    return tuple(known[key].cite(weight=weights.get(key, 0.0) / total, label=labels.get(key[:2])) for key in keys)


def _cited_keys(case: Case, readings: Sequence[Reading], weights: Mapping[Key, float]) -> list[Key]:
    """Both sides, the rest of what was read, then the next best, with the last place kept for the second hop."""
    wanted = set(terms(case.claim))
    related = [c.key for c in case.candidates if not c.bridge and (c.relevance >= _UNRELATED or wanted & held_terms(c))]
    if not related and not readings[0].decisive:
        return []
    leading = [reading.premise.sentences[0].key for reading in readings[:2]]
    neighbours = [key for key in related if key[:2] == leading[0][:2]][:_SAME_DOCUMENT]
    keys = list(dict.fromkeys([*leading, *sorted(weights, key=lambda key: -weights[key]), *neighbours, *related]))
    place = max(len(weights), MAX_EVIDENCE - 1)
    hops = [candidate.key for candidate in case.candidates if candidate.bridge and candidate.key not in keys[:3]]
    return list(dict.fromkeys([*keys[:place], *hops, *keys[place:]]))[:MAX_EVIDENCE]


def _weights(readings: Sequence[Reading]) -> dict[Key, float]:
    """A reading counts by its confidence."""
    weights: dict[Key, float] = defaultdict(float)
    for reading in readings:
        for key, share in reading.shares.items():
            weights[key] += reading.confidence * share
    return dict(weights)
