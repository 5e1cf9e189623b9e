"""Whether attention to [SEP] matters to the loss (Clark et al. 2019, section 3.2)."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np

from claimgraph.studies.attention.statistics import PerHead
from claimgraph.studies.inputs import Input
from claimgraph.studies.losses import Loss, attention_gradients
from claimgraph.studies.model import Model


def gradient_importance(
    model: Model, loss: Loss, segments: Iterable[Input], advance: Callable[[int], None]
) -> dict[str, PerHead]:
    """The mean of |∂L/∂A| over rows and over the unmasked tokens of each kind, then over the segments that have any."""
    sums: dict[str, PerHead] = defaultdict(lambda: np.zeros((model.layers, model.heads)))
    counts: dict[str, int] = defaultdict(int)
    for segment in segments:
        gradients, masked = attention_gradients(model, loss, segment)
        by_target = gradients.abs().mean(-2).cpu().numpy()
        kinds = {"sep": segment.separators, "punctuation": segment.punctuation & ~masked, "all": ~masked}
        for kind, targets in kinds.items():
            if targets.any():
                sums[kind] += by_target[..., targets].mean(-1)
                counts[kind] += 1
        advance(1)
    return {kind: total / counts[kind] for kind, total in sums.items()}
