"""The claims and sentences that both models read."""

import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from claimgraph.checker import Checker
from claimgraph.core.records import LABELS
from claimgraph.models.nodes import Node
from claimgraph.studies.progress import Progress
from claimgraph.studies.verdicts.examples import by_topic, read_items, with_evidence
from claimgraph.studies.verdicts.pipeline import open_pipeline
from claimgraph.verdict.papers.architecture import Architecture
from claimgraph.verdict.papers.evidence import graph_nodes

_TOWNS = [first + last for first in ("Ash", "Bram", "Cold", "Dun", "Elm") for last in ("wick", "ford", "by", "ton")]
_THINGS = ("mill", "bridge", "library", "harbour", "school")
_FACTS = (
    ("opened in {}", "has been in use since it first opened in {}", ("1868", "1902", "1931", "1954", "1987")),
    ("is built of {}", "was put up entirely in {}", ("brick", "timber", "granite", "steel", "concrete")),
    ("is in {}", "stands in a quiet part of {}", ("Wales", "Canada", "Australia", "Ireland", "Scotland")),
    ("is owned by {}", "belongs to {}, which looks after it", ("the town", "a bank", "a charity", "the navy")),
)


class Pair(NamedTuple):
    node: Node
    label: str


def found_pairs(
    checker: Checker, path: Path, limit: int | None, architecture: Architecture, progress: Progress
) -> list[Pair]:
    """Each claim once, with the best sentence found for it. Claims of one topic stand together."""
    with open_pipeline(checker) as pipeline:
        items = {item.row.claim: item for item in read_items(pipeline, path, limit)}
        examples = with_evidence(pipeline, by_topic(list(items.values())), path, "to read", progress)
    return [
        Pair(graph_nodes(example.case.claim, example.case.candidates[:1], architecture)[0], example.item.label)
        for example in examples
    ]


def generated_pairs() -> Iterator[Pair]:
    """For each made-up place, a claim with a sentence that repeats it, one that differs, and one on something else."""
    draw = random.Random(0)
    for town, thing in product(_TOWNS, _THINGS):
        (claim, told, values), (_, aside, others) = draw.sample(_FACTS, 2)
        true, false = draw.sample(values, 2)
        texts = (told.format(true), told.format(false), aside.format(draw.choice(others)))
        for label, text in zip(LABELS, texts, strict=True):
            name = f"{town} {thing}"
            yield Pair(Node(f"The {name} {claim.format(true)}.", name, f"The {name} {text}."), label)
