"""The probe: a linear layer of 50 units, a sigmoid and a linear layer, as SentEval trains it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from claimgraph.studies.cache import Arrays, cached, fingerprint
from claimgraph.studies.layers.splits import TEST, TRAIN, VALIDATION, Splits
from claimgraph.studies.layers.states import States, Token, Vectors
from claimgraph.studies.progress import Progress

_PENALTIES = (1e-5, 1e-4, 1e-3, 1e-2)
_HIDDEN = 50
_BATCH = 64
_PASSES_PER_CHECK = 4
_CHECKS, _QUICK_CHECKS = 50, 2
_PATIENCE = 5
_ROUNDING = 1e-5

Labels = NDArray[np.int64]


@dataclass(frozen=True)
class Probe:
    """`standardise` gives each input mean 0 and variance 1 over the training examples."""

    quick: bool
    standardise: bool
    seed: int

    def by_layer(
        self, states: States, tokens: Sequence[Token], labels: Labels, splits: Splits, progress: Progress, title: str
    ) -> Labels:
        """[layers, examples]: the class that each layer's probe predicts, or -1 for a training example."""
        names = states.compute(tokens, progress, f"{title}: hidden states")
        key, predicted = fingerprint(self, states.key, names, labels, splits), []

        def fitted(layer: int) -> Arrays:
            return {"classes": self.fit(states.read(names, layer), labels, splits)}

        with progress(f"{title}: probes", states.layers) as advance:
            for layer in range(states.layers):
                predicted.append(cached("probe", fingerprint(key, layer), partial(fitted, layer))["classes"])
                advance(1)
        return np.stack(predicted)

    def fit(self, vectors: Vectors, labels: Labels, splits: Splits) -> Labels:
        """One network is trained for each L2 penalty. The best on validation, at its best check, predicts."""
        inputs = torch.from_numpy(standardised(vectors, splits == TRAIN) if self.standardise else vectors)
        answers = torch.from_numpy(labels)
        train, validation, test = (torch.from_numpy(np.flatnonzero(splits == own)) for own in (TRAIN, VALIDATION, TEST))
        generator = torch.Generator().manual_seed(self.seed)
        networks = _Networks(inputs.shape[1], int(labels.max()) + 1, generator)
        best, misses = torch.full((len(_PENALTIES),), -1), torch.zeros(len(_PENALTIES), dtype=torch.long)
        predicted = torch.full((len(labels),), -1)
        for _ in range(_QUICK_CHECKS if self.quick else _CHECKS):
            for _ in range(_PASSES_PER_CHECK):
                for batch in train[torch.randperm(len(train), generator=generator)].split(_BATCH):
                    networks.step(inputs[batch], answers[batch])
            classes = networks.classes(inputs[validation])
            right = (classes == answers[validation]).sum(1).where(misses < _PATIENCE, -1)
            if right.max() > best.max():
                predicted[validation] = classes[right.argmax()]
                predicted[test] = networks.classes(inputs[test])[right.argmax()]
            misses, best = (misses + 1).where(right <= best, 0), best.maximum(right)
            if (misses >= _PATIENCE).all():
                break
        return predicted.numpy()


def standardised(vectors: Vectors, training: NDArray[np.bool_]) -> Vectors:
    """An input that varies only by rounding becomes 0: rounding depends on the batch, and so on a sentence's length."""
    seen = vectors[training]
    mean = seen.mean(0, dtype=np.float64).astype(np.float32)
    seen -= mean
    deviation = np.sqrt(np.einsum("nd,nd->d", seen, seen) / len(seen))
    scaled: Vectors = vectors - mean
    scaled /= np.where(deviation > _ROUNDING * np.sqrt(np.square(mean).mean()), deviation, np.inf)
    return scaled


class _Networks:
    """Side by side, to share their largest product. Adam treats each weight alone, so they do not interact."""

    def __init__(self, width: int, classes: int, generator: torch.Generator) -> None:
        def drawn(inputs: int, *shape: int) -> Tensor:
            one = torch.empty(shape).uniform_(-(inputs**-0.5), inputs**-0.5, generator=generator)
            return one.repeat(len(_PENALTIES), 1, 1).requires_grad_()

        self._weights = [
            drawn(width, _HIDDEN, width),
            drawn(width, _HIDDEN, 1),
            drawn(_HIDDEN, classes, _HIDDEN),
            drawn(_HIDDEN, classes, 1),
        ]
        self._penalties = torch.tensor(_PENALTIES)[:, None, None]
        self._optimiser = torch.optim.Adam(self._weights, fused=True)

    @torch.enable_grad()
    def step(self, inputs: Tensor, answers: Tensor) -> None:
        loss = functional.cross_entropy(self._logits(inputs), answers.expand(len(_PENALTIES), -1)) * len(_PENALTIES)
        for weight, gradient in zip(self._weights, torch.autograd.grad(loss, self._weights), strict=True):
            weight.grad = gradient.addcmul_(weight.detach(), self._penalties)
        self._optimiser.step()

    @torch.no_grad()
    def classes(self, inputs: Tensor) -> Tensor:
        """[networks, examples]"""
        return self._logits(inputs).argmax(1)

    def _logits(self, inputs: Tensor) -> Tensor:
        """[networks, classes, examples]"""
        first, first_bias, second, second_bias = self._weights
        hidden = (first.flatten(0, 1) @ inputs.T).view(len(_PENALTIES), _HIDDEN, -1) + first_bias
        return torch.baddbmm(second_bias, second, hidden.sigmoid())
