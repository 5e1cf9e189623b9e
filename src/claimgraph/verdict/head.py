"""The graph head: a small network with a node for each premise.

Each node corrects what its readings say, after hearing from the others, and the verdict is a mixture of the nodes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from claimgraph.core.records import LABELS, Case
from claimgraph.models.hub import STOCK
from claimgraph.verdict.signals import SIGNALS, Node, signals

_DROPOUT = 0.3
# A stock model is above 0.95 on nearly everything, right or wrong.
_TEMPERATURE = 2.3


@dataclass(frozen=True, kw_only=True)
class Design:
    """The network's shape, as its folder records it.

    Attributes:
        width: The first reader's.
        hidden: A node's width. With 0, the correction is linear in the signals.
        state_rank: How many directions of the first reader's [CLS] state a node sees.
        edges: Whether nodes hear from each other.
        signals: The names of those that it was fitted on.
        readers: The names of the first, and of any that it asks when in doubt.
    """

    width: int
    hidden: int = 32
    state_rank: int = 32
    edges: bool = True
    signals: Sequence[str] = SIGNALS
    readers: Sequence[str] = (STOCK,)


class Nodes(NamedTuple):
    """One graph. Each has a row for each node; `logits` are the mean of its readings'."""

    signals: Tensor
    states: Tensor
    logits: Tensor

    def only(self, rows: Sequence[int]) -> "Nodes":
        return Nodes(*(part[list(rows)] for part in self))


def as_nodes(case: Case, nodes: Sequence[Node]) -> Nodes:
    return Nodes(
        torch.tensor([signals(case, node) for node in nodes]),
        torch.stack([next(iter(node.readings.values())).output.state for node in nodes]),
        torch.stack([torch.tensor([own.logits for own in node.readings.values()]).mean(0) for node in nodes]),
    )


class GraphHead(nn.Module):
    """Untrained, it gives the mean of the readings."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self._columns = [SIGNALS.index(name) for name in design.signals]
        self.dropout = nn.Dropout(_DROPOUT)
        self.project = nn.Linear(design.width, design.state_rank, bias=False) if design.state_rank else None
        inputs, hidden = len(design.signals) + design.state_rank, design.hidden
        self.embed = nn.Linear(inputs, hidden) if hidden else None
        self.messages = _Messages(hidden) if design.edges else None
        self.output = nn.Linear(inputs + hidden * (1 + design.edges), len(LABELS) + 1)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, graphs: Sequence[Nodes]) -> Tensor:
        """[graphs, nodes, labels]: the logarithm of a node's weight times its probability. Each graph's sum to 1."""
        given, states, logits = (pad_sequence(list(part), True) for part in zip(*graphs, strict=True))
        absent = torch.arange(given.shape[1]) >= torch.tensor([len(graph.logits) for graph in graphs])[:, None]
        parts = [given[..., self._columns]]
        if self.project is not None:
            parts.append(self.project(self.dropout(states)).tanh())
        if self.embed is not None:
            parts.append(self.embed(torch.cat(parts, -1)).tanh())
        if self.messages is not None:
            parts.append(self.messages(parts[-1], absent))
        corrections, scores = self.output(torch.cat(parts, -1)).split(len(LABELS), -1)
        weights = scores.masked_fill(absent[..., None], -1e9).log_softmax(1)
        result: Tensor = weights + (logits / _TEMPERATURE + corrections).log_softmax(-1)
        return result


class _Messages(nn.Module):
    """What each node hears: attention over all nodes, itself included."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.combine = nn.Linear(width, width, bias=False), nn.Linear(2 * width, width)

    def forward(self, nodes: Tensor, absent: Tensor) -> Tensor:
        result: Tensor = self.combine(torch.cat([nodes, self.attention(nodes, absent) @ nodes], -1)).tanh()
        return result

    def attention(self, nodes: Tensor, absent: Tensor) -> Tensor:
        """[graphs, receivers, senders]"""
        scores: Tensor = self.query(nodes) @ nodes.mT / nodes.shape[-1] ** 0.5
        return scores.masked_fill(absent[:, None], -1e9).softmax(-1)
