"""Parsers that weigh all heads of a frozen encoder, and their baseline (Clark et al. 2019, section 5).

Each gives scores [n, 1 + n]: for each word, one for the root and one for each word as its head.
"""

import copy
import math
import random
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_LEARNING_RATE = 0.002
_PUBLISHED_STEPS = 36_160
_MOST_PASSES = 10
_HIDDEN = 256


class Example(NamedTuple):
    """A sentence of n words.

    Attributes:
        maps: Loads [n + 2, n + 2, heads], with [CLS] first and [SEP] last.
        vectors: [n, width]
        heads: [n], with 0 for the root.
        scored: [n]. False for punctuation.
    """

    maps: Callable[[], Tensor]
    vectors: Tensor
    heads: Tensor
    scored: Tensor


class AttentionProbe(nn.Module):
    """score(d, c) = (M [v_d; v_c] + m) · f(d, c), where f is each head's weight from d to c and from c to d.

    With a `width` of 0 there is no M. For the root, only m acts, and f = a f(d, [CLS]) + b f(d, [SEP]).
    """

    def __init__(self, heads: int, width: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(2 * heads))
        self.root = nn.Parameter(torch.full((2,), 0.5))
        self.words = nn.Parameter(torch.zeros(2, width, 2 * heads)) if width else None

    def forward(self, example: Example) -> Tensor:
        maps = example.maps()
        features = torch.cat([maps[1:-1], maps[:, 1:-1].transpose(0, 1)], -1).float()
        plain = features @ self.weights
        scores = plain[:, 1:-1]
        if self.words is not None:
            dependents, candidates = example.vectors @ self.words
            scores = scores + (features[:, 1:-1] * (dependents[:, None] + candidates)).sum(-1)
        return torch.cat([plain[:, [0, -1]] @ self.root[:, None], scores], 1)


class DistanceProbe(nn.Module):
    """One tanh layer on both words' vectors and eight features of their distance. The root has only the last."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 * width + 8, _HIDDEN)
        self.score = nn.Linear(_HIDDEN, 1)

    def forward(self, example: Example) -> Tensor:
        length, width = example.vectors.shape
        dependents, candidates, distances, root = self.hidden.weight.T.split([width, width, 7, 1])
        gaps = (torch.arange(length) - torch.arange(length)[:, None])[..., None]
        features = torch.cat(
            [gaps.clamp(min=0) / length, (-gaps).clamp(min=0) / length, gaps == torch.arange(-2, 3)], -1
        )
        words = (example.vectors @ dependents)[:, None] + example.vectors @ candidates + features @ distances
        scores: Tensor = self.score(torch.tanh(torch.cat([root.expand(length, 1, -1), words], 1) + self.hidden.bias))
        return scores[..., 0]


def passes(sentences: int) -> int:
    """Enough for as many steps as the authors' one pass, but ten at most."""
    return min(_MOST_PASSES, math.ceil(_PUBLISHED_STEPS / sentences))


@torch.enable_grad()
def train(
    probe: nn.Module,
    examples: Sequence[Example],
    validation: Sequence[Example],
    seed: int,
    advance: Callable[[int], None],
) -> None:
    """A sentence a step. The weights after the pass that does best on `validation` are kept."""
    optimiser = torch.optim.Adam(probe.parameters(), _LEARNING_RATE, fused=True)
    draw, best, kept = random.Random(seed), -1.0, probe.state_dict()
    for _ in range(passes(len(examples))):
        for example in draw.sample(examples, len(examples)):
            optimiser.zero_grad()
            functional.cross_entropy(probe(example), example.heads, reduction="sum").backward()
            optimiser.step()
            advance(1)
        if (score := attachment_score(probe, validation)) > best:
            best, kept = score, copy.deepcopy(probe.state_dict())
    probe.load_state_dict(kept)


@torch.no_grad()
def attachment_score(parser: Callable[[Example], Tensor], examples: Sequence[Example]) -> float:
    """UAS: the share of words, roots included and punctuation not, that get the right head."""
    right = sum(int((parser(example).argmax(1) == example.heads)[example.scored].sum()) for example in examples)
    return right / max(1, sum(int(example.scored.sum()) for example in examples))


def right_branching(example: Example) -> Tensor:
    length = len(example.heads)
    return functional.one_hot(torch.arange(2, length + 2).clamp(max=length), length + 1)
