"""GEAR's evidence graph, and the one-node classifier of its baselines (Zhou et al. 2019, sections 3.2 and 4.2)."""

import torch
from torch import Tensor, nn

from claimgraph.core.records import LABELS
from claimgraph.verdict.papers.head import Features, Head, Judgement, PairScorer, masked

_HIDDEN = 64
_DROPOUT = 0.1


class Gear(Head):
    """ERNet, an aggregator, and `softmax(ReLU(W o + b))`.

    Every state is a weighted mean of the nodes, so a node's share in the verdict is its weight in `o`: the
    aggregator's weights carried back through each layer's attention.
    """

    def __init__(self, width: int, *, layers: int, aggregator: str, relu: bool) -> None:
        super().__init__()
        self.layers = nn.ModuleList(PairScorer(width, _HIDDEN) for _ in range(layers))
        self.aggregator = aggregator
        self.reads_claim_alone = aggregator == "attention"
        self.attention = PairScorer(width, _HIDDEN) if self.reads_claim_alone else None
        self.output = nn.Linear(width, len(LABELS))
        self.relu = relu
        # A logit that starts below zero for every claim gets no gradient through the ReLU.
        nn.init.zeros_(self.output.weight)
        nn.init.ones_(self.output.bias)

    def forward(self, features: Features) -> Judgement:
        states, present = features["vectors"], features["present"]
        edges = torch.eye(present.shape[1], device=states.device).expand(len(states), -1, -1)
        for layer in self.layers:
            alpha = masked(layer(states[:, :, None], states[:, None]), present[:, None]).softmax(-1)
            states, edges = alpha @ states, alpha @ edges
        summary, weights = self._aggregate(states, features)
        logits = self.output(summary)
        logits = logits.relu() if self.relu else logits
        return Judgement(logits.log_softmax(-1), (weights[:, None] @ edges)[:, 0], edges if self.layers else None)

    def _aggregate(self, states: Tensor, features: Features) -> tuple[Tensor, Tensor]:
        """`o` [claims, width], and each state's weight in it. Under max, that is the share of features that it wins."""
        present = features["present"]
        if self.aggregator == "max":
            states = masked(states, present[..., None])
            summary = states.amax(1)
            wins = (states == summary[:, None]).float()
            return summary, (wins / wins.sum(1, keepdim=True)).mean(-1)
        if self.attention is None:
            weights = present / present.sum(1, keepdim=True)
        else:
            weights = masked(self.attention(features["claim"][:, None], states), present).softmax(-1)
        return (weights[:, None] @ states)[:, 0], weights


class Classifier(Head):
    """A linear layer on the first node: BERT-Pair, which is GEAR's first stage, and BERT-Concat."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(width, len(LABELS))

    def forward(self, features: Features) -> Judgement:
        vectors = features["vectors"]
        weights = vectors.new_zeros(vectors.shape[:2])
        weights[:, 0] = 1
        return Judgement(self.output(self.dropout(vectors[:, 0])).log_softmax(-1), weights)
