"""Supervising attention over nodes, and pooling by it (Knyazev, Taylor and Amer 2019).

A node is whatever is attended to: a graph's node, or a sentence of evidence. Attention, targets and the boolean `mask`
of real nodes are all [batch, nodes]. What a padded place holds changes no result.
"""

from collections.abc import Callable

import torch
from torch import Tensor

_TIE = 1e-5  # Equal nodes get attention that differs by rounding, in a way that follows their order.


def attention_loss(attention: Tensor, target: Tensor, mask: Tensor) -> Tensor:
    """KL(target ‖ attention) over the number of nodes, as a mean over the batch. A target of zeros adds nothing."""
    target = target * mask
    divergence = torch.xlogy(target, target) - target * (attention * mask + 1e-14).log()
    return (divergence.sum(1) / mask.sum(1).clamp(min=1)).mean()


def renormalised(weights: Tensor, mask: Tensor) -> Tensor:
    """Each row made to sum to 1 over `mask`. A row with no weight there is all zeros."""
    weights = weights * mask
    total = weights.sum(1, keepdim=True)
    return weights / total.masked_fill(total == 0, 1)


@torch.no_grad()
def deletion_targets(predict: Callable[[Tensor], Tensor], mask: Tensor, *, floor: float = 0.0) -> Tensor:
    """Each node's share of the change in the prediction when nodes are deleted one at a time.

    `predict` maps a mask to outputs, [batch, outputs], and must have dropout off. The output that is followed is the
    largest one with no node deleted. Shares under `floor` are handed to the other nodes.
    """
    whole, chosen = predict(mask).max(1, keepdim=True)
    places = torch.arange(mask.shape[1], device=mask.device)
    without = torch.cat([predict(mask & (places != place)).gather(1, chosen) for place in places], 1)
    shares = renormalised((without - whole).abs(), mask)
    return renormalised(shares, shares >= floor)


def keep_above(attention: Tensor, mask: Tensor, threshold: float) -> Tensor:
    """The mask of nodes with more attention than `threshold`, which may be none."""
    return mask & (attention > threshold)


def keep_top(attention: Tensor, mask: Tensor, ratio: float) -> Tensor:
    """The mask without the round(nodes · (1 - ratio)) nodes of least attention.

    Nodes that tie with the last one kept stay too, since only their order could choose among them.
    """
    nodes = mask.sum(1, keepdim=True)
    kept = nodes - (nodes * (1 - ratio)).round().long()
    ranked = attention.masked_fill(~mask, -1).sort(1, descending=True).values
    last = ranked.gather(1, (kept - 1).clamp(min=0))
    return mask & (kept > 0) & (attention >= last * (1 - _TIE))
