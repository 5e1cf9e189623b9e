"""The graph head: a small network whose nodes are the cascade's passes.

Each node corrects what its pass says, after hearing from the others, and the verdict is a mixture of the nodes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from claimgraph.core.records import LABELS
from claimgraph.verdict.cascade import Pass, Trace
from claimgraph.verdict.graph_head.signals import Signals, is_left_alone, signals

_DROPOUT = 0.3


@dataclass(frozen=True, kw_only=True)
class Design:
    """The network's shape, as its folder records it.

    Attributes:
        width: The encoder's.
        hidden: A node's width. With 0, the correction is linear in the signals.
        state_rank: How many directions of the encoder's [CLS] state a node sees.
        edges: Whether nodes hear from each other.
    """

    width: int
    hidden: int = 32
    state_rank: int = 32
    edges: bool = True


class Nodes(NamedTuple):
    """One graph. Each has a row for each pass.

    Attributes:
        priors: The log-probabilities of its reading.
        left_alone: Whether that reading stands uncorrected.
    """

    signals: Tensor
    states: Tensor
    priors: Tensor
    left_alone: Tensor

    def only(self, rows: Sequence[int]) -> "Nodes":
        return Nodes(*(part[list(rows)] for part in self))


def as_nodes(trace: Trace) -> Nodes:
    return Nodes(
        torch.tensor([[float(value) for value in signals(trace.case, done)] for done in trace.passes]),
        torch.stack([done.output.state for done in trace.passes]),
        torch.tensor([[done.reading.probabilities[label] for label in LABELS] for done in trace.passes]).log(),
        torch.tensor([is_left_alone(trace.case, done) for done in trace.passes]),
    )


def by_document(passes: Sequence[Pass]) -> dict[tuple[str, str], list[int]]:
    """The places of the passes that read each document alone."""
    places: dict[tuple[str, str], list[int]] = {}
    for place, done in enumerate(passes):
        if done.step < 3:
            places.setdefault(done.reading.premise.sentences[0].document_key, []).append(place)
    return places


class GraphHead(nn.Module):
    """Untrained, it gives the mean of the readings."""

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        self.dropout = nn.Dropout(_DROPOUT)
        self.project = nn.Linear(design.width, design.state_rank, bias=False) if design.state_rank else None
        inputs, hidden = len(Signals._fields) + design.state_rank, design.hidden
        self.embed = nn.Linear(inputs, hidden) if hidden else None
        self.messages = _Messages(hidden) if design.edges else None
        self.output = nn.Linear(inputs + hidden * (1 + design.edges), len(LABELS) + 1)
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, graphs: Sequence[Nodes]) -> Tensor:
        """[graphs, nodes, labels]: the logarithm of a node's weight times its probability. Each graph's sum to 1."""
        given, states, priors, left_alone = (pad_sequence(list(part), True) for part in zip(*graphs, strict=True))
        absent = torch.arange(given.shape[1]) >= torch.tensor([len(graph.priors) for graph in graphs])[:, None]
        parts = [given] if self.project is None else [given, self.project(self.dropout(states)).tanh()]
        if self.embed is not None:
            parts.append(self.embed(torch.cat(parts, -1)).tanh())
        if self.messages is not None:
            parts.append(self.messages(parts[-1], absent))
        corrections, scores = self.output(torch.cat(parts, -1)).split(len(LABELS), -1)
        corrections = corrections.masked_fill(left_alone[..., None], 0)
        weights = scores.masked_fill(absent[..., None], -1e9).log_softmax(1)
        result: Tensor = weights + (priors + corrections).log_softmax(-1)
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
