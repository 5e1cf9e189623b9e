"""Trains the ESIM ensemble and the BERT ranker on pairs of a gold sentence and another."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import torch
from torch import Tensor

from claimgraph.core.errors import InputError
from claimgraph.core.records import MAX_EVIDENCE, Candidate
from claimgraph.evidence.ranking.esim import EsimScorer
from claimgraph.evidence.ranking.lexical import lexical_cut
from claimgraph.evidence.ranking.pairwise import BertScorer, hinge_loss
from claimgraph.evidence.ranking.trained import build_ranker, ranker_node
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.sources import text_store
from claimgraph.index.stores.protocol import Store
from claimgraph.models.backbone import Backbone
from claimgraph.models.nodes import Node
from claimgraph.training.loop import Stage, Task, Trainer
from claimgraph.training.recipe import Recipe
from claimgraph.training.rows import Labelled, is_settled
from claimgraph.training.trained import Trained

_BATCH_CLAIMS = 64


class Pool(NamedTuple):
    """A claim's gold groups, the candidates that a ranker would be given, and those of them that are not gold."""

    groups: list[list[Node]]
    candidates: list[Node]
    negatives: list[Node]


class Triple(NamedTuple):
    positive: Node
    negative: Node


class RankingTask(Task[Triple]):
    """ESIM is validated by recall at 5, and BERT by the share of pairs that it orders rightly, as in their papers."""

    def __init__(self, scorer: EsimScorer | BertScorer, max_tokens: int) -> None:
        super().__init__()
        self.scorer = scorer
        self.metric = "recall_at_5" if isinstance(scorer, EsimScorer) else "pair_accuracy"
        self._max_tokens = max_tokens

    def forward(self, items: Sequence[Triple]) -> Tensor:
        scores = self._scores([node for item in items for node in item])
        return hinge_loss(scores[::2], scores[1::2])

    def assess(self, items: Sequence[Pool]) -> list[tuple[float, float]]:
        nodes = [[*_positives(pool, self.scorer), *pool.negatives, *pool.candidates] for pool in items]
        scores = iter(self._scores([node for group in nodes for node in group]).tolist())
        return [
            self._assess(pool, dict(zip(group, islice(scores, len(group)), strict=True)))
            for pool, group in zip(items, nodes, strict=True)
        ]

    def _assess(self, pool: Pool, scores: dict[Node, float]) -> tuple[float, float]:
        positive = torch.tensor([scores[node] for node in _positives(pool, self.scorer)])[:, None]
        negative = torch.tensor([scores[node] for node in pool.negatives])
        best = set(sorted(pool.candidates, key=lambda node: -scores[node])[:MAX_EVIDENCE])
        score = (
            any(map(best.issuperset, pool.groups))
            if self.metric == "recall_at_5"
            else (positive > negative).float().mean()
        )
        return float(score), float(hinge_loss(positive, negative).mean())

    def _scores(self, nodes: Sequence[Node]) -> Tensor:
        places = {node: place for place, node in enumerate(dict.fromkeys(nodes))}
        scores: Tensor = self.scorer(list(places), self._max_tokens)
        return scores[[places[node] for node in nodes]]


def train_ranker(
    recipe: Recipe,
    backbone: Backbone,
    training: Sequence[Labelled],
    validation: Sequence[Labelled],
    stores: Sequence[Store],
    trainer: Trainer,
) -> Trained:
    # Without a corpus, the other rows' evidence is what a ranker must tell a row's own from.
    texts = [] if stores else list(dict.fromkeys(text for item in (*training, *validation) for text in item.texts))
    retriever = Retriever(stores or [text_store(texts)])

    def pools(items: Sequence[Labelled], purpose: str) -> list[Pool]:
        found = trainer.shared(
            lambda part: [_pool(item, retriever, recipe) for item in part],
            list(filter(is_settled, items)),
            _BATCH_CLAIMS,
            f"Finding evidence for {purpose}",
        )
        if usable := [pool for pool in found if pool.groups and pool.negatives]:
            return usable
        raise InputError(
            f"No claim for {purpose} in {recipe.claims} is supported or refuted by evidence that competes with other "
            "sentences, and a ranker learns from nothing else. Add such rows, or a corpus with --index DIR."
        )

    fitted, held = pools(training, "training"), pools(validation, "validation")
    torch.manual_seed(recipe.seed)
    ranker = build_ranker(recipe.model, backbone, recipe.members)
    curve: list[dict[str, Any]] = []
    scorers: Sequence[EsimScorer | BertScorer] = ranker.scorers
    for number, scorer in enumerate(scorers, start=1):
        task, draw = RankingTask(scorer, recipe.schedule.max_tokens), random.Random(f"{recipe.seed} {number}")
        triples = [
            Triple(positive, negative)
            for pool in fitted
            for positive in _positives(pool, scorer)
            for negative in draw.sample(
                pool.negatives, min(len(pool.negatives), recipe.negatives or len(pool.negatives))
            )
        ]
        name = f"{recipe.model}-{number}" if recipe.members > 1 else recipe.model
        curve += trainer.fit(Stage(name, task, triples, held, recipe.schedule, task.metric))
    return Trained(ranker.head, {"members": recipe.members}, curve, task.metric)


def _positives(pool: Pool, scorer: EsimScorer | BertScorer) -> list[Node]:
    """ESIM reads a whole gold group as one sentence; BERT takes only a group's first."""
    if isinstance(scorer, EsimScorer):
        joined = (group[0]._replace(text=" ".join(node.text or "" for node in group)) for group in pool.groups)
        return list(dict.fromkeys(joined))
    return list(dict.fromkeys(group[0] for group in pool.groups))


def _pool(item: Labelled, retriever: Retriever, recipe: Recipe) -> Pool:
    claim = item.row.claim
    found: Sequence[Candidate] = item.retrieved if item.retrieved is not None else retriever.retrieve(claim)
    if item.retrieved is None and not recipe.whole_pages:
        found = lexical_cut(claim, found, recipe.settings.candidates)
    candidates = [ranker_node(claim, candidate) for candidate in found]
    groups = [[ranker_node(claim, sentence) for sentence in group] for group in item.groups]
    if item.texts:
        # The corpus's copy of a sentence is preferred, or a ranker would learn that gold has no title.
        known = {node.text: node for node in candidates}
        own = (ranker_node(claim, sentence) for sentence in Retriever([text_store(item.texts)]).retrieve(claim))
        groups = [[known.get(node.text, node)] for node in islice(own, MAX_EVIDENCE)]
    gold = {node.text for group in groups for node in group}
    return Pool(groups, candidates, [node for node in candidates if node.text not in gold])
