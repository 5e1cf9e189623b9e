"""The graphs that GEAR, KGAT and their baselines learn from."""

from collections.abc import Sequence
from typing import NamedTuple

from claimgraph.core.records import LABELS, MAX_EVIDENCE, NOT_ENOUGH_INFO, Candidate, distinct
from claimgraph.models.nodes import Node
from claimgraph.training.evidence import Example
from claimgraph.verdict.papers.architecture import Architecture
from claimgraph.verdict.papers.evidence import graph_nodes, top_documents, top_five


class Graph(NamedTuple):
    """`targets` has the attention that each node should get: they sum to 1, or are all 0 if none is known."""

    nodes: tuple[Node, ...]
    label: int
    targets: tuple[float, ...] = ()


def training_graphs(example: Example, architecture: Architecture) -> list[Graph]:
    """Gold sentences lead, so that a miss in retrieval teaches no label that the evidence cannot bear out."""
    found = []
    for sentences, label in _groups(example, architecture, example.gold):
        if architecture.model != "pair":
            found.append(_graph(example, sentences, label, architecture))
            continue
        # BERT-Pair learns from each gold sentence, or from each retrieved one if the claim has none.
        settling = [sentence for sentence in sentences if sentence in example.gold]
        found += [_graph(example, [sentence], label, architecture) for sentence in settling or sentences]
    return found


def validation_graphs(example: Example, architecture: Architecture) -> list[Graph]:
    return [_graph(example, sentences, label, architecture) for sentences, label in _groups(example, architecture, [])]


def _groups(example: Example, architecture: Architecture, gold: list[Candidate]) -> list[tuple[list[Candidate], str]]:
    candidates = example.case.candidates
    if not architecture.by_document:
        sentences = distinct([*gold, *top_five(candidates)])[:MAX_EVIDENCE]
        return [(sentences, example.item.label)] if sentences else []
    stances, pool = example.item.stances or {}, distinct([*gold, *candidates])
    ids = dict.fromkeys(c.passage.document for c in (*gold, *(document[0] for document in top_documents(candidates))))
    return [
        ([c for c in pool if c.passage.document == id][:MAX_EVIDENCE], stances.get(id, NOT_ENOUGH_INFO)) for id in ids
    ]


def _graph(example: Example, sentences: Sequence[Candidate], label: str, architecture: Architecture) -> Graph:
    keys = {sentence.key for sentence in example.gold}
    gold = [sentence.key in keys for sentence in sentences]
    targets = tuple(is_gold / max(1, sum(gold)) for is_gold in gold)
    return Graph(tuple(graph_nodes(example.case.claim, sentences, architecture)), LABELS.index(label), targets)
