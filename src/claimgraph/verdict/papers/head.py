"""What the heads of all the graph verifiers share."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from claimgraph.models.backbone import Encoded

Features = dict[str, Tensor]
"""What a head needs of one claim's nodes. `collate` gives each tensor a first dimension for the claims."""


class Judgement(NamedTuple):
    """A batch's verdicts and the attention behind them. Attention sums to 1 over its last dimension.

    Attributes:
        log_probabilities: [claims, labels], in the order of LABELS.
        nodes: [claims, nodes]. Each node's share in the verdict.
        edges: [claims, receivers, senders], if nodes hear each other.
        tokens: [claims, receivers, senders, the sender's tokens], for KGAT.
        node_labels: [claims, nodes, labels]. Each node's own probabilities, if it has any.
        attention: [claims, nodes]. KGAT's attention on the nodes, before any is dropped.
    """

    log_probabilities: Tensor
    nodes: Tensor
    edges: Tensor | None = None
    tokens: Tensor | None = None
    node_labels: Tensor | None = None
    attention: Tensor | None = None


class Head(nn.Module):
    """`features` has no parameters, so over a frozen encoder its results can be kept from one epoch to the next."""

    reads_claim_alone = False

    def features(self, nodes: Sequence[Encoded], claim: Encoded | None) -> Features:
        vectors = torch.stack([node.vector for node in nodes])
        features = {"vectors": vectors, "present": vectors.new_ones(len(nodes), dtype=torch.bool)}
        return features if claim is None else features | {"claim": claim.vector}

    def forward(self, features: Features) -> Judgement:
        raise NotImplementedError


def collate(claims: Sequence[Features]) -> Features:
    """One batch, padded with zeros (and masks with False) in every dimension."""
    return {name: pad_stack([features[name] for features in claims]) for name in claims[0]}


def pad_stack(tensors: Sequence[Tensor]) -> Tensor:
    shape = [max(sizes) for sizes in zip(*(tensor.shape for tensor in tensors), strict=True)]
    stacked = tensors[0].new_zeros(len(tensors), *shape)
    for number, tensor in enumerate(tensors):
        stacked[number][tuple(slice(size) for size in tensor.shape)] = tensor
    return stacked


def masked(logits: Tensor, mask: Tensor) -> Tensor:
    """Logits whose softmax is 0 outside the mask. The fill is finite, so a row of pure padding gives no NaN."""
    return logits.masked_fill(~mask, -1e30)


class PairScorer(nn.Module):
    """`W1 ReLU(W0 [a; b])`: the attention of GEAR and of KGAT's edges. `a` and `b` broadcast against each other."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * width, hidden)
        self.score = nn.Linear(hidden, 1)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        for_a, for_b = self.hidden.weight.chunk(2, dim=1)
        scores: Tensor = self.score(torch.relu(a @ for_a.T + b @ for_b.T + self.hidden.bias))
        return scores[..., 0]
