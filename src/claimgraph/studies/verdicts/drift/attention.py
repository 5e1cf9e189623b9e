"""How two models' attention on one input differs."""

import numpy as np
import torch
from numpy.typing import NDArray

from claimgraph.models.nodes import CLAIM, EVIDENCE
from claimgraph.studies.inputs import Input, Maps

DIVERGENCES = ("total", "between", "within", "special")
SHARES = ("claim_to_evidence", "evidence_to_claim", "to_special")


def divergences(item: Input, first: Maps, second: Maps) -> NDArray[np.float32]:
    """[DIVERGENCES, layers, heads]: Jensen-Shannon in nats, as a mean over the tokens of the texts.

    It is a sum over the tokens attended to, so it parts exactly into those of the other text, of the token's own, and
    [CLS] and [SEP].
    """
    p, q = torch.from_numpy(first), torch.from_numpy(second)
    mixture = (p + q) / 2
    terms = ((torch.xlogy(p, p) + torch.xlogy(q, q)) / 2 - torch.xlogy(mixture, mixture)).clamp(min=0).numpy()
    claim, evidence = _texts(item)
    text = claim | evidence
    between = np.outer(claim, evidence) | np.outer(evidence, claim)
    masks = (np.outer(text, np.ones_like(text)), between, np.outer(text, text) & ~between, np.outer(text, ~text))
    return np.stack([terms[..., mask].sum(-1) / max(1, text.sum()) for mask in masks])


def shares(item: Input, maps: Maps) -> NDArray[np.float32]:
    """[SHARES, layers, heads]: the part of a token's attention that goes there."""
    claim, evidence = _texts(item)
    routes = ((claim, evidence), (evidence, claim), (claim | evidence, item.special))
    return np.stack([maps[..., np.outer(rows, columns)].sum(-1) / max(1, rows.sum()) for rows, columns in routes])


def _texts(item: Input) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    sides = np.array(item.sides)
    return (sides == CLAIM) & ~item.special, (sides == EVIDENCE) & ~item.special
