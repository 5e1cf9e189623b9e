"""Trains GEAR, KGAT and their baselines."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from claimgraph._encoders.backbone import Backbone
from claimgraph._encoders.nodes import Node
from claimgraph._records import LABELS, MAX_EVIDENCE, NOT_ENOUGH_INFO, Candidate, distinct
from claimgraph._training.evidence import Example
from claimgraph._training.loop import Stage, Task, Trainer
from claimgraph._training.recipe import Recipe, Schedule
from claimgraph._training.trained import Trained
from claimgraph._verifiers.papers.architecture import Architecture
from claimgraph._verifiers.papers.evidence import graph_nodes, top_documents, top_five
from claimgraph._verifiers.papers.head import Features, collate
from claimgraph._verifiers.papers.network import Network

_CACHE_BYTES = 4 * 2**30
_ENCODE_GRAPHS = 32
_TEMPERATURES = [1 + step / 20 for step in range(81)]


class Graph(NamedTuple):
    nodes: tuple[Node, ...]
    label: int


class GraphTask(Task[Graph]):
    """The negative log-likelihood. A frozen encoder's features are worked out once, as far as memory allows."""

    def __init__(self, network: Network, max_tokens: int) -> None:
        super().__init__()
        self.network = network
        self._max_tokens = max_tokens
        self._frozen = not any(weight.requires_grad for weight in network.backbone.parameters())
        self._cache: dict[tuple[Node, ...], Features] = {}
        self._room = _CACHE_BYTES

    def forward(self, items: Sequence[Graph]) -> Tensor:
        return _losses(self.log_probabilities(items), items)

    def assess(self, items: Sequence[Graph]) -> list[tuple[float, float]]:
        return scores_and_losses(self.log_probabilities(items), items)

    def log_probabilities(self, items: Sequence[Graph]) -> Tensor:
        graphs = [item.nodes for item in items]
        features = self._kept(graphs) if self._frozen else self.network.features(graphs, self._max_tokens)
        result: Tensor = self.network.head(collate(features)).log_probabilities
        return result

    def _kept(self, graphs: Sequence[tuple[Node, ...]]) -> list[Features]:
        self.network.backbone.eval()
        self.network.dropout.eval()
        missing = [graph for graph in graphs if graph not in self._cache]
        new: dict[tuple[Node, ...], Features] = {}
        for start in range(0, len(missing), _ENCODE_GRAPHS):
            part = missing[start : start + _ENCODE_GRAPHS]
            new |= dict(zip(part, self.network.features(part, self._max_tokens), strict=True))
        for graph, features in new.items():
            self._room -= sum(tensor.nbytes for tensor in features.values())
            if self._room > 0:
                self._cache[graph] = features
        return [new.get(graph) or self._cache[graph] for graph in graphs]


def scores_and_losses(log_probabilities: Tensor, items: Sequence[Graph]) -> list[tuple[float, float]]:
    right = [
        float(guess == item.label) for guess, item in zip(log_probabilities.argmax(1).tolist(), items, strict=True)
    ]
    return list(zip(right, _losses(log_probabilities, items).tolist(), strict=True))


def _losses(log_probabilities: Tensor, items: Sequence[Graph]) -> Tensor:
    labels = torch.tensor([item.label for item in items], device=log_probabilities.device)
    return functional.nll_loss(log_probabilities, labels, reduction="none")


def train_paper_verifier(
    recipe: Recipe,
    architecture: Architecture,
    backbone: Backbone,
    training: Sequence[Example],
    validation: Sequence[Example],
    trainer: Trainer,
) -> Trained:
    def stage(name: str, architecture: Architecture, schedule: Schedule) -> tuple[GraphTask, Stage[Graph]]:
        torch.manual_seed(recipe.seed)
        task = GraphTask(Network(backbone, architecture), schedule.max_tokens)
        items = [graph for example in training for graph in training_graphs(example, architecture)]
        held = [graph for example in validation for graph in validation_graphs(example, architecture)]
        return task, Stage(name, task, items, held, schedule)

    curve: list[dict[str, Any]] = []
    if recipe.graph_schedule:
        curve += trainer.fit(stage("pairs", replace(architecture, model="pair"), recipe.schedule)[1])
        backbone.requires_grad_(False)
    task, last = stage(architecture.model, architecture, recipe.graph_schedule or recipe.schedule)
    curve += trainer.fit(last)
    with torch.no_grad():
        rows = trainer.shared(lambda items: task.log_probabilities(items).tolist(), last.validation, _ENCODE_GRAPHS)
    architecture = replace(architecture, temperature=best_temperature(torch.tensor(rows), last.validation))
    return Trained(task.network.head, asdict(architecture), curve, last.metric)


def best_temperature(log_probabilities: Tensor, items: Sequence[Graph]) -> float:
    """It only ever softens: a small validation set that is all right is no reason to be surer."""
    return min(_TEMPERATURES, key=lambda value: float(_losses((log_probabilities / value).log_softmax(1), items).sum()))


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
    return Graph(tuple(graph_nodes(example.case.claim, sentences, architecture)), LABELS.index(label))
