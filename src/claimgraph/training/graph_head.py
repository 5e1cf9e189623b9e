"""Trains the graph head on what the cascade reads. The NLI model stays as it is."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor

from claimgraph.core.errors import InputError
from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO
from claimgraph.models import saved
from claimgraph.models.encoder import Encoder
from claimgraph.models.hub import DEFAULT_NLI
from claimgraph.models.runtime import Runtime
from claimgraph.settings import GRAPH_HEAD
from claimgraph.training.evidence import Example
from claimgraph.training.loop import Stage, Task, Trainer, best_point
from claimgraph.training.recipe import Schedule
from claimgraph.training.trained import Trained
from claimgraph.verdict.cascade import Cascade, Trace
from claimgraph.verdict.graph_head.network import Design, GraphHead, Nodes, as_nodes, by_document
from claimgraph.verdict.graph_head.verifier import SHIPPED, GraphHeadVerifier
from claimgraph.verdict.labels import are_nli_labels

_BATCH_CLAIMS = 64


class Lesson(NamedTuple):
    """A graph, and the labels that would be right for it."""

    nodes: Nodes
    right: frozenset[str]


class HeadTask(Task[list[Lesson]]):
    """An item is one claim's lessons. The first, which is its whole graph unless it has a conflict, counts for half."""

    def __init__(self, head: GraphHead) -> None:
        super().__init__()
        self.head = head

    def forward(self, items: Sequence[list[Lesson]]) -> Tensor:
        losses = self._judge([lesson for item in items for lesson in item])[1].split(list(map(len, items)))
        return torch.stack([(own[0] + own[1:].mean()) / 2 if len(own) > 1 else own[0] for own in losses])

    def assess(self, items: Sequence[list[Lesson]]) -> list[tuple[float, float]]:
        hits, losses = self._judge([item[0] for item in items])
        return list(zip(hits.tolist(), losses.tolist(), strict=True))

    def _judge(self, lessons: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
        log_probabilities = self.head([lesson.nodes for lesson in lessons]).logsumexp(1)
        right = torch.tensor([[label in lesson.right for label in LABELS] for lesson in lessons])
        hits = right[range(len(lessons)), log_probabilities.argmax(1)].float()
        return hits, -log_probabilities.masked_fill(~right, -torch.inf).logsumexp(1)


def lessons(example: Example, trace: Trace) -> list[Lesson]:
    """The whole graph, and then each document's. Where only the claim has a label, no document may oppose it."""
    nodes, documents, item = as_nodes(trace), by_document(trace.passes), example.item
    if item.stances is None:
        whole, rights = {item.label}, [{item.label, NOT_ENOUGH_INFO}] * len(documents)
    else:
        rights = [{item.stances.get(document, NOT_ENOUGH_INFO)} for _, document in documents]
        read = {found.passage.document for done in trace.passes for found in done.reading.premise.sentences}
        whole = {stance for document, stance in item.stances.items() if document in read} or {NOT_ENOUGH_INFO}
    found = [Lesson(nodes, frozenset(whole))] if len(whole) == 1 else []
    return found + [
        Lesson(nodes.only(places), frozenset(right))
        for places, right in zip(documents.values(), rights, strict=True)
        if len(places) < len(trace.passes)
    ]


def read_lessons(examples: Sequence[Example], cascade: Cascade, trainer: Trainer, purpose: str) -> list[list[Lesson]]:
    """No gold evidence is added: the head learns from what it will be given."""

    def read(part: Sequence[Example]) -> list[list[Lesson]]:
        traces = cascade.run([example.case for example in part])
        return [lessons(example, trace) for example, trace in zip(part, traces, strict=True)]

    usable = [example for example in examples if example.case.candidates]
    return trainer.shared(read, usable, _BATCH_CLAIMS, f"Reading evidence for {purpose}")


def starting_verifier(start: str, runtime: Runtime, seed: int) -> GraphHeadVerifier:
    """With the head of the folder `start`, or the shipped one on the default NLI model, or else a new one."""
    if saved.is_saved(start) and (model := saved.read_manifest(start).model) != GRAPH_HEAD:
        raise InputError(f"{start} holds a {model} model, and a graph head needs a three-way NLI model. Name one.")
    encoder = Encoder.load(saved.encoder_of(start), runtime)
    if not are_nli_labels(encoder.labels):
        raise InputError(
            f"The outputs of {start} are {', '.join(encoder.labels)}. A graph head needs a three-way NLI model whose "
            "config.json names them entailment, neutral and contradiction."
        )
    cascade = Cascade(encoder)
    if saved.is_saved(start):
        return GraphHeadVerifier.load(start, cascade)
    if encoder.name == DEFAULT_NLI:
        return GraphHeadVerifier.load(SHIPPED, cascade)
    torch.manual_seed(seed)
    return GraphHeadVerifier(cascade, GraphHead(Design(width=encoder.width)))


def train_graph_head(
    schedule: Schedule,
    verifier: GraphHeadVerifier,
    training: Sequence[Example],
    validation: Sequence[Example],
    trainer: Trainer,
) -> Trained:
    fitted = read_lessons(training, verifier.cascade, trainer, "training")
    held = read_lessons(validation, verifier.cascade, trainer, "validation")
    stage = Stage(GRAPH_HEAD, HeadTask(verifier.head), fitted, held, schedule)
    before = fmean(score for score, _ in stage.task.eval().assess(held))
    trainer.observer.note(f"{GRAPH_HEAD}: before training, accuracy {before:.1%}")
    curve = trainer.fit(stage)
    if (after := best_point(curve, stage.metric)[stage.metric]) < before:
        trainer.observer.warn(
            f"The trained head does worse on the held-out claims than the one it started from: {after:.1%} against "
            f"{before:.1%}. Keep the old one, or train with more claims or a lower --learning-rate."
        )
    return Trained(verifier.head, asdict(verifier.head.design), curve, stage.metric)
