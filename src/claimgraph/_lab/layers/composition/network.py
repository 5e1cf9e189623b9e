"""A tensor product decomposition network (McCoy et al. 2019), and its training."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from claimgraph._lab.layers.splits import TEST, TRAIN, VALIDATION, Splits
from claimgraph._lab.layers.states import Vectors

ROLE_WIDTH = 6
PADDING = -1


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

    def forward(self, embeddings: Tensor, roles: Tensor) -> Tensor:
        """[batch, width] from [batch, pieces, embedding width] and [batch, pieces], where roles may be PADDING."""
        vectors = ((self.shared_role + self.roles[roles]) * (roles != PADDING)[..., None]).mT
        # F is linear, so it is applied to the six sums and not to each piece.
        bound = (vectors @ embeddings) @ self.filler.weight.T + vectors.sum(-1, keepdim=True) * self.filler.bias
        prediction: Tensor = self.output(bound.flatten(1))
        return prediction


@dataclass(frozen=True)
class Fit:
    filler_width: int
    epochs: int
    seed: int
    rate: float = 2e-3
    decay: float = 0.1
    batch: int = 64
    drops: int = 2

    def errors(
        self, table: Tensor, pieces: Tensor, roles: Tensor, targets: Vectors, splits: Splits
    ) -> NDArray[np.float32]:
        """The mean squared error on each test sentence. `pieces` and `roles` are [sentences, longest]."""
        train, validation, test = (torch.from_numpy(np.flatnonzero(splits == own)) for own in (TRAIN, VALIDATION, TEST))
        wanted = torch.from_numpy(targets) - torch.from_numpy(targets)[train].mean(0)
        variance = wanted[train].square().mean().clamp(min=torch.finfo().tiny)
        wanted /= variance.sqrt()
        lengths = (roles != PADDING).sum(1)
        with torch.random.fork_rng([]):
            torch.manual_seed(self.seed)
            network = Network(table.shape[1], self.filler_width, int(roles.max()) + 1, wanted.shape[1])
        generator = torch.Generator().manual_seed(self.seed)
        optimiser = torch.optim.AdamW(network.parameters(), self.rate, weight_decay=self.decay, fused=True)

        def errors(rows: Tensor) -> Tensor:
            longest = int(lengths[rows].max())
            predicted: Tensor = network(nn.functional.embedding(pieces[rows, :longest], table), roles[rows, :longest])
            return (predicted - wanted[rows]).square().mean(1)

        @torch.no_grad()
        def evaluate(rows: Tensor) -> Tensor:
            return torch.cat([errors(batch) for batch in rows.split(self.batch)])

        best, kept, drops = float("inf"), None, 0
        self_log = []
        for _ in range(self.epochs):
            shuffled = train[torch.randperm(len(train), generator=generator)]
            batches = shuffled[(lengths[shuffled] // 4).argsort(stable=True)].split(self.batch)
            for number in torch.randperm(len(batches), generator=generator):
                optimiser.zero_grad()
                errors(batches[number]).mean().backward()
                optimiser.step()
            error = float(evaluate(validation).mean())
            self_log.append(round(error, 4))
            gain = error < best * 0.995
            if error < best:
                best = error
            if not gain:
                drops += 1
                if drops > self.drops:
                    break
                optimiser.param_groups[0]["lr"] /= 3
        return self_log
