"""The BERT ranker of Liu et al. (2020), and the loss that both trained rankers minimise."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from claimgraph.models.backbone import Backbone
from claimgraph.models.nodes import Node

_DROPOUT = 0.6


class BertScorer(nn.Module):
    """`tanh(w . dropout(pooled) + b)`"""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        self.head = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(backbone.width, 1)).to(backbone.runtime.device)

    def forward(self, nodes: Sequence[Node], max_tokens: int | None = None) -> Tensor:
        return self.logits(nodes, max_tokens).tanh()

    def logits(self, nodes: Sequence[Node], max_tokens: int | None = None) -> Tensor:
        """The scores before tanh, which would round the best ones to a tie."""
        scores: Tensor = self.head(torch.stack([node.vector for node in self.backbone(nodes, max_tokens)]))
        return scores[:, 0]


def hinge_loss(positive: Tensor, negative: Tensor) -> Tensor:
    """`max(0, 1 + s(negative) - s(positive))`"""
    return (1 + negative - positive).relu()
