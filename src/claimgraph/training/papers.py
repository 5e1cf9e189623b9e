"""Trains GEAR, KGAT and their baselines."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from claimgraph.models.backbone import Backbone
from claimgraph.models.nodes import Node
from claimgraph.training.evidence import Example
from claimgraph.training.graphs import Graph, training_graphs, validation_graphs
from claimgraph.training.loop import Stage, Task, Trainer
from claimgraph.training.recipe import Recipe, Schedule
from claimgraph.training.supervision import attention_loss, deletion_targets
from claimgraph.training.trained import Trained
from claimgraph.verdict.papers.architecture import Architecture
from claimgraph.verdict.papers.head import Features, collate, pad_stack
from claimgraph.verdict.papers.network import Network

_CACHE_BYTES = 4 * 2**30
_ENCODE_GRAPHS = 32
_TEMPERATURES = [1 + step / 20 for step in range(81)]


class GraphTask(Task[Graph]):
    """The negative log-likelihood, and the attention loss if the nodes are supervised.

    A frozen encoder's features are worked out once, as far as memory allows, unless they are `known`.
    """

    def __init__(
        self, network: Network, max_tokens: int, known: Mapping[tuple[Node, ...], Features] | None = None
    ) -> None:
        super().__init__()
        self.network = network
        self._max_tokens = max_tokens
        self._frozen = not any(weight.requires_grad for weight in network.backbone.parameters())
        self._cache = dict(known or {})
        self._room = _CACHE_BYTES

    def forward(self, items: Sequence[Graph]) -> Tensor:
        features, architecture = self._features(items), self.network.architecture
        judgement = self.network.head(features)
        losses = _losses(judgement.log_probabilities, items)
        if architecture.supervise == "none":
            return losses
        targets = pad_stack([losses.new_tensor(item.targets) for item in items])
        return losses + architecture.beta * attention_loss(judgement.attention, targets, features["present"])

    def assess(self, items: Sequence[Graph]) -> list[tuple[float, float]]:
        return scores_and_losses(self.log_probabilities(items), items)

    def log_probabilities(self, items: Sequence[Graph]) -> Tensor:
        result: Tensor = self.network.head(self._features(items)).log_probabilities
        return result

    @torch.no_grad()
    def taught(self, items: Sequence[Graph]) -> list[Graph]:
        """The graphs, with each node's target set by how far this model's verdict moves without it."""
        features = self.eval()._features(items)
        targets = deletion_targets(
            lambda present: self.network.head(features | {"present": present}).log_probabilities, features["present"]
        )
        rows = zip(items, targets.tolist(), strict=True)
        return [item._replace(targets=tuple(row[: len(item.nodes)])) for item, row in rows]

    def _features(self, items: Sequence[Graph]) -> Features:
        graphs = [item.nodes for item in items]
        return collate(self._kept(graphs) if self._frozen else self.network.features(graphs, self._max_tokens))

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
    def stage(
        name: str, architecture: Architecture, schedule: Schedule, encoder: Backbone = backbone
    ) -> tuple[GraphTask, Stage[Graph]]:
        torch.manual_seed(recipe.seed)
        task = GraphTask(Network(encoder, architecture), schedule.max_tokens)
        items = [graph for example in training for graph in training_graphs(example, architecture)]
        held = [graph for example in validation for graph in validation_graphs(example, architecture)]
        return task, Stage(name, task, items, held, schedule)

    curve: list[dict[str, Any]] = []
    if recipe.graph_schedule:
        curve += trainer.fit(stage("pairs", replace(architecture, model="pair"), recipe.schedule)[1])
        backbone.requires_grad_(False)
    task, last = stage(architecture.model, architecture, recipe.graph_schedule or recipe.schedule)
    if architecture.supervise == "weak":
        own = copy.deepcopy(backbone) if recipe.tunes_encoder else backbone
        teacher, first = stage("teacher", teacher_of(architecture), recipe.schedule, own)
        curve += trainer.fit(first)
        taught = trainer.shared(teacher.taught, last.training, recipe.schedule.micro_batch, "Deleting nodes")
        last = replace(last, training=taught)
        del own, teacher, first
    curve += trainer.fit(last)
    with torch.no_grad():
        rows = trainer.shared(lambda items: task.log_probabilities(items).tolist(), last.validation, _ENCODE_GRAPHS)
    architecture = replace(architecture, temperature=best_temperature(torch.tensor(rows), last.validation))
    return Trained(task.network.head, asdict(architecture), curve, last.metric)


def teacher_of(architecture: Architecture) -> Architecture:
    """The model that sets the targets of weak supervision: the same, with no attention on nodes."""
    return replace(architecture, nodes="uniform", supervise="none", pool=0.0)


def best_temperature(log_probabilities: Tensor, items: Sequence[Graph]) -> float:
    """It only ever softens: a small validation set that is all right is no reason to be surer."""
    return min(_TEMPERATURES, key=lambda value: float(_losses((log_probabilities / value).log_softmax(1), items).sum()))
