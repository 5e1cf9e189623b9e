"""Training files: FEVER's, SciFact's, or rows of claim, evidence and label. Every fault is found before training."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, Candidate
from claimgraph.evaluation import fever, given, scifact
from claimgraph.evaluation.lookup import MissingEvidenceError, read_retrieved, whole_groups
from claimgraph.evaluation.rows import parsed
from claimgraph.index.stores.protocol import Store
from claimgraph.readers.claim_rows import ClaimRow
from claimgraph.readers.claims import read_claims
from claimgraph.readers.fever import detokenise
from claimgraph.readers.json_rows import read_json_rows

_HELD_OUT = 0.1
_MOST_HELD_OUT = 2000


@dataclass(frozen=True)
class Labelled:
    """A claim with its answer.

    Attributes:
        texts: Its own evidence, if the file gives that as text.
        groups: Gold sentences from the index. Any one group settles the claim; the smallest comes first.
        stances: The label of each gold document, if the file labels documents and not claims.
        retrieved: What `--retrieved` gives in place of a search.
        topic: What must not be on both sides of the split: its first gold document, or else its evidence or claim.
    """

    row: ClaimRow
    label: str
    topic: str
    texts: tuple[str, ...] = ()
    groups: tuple[tuple[Candidate, ...], ...] = ()
    stances: Mapping[str, str] | None = None
    retrieved: tuple[Candidate, ...] | None = None


def read_labelled(
    path: Path,
    stores: Sequence[Store],
    *,
    limit: int | None = None,
    retrieved: Path | None = None,
    on_missing: Callable[[str], None] | None = None,
) -> list[Labelled]:
    """With `on_missing`, claims whose gold evidence is not in the index are left out, and it is told so."""
    rows = list(islice(read_claims(path), limit))
    for row in rows:
        if row.error:
            raise InputError(row.error)
        if len(row.claim) > MAX_CLAIM_CHARACTERS:
            raise InputError(f"{row.place}: the claim is past {MAX_CLAIM_CHARACTERS:,} characters. Split or remove it.")
    answers = _benchmark_answers(path, rows)
    if not stores and (retrieved or not any(row.evidence for row in rows)):
        raise InputError(
            f"{retrieved or path} holds no evidence text. Give the corpus with --index DIR or --source PATH, "
            'or put each row\'s sentences under "evidence".'
        )
    labelled = _with_gold(rows, answers, stores, on_missing) if answers else [_from_text(row) for row in rows]
    if retrieved is None:
        return labelled
    found = read_retrieved(retrieved, [item.row for item in labelled], stores)
    return [replace(item, retrieved=sentences) for item, sentences in zip(labelled, found, strict=True)]


def check_classes(labels: Sequence[str], path: Path, warn: Callable[[str], None]) -> None:
    counts = Counter(labels)
    if len(counts) < 2:
        found = f"only {labels[0]} claims" if labels else "no claim with evidence"
        raise InputError(
            f"{path} leaves {found} to train on, and a verifier needs at least two labels. "
            f"Add rows for {', '.join(label for label in LABELS if label not in counts)}."
        )
    for label in LABELS:
        if label not in counts:
            warn(f"{path} has no {label} claims to train on, so the verifier will not learn to say that.")


def hold_out(labelled: Sequence[Labelled], path: Path) -> tuple[list[Labelled], list[Labelled]]:
    """Training and validation claims, split by topic. The split is the same for every seed."""
    sizes = Counter(item.topic for item in labelled)
    wanted, held = min(_MOST_HELD_OUT, _HELD_OUT * len(labelled)), set()
    for topic in sorted(sizes, key=lambda topic: hashlib.sha256(ascii(topic).encode()).digest()):
        if wanted > 0 and sizes[topic] <= max(wanted * 2, 1) and sizes[topic] < len(labelled):
            held.add(topic)
            wanted -= sizes[topic]
    if not held:
        if len(labelled) < 2:
            raise InputError(f"{path} has too few claims to hold some out. Add more, or give --validation FILE.")
        every = min(len(labelled), round(1 / _HELD_OUT))  # A few large topics cannot be kept apart.
        return [item for n, item in enumerate(labelled) if n % every], list(labelled[::every])
    return [item for item in labelled if item.topic not in held], [item for item in labelled if item.topic in held]


def _benchmark_answers(path: Path, rows: Sequence[ClaimRow]) -> list[Mapping[str, Any]]:
    """The rows as they are, if their "evidence" is FEVER's or SciFact's."""
    if all(row.evidence for row in rows):
        return []
    answers: list[Mapping[str, Any]] = [row for _, row in islice(read_json_rows(path, lambda _: None), len(rows))]
    if len(answers) != len(rows) or not any(_is_by_number(answer.get("evidence")) for answer in answers):
        return []
    if stray := next((row for row in rows if row.evidence), None):
        raise InputError(
            f"{stray.place}: the evidence is text, while other rows give theirs by sentence number. "
            "Keep the two kinds in separate files."
        )
    return answers


def _is_by_number(evidence: object) -> bool:
    return isinstance(evidence, dict) or (isinstance(evidence, list) and any(isinstance(e, list) for e in evidence))


def _with_gold(
    rows: Sequence[ClaimRow],
    answers: Sequence[Mapping[str, Any]],
    stores: Sequence[Store],
    on_missing: Callable[[str], None] | None,
) -> list[Labelled]:
    labelled, missing = [], []
    for row, answer in zip(rows, answers, strict=True):
        try:
            labelled.append(_from_benchmark(row, answer, stores))
        except MissingEvidenceError as error:
            missing.append(error)
    if missing:
        count = f"The gold evidence of {len(missing):,} of the {len(rows):,} claims is not in the index"
        if on_missing is None or not labelled:
            raise InputError(f"{missing[0]} {count}{'; --skip-missing leaves those out' if labelled else ''}.")
        on_missing(f"{count}, so they are left out.")
    return labelled


def _from_benchmark(row: ClaimRow, answer: Mapping[str, Any], stores: Sequence[Store]) -> Labelled:
    stances = None
    if isinstance(answer.get("evidence"), dict):
        abstracts = parsed((row.place, answer), scifact.parse_gold)
        stances, lines = scifact.stances(abstracts), scifact.groups(abstracts)
        label = scifact.claim_label(abstracts)
    else:
        gold = parsed((row.place, answer), fever.parse_gold)
        label, lines = gold.label, fever.groups(gold)
    groups = whole_groups(stores, lines, row.place)
    topic = groups[0][0].passage.document if groups else row.claim
    return Labelled(row, label, topic, groups=groups, stances=stances)


def _from_text(row: ClaimRow) -> Labelled:
    if row.label is None:
        raise InputError(f'{row.place}: the row has no label. Put one of {", ".join(LABELS)} under "label".')
    label = parsed((row.place, {"label": row.label}), given.parse_gold)
    stated = (own.text for own in row.evidence or () if own.text.strip())
    texts = tuple(detokenise(text) if text.endswith(" .") else text for text in stated)
    return Labelled(row, label, texts[0] if texts else row.claim, texts)


def is_settled(item: Labelled) -> bool:
    return item.label != NOT_ENOUGH_INFO
