"""A tensor product decomposition network (McCoy et al. 2019), and its training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from claimgraph.studies.layers.splits import TEST, TRAIN, VALIDATION, Splits
from claimgraph.studies.layers.states import Vectors

ROLE_WIDTH = 6
PADDING = -1
_FEWEST_EPOCHS, _MOST_EPOCHS, _QUICK_EPOCHS = 12, 100, 2
_UPDATES = 900
_BATCH = 64
_RATE = 3e-3
_DECAY = 1.5  # The best of 0.1, 0.5, 1.5, 4 and 8 on the validation sentences, at layer 8 of BERT.


class Network(nn.Module):
    """U · flatten(Σ_t (F·e_t + c) ⊗ r_role(t)) + u

    A role's vector is one that all share plus its own, so that weight decay draws a rare role towards a bag of words.
    """

    def __init__(self, embedding_width: int, filler_width: int, roles: int, width: int) -> None:
        super().__init__()
        self.filler = nn.Linear(embedding_width, filler_width)
        self.shared_role = nn.Parameter(torch.eye(ROLE_WIDTH)[0] * 0.25)
        self.roles = nn.Parameter(torch.randn(roles, ROLE_WIDTH) * 0.02)
        self.output = nn.Linear(ROLE_WIDTH * filler_width, width)

    def forward(self, table: Tensor, pieces: Tensor, roles: Tensor) -> Tensor:
        """[batch, width]. `pieces` are rows of the embedding `table`; they and `roles` are [batch, longest]."""
        distinct, places = pieces.unique(return_inverse=True)
        fillers = nn.functional.embedding(places, self.filler(table[distinct]))
        vectors = (self.shared_role + self.roles[roles]) * (roles != PADDING)[..., None]
        prediction: Tensor = self.output((vectors.mT @ fillers).flatten(1))
        return prediction


@dataclass(frozen=True)
class Fit:
    filler_width: int
    quick: bool
    seed: int

    def errors(
        self,
        table: Tensor,
        pieces: Sequence[list[int]],
        roles: Sequence[list[int]],
        targets: Vectors,
        splits: Splits,
    ) -> NDArray[np.float32]:
        """The mean squared error on each test sentence, after the epoch that was best on validation.

        `table` has the input embeddings. They and the targets are centred and scaled for training, which the network's
        own weights could undo; so one rate suits every layer and model.
        """
        train, validation, test = (torch.from_numpy(np.flatnonzero(splits == own)) for own in (TRAIN, VALIDATION, TEST))
        padded_pieces, padded_roles, lengths = _padded(pieces), _padded(roles), torch.tensor(list(map(len, pieces)))
        used, padded_pieces = padded_pieces.clamp(min=0).unique(return_inverse=True)
        seen = padded_pieces[train][padded_roles[train] != PADDING].bincount(minlength=len(used))
        table, _ = _scaled(table[used], seen)
        wanted, variance = _scaled(torch.from_numpy(targets), torch.from_numpy(splits == TRAIN))
        with torch.random.fork_rng([]):
            torch.manual_seed(self.seed)
            network = Network(table.shape[1], self.filler_width, int(padded_roles.max()) + 1, wanted.shape[1])

        def errors(rows: Tensor) -> Tensor:
            own = rows, slice(int(lengths[rows].max()))
            predicted: Tensor = network(table, padded_pieces[own], padded_roles[own])
            return (predicted - wanted[rows]).square().mean(1)

        @torch.no_grad()
        def evaluate(rows: Tensor) -> Tensor:
            return torch.cat([errors(batch) for batch in rows.split(_BATCH)])

        steps, generator = math.ceil(len(train) / _BATCH), torch.Generator().manual_seed(self.seed)
        epochs = _QUICK_EPOCHS if self.quick else min(max(_UPDATES // steps, _FEWEST_EPOCHS), _MOST_EPOCHS)
        optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, epochs * steps)
        checks = []
        for _ in range(epochs):
            for batch in train[torch.randperm(len(train), generator=generator)].split(_BATCH):
                optimiser.zero_grad()
                with torch.enable_grad():
                    errors(batch).mean().backward()
                optimiser.step()
                schedule.step()
            checks.append((float(evaluate(validation).mean()), evaluate(test)))
        return (min(checks, key=lambda check: check[0])[1] * variance).numpy()


def _padded(rows: Sequence[list[int]]) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], True, PADDING)


def _scaled(rows: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """To mean 0 and a mean variance of 1, with each row counted so many times. Also the variance that they had."""
    shares = counts / counts.sum()
    centred = rows - shares @ rows
    variance = (shares @ centred.square().mean(1)).clamp(min=torch.finfo().tiny)
    return centred / variance.sqrt(), variance
