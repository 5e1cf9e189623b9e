"""Trains one network."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from claimgraph.studies.pooling.graphs import Batch, Graph, Task, by_size, collate
from claimgraph.studies.pooling.network import Network
from claimgraph.studies.pooling.settings import Setting
from claimgraph.studies.pooling.synthetic import GREEN
from claimgraph.training.supervision import attention_loss

_BATCH = 32
_RATE = 1e-3
_NUMBERS = 2**24
_PROJECTION = "scorers.1.vector.weight"
_SEEN_COLOURS = 3


def untrained(task: Task, setting: Setting, seed: int) -> Network:
    with _seeded(seed):
        network = Network(task.features, task.classes or 1, setting.architecture, setting.pooling)
    if setting.start is not None:
        _turn(_projection(network), setting.start)
    return network


def start_cosine(task: Task, setting: Setting, seed: int) -> float:
    """Between the first projection of COLORS and the ideal one, over the colours that training shows."""
    projection = _projection(untrained(task, setting, seed))
    return float(projection[GREEN] / projection.norm())


def train(
    network: Network, graphs: Sequence[Graph], setting: Setting, seed: int, advance: Callable[[int], None]
) -> None:
    """`advance` is told of each epoch."""
    optimiser = torch.optim.Adam(network.parameters(), _RATE, (0.5, 0.999), weight_decay=1e-4, fused=True)
    rng = np.random.default_rng(seed)
    network.train()
    with _seeded(seed), _without_denormals():
        for epoch in range(setting.epochs):
            falls = sum(epoch >= max(round(share * setting.epochs), 1) for share in setting.decay)
            optimiser.param_groups[0]["lr"] = _RATE / 10**falls
            order = rng.permutation(len(graphs)).tolist()
            for start in range(0, len(order), _BATCH):
                optimiser.zero_grad()
                add_gradients(network, [graphs[place] for place in order[start : start + _BATCH]], setting.beta)
                optimiser.step()
            advance(1)
    network.eval()


def add_gradients(network: Network, graphs: Sequence[Graph], beta: float) -> None:
    """Of the batch's mean loss. Large graphs are read a few at a time, to bound the memory."""
    for places in by_size(graphs, _NUMBERS):
        batch = collate([graphs[place] for place in places], network.features, network.device)
        (_loss(network, batch, beta) * (len(places) / len(graphs))).backward()


def _loss(network: Network, batch: Batch, beta: float) -> Tensor:
    outputs, stages = network(batch)
    if outputs.shape[1] == 1:
        loss = functional.mse_loss(outputs.squeeze(1), batch.labels.to(outputs.dtype))
    else:
        loss = functional.cross_entropy(outputs, batch.labels)
    for stage in stages if beta else ():
        loss = loss + beta * attention_loss(stage.attention, stage.target, stage.mask)
    return loss


def _projection(network: Network) -> Tensor:
    return network.get_parameter(_PROJECTION).detach()[0, :_SEEN_COLOURS]


def _turn(projection: Tensor, cosine: float) -> None:
    """Keeps its length, and its direction among the other colours."""
    length = float(projection.norm())
    projection[GREEN] = 0
    projection *= length * math.sqrt(1 - cosine**2) / projection.norm()
    projection[GREEN] = length * cosine


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        yield


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Decay takes unused weights so near to zero that a CPU is several times slower on them."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
