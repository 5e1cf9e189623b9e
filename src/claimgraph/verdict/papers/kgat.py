"""KGAT (Liu et al. 2020, section 3). `p` is the node that receives, and `q` the one that sends."""

from collections.abc import Sequence

import torch
from torch import nn

from claimgraph.core.records import LABELS
from claimgraph.models.backbone import Encoded
from claimgraph.models.nodes import CLAIM, EVIDENCE, START
from claimgraph.verdict.papers.head import Features, Head, Judgement, PairScorer, masked, pad_stack
from claimgraph.verdict.papers.kernels import KERNELS, match

_HIDDEN = 128
_TIE = 1e-5


class Kgat(Head):
    """`edges` and `nodes` each choose an `Attention`. A node that `pool` drops has no say, and no node hears it."""

    def __init__(self, width: int, *, edges: str, nodes: str, pool: float = 0.0) -> None:
        super().__init__()
        self.edges, self.nodes, self.pool = edges, nodes, pool
        self.token_score, self.node_score = _scorer(edges), _scorer(nodes)
        self.edge_score = PairScorer(width, _HIDDEN)
        self.output = nn.Linear(2 * width, len(LABELS))

    def features(self, nodes: Sequence[Encoded], claim: Encoded | None) -> Features:
        texts = [node.states[node.sides != START] for node in nodes]
        senders, lengths = torch.cat(texts), [len(text) for text in texts]
        within = (match(n.states[n.sides == CLAIM], n.states[n.sides == EVIDENCE], self.nodes) for n in nodes)
        return super().features(nodes, claim) | {
            "states": pad_stack(texts),  # [q, token, width]
            "text": pad_stack([text.new_ones(len(text), dtype=torch.bool) for text in texts]),
            "edge_matches": torch.stack(  # [p, q, token, kernel]
                [pad_stack(match(senders, receiver, self.edges).split(lengths)) for receiver in texts]
            ),
            "node_matches": torch.stack([matches.mean(0) for matches in within]),  # [p, kernel]
        }

    def forward(self, features: Features) -> Judgement:
        vectors, present = features["vectors"], features["present"]
        scores = self.node_score(features["node_matches"])[..., 0]
        attention = masked(scores, present).softmax(-1)
        if self.pool:
            present = present & ((attention > self.pool) | (attention >= attention.amax(1, keepdim=True) * (1 - _TIE)))
        alpha = masked(self.token_score(features["edge_matches"])[..., 0], features["text"][:, None]).softmax(-1)
        heard = torch.einsum("cpqt,cqtw->cpqw", alpha, features["states"])
        beta = masked(self.edge_score(vectors[:, :, None], heard), present[:, None]).softmax(-1)
        updated = torch.cat([vectors, torch.einsum("cpq,cpqw->cpw", beta, heard)], dim=-1)
        node_labels = self.output(updated).log_softmax(-1)
        selection = masked(scores, present).log_softmax(-1)
        mixture = (selection[..., None] + node_labels).logsumexp(1)
        return Judgement(mixture, selection.exp(), beta, alpha, node_labels.exp(), attention)


def _scorer(attention: str) -> nn.Module:
    """Kernel features reach -23, so random weights would start the attention sharp, and on the wrong things."""
    if attention in ("dot", "uniform"):
        return nn.Identity()
    layer = nn.Linear(KERNELS if attention == "kernel" else 1, 1)
    nn.init.zeros_(layer.weight)
    return layer
