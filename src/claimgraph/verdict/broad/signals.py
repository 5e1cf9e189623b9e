"""What the support head knows of a broad reading, besides the encoder's state."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from claimgraph.core.records import Case
from claimgraph.models.encoder import Output
from claimgraph.text.context import held_terms, passage_texts
from claimgraph.text.normalise import plain
from claimgraph.text.subject import inner_names
from claimgraph.text.terms import terms, terms_of
from claimgraph.verdict.premise import Premise


class Signals(NamedTuple):
    """Words of the claim are unread if the premise lacks them, and new if the whole passages do."""

    supports: float
    refutes: float
    entailed: float
    contradicted: float
    unread_share: float
    unread_count: float
    new_share: float
    new_count: float
    unread_name: float
    new_name: float
    beyond_best: float
    length: float
    short_and_doubted: float


def features(case: Case, premise: Premise, output: Output) -> Tensor:
    """The signals, then the state."""
    claim = plain(case.claim)
    wanted, names = set(terms(claim)), terms_of(inner_names(claim))
    unread = wanted - terms_of([premise.text])
    new = wanted - terms_of(passage_texts(case.candidates))
    size = max(1, len(wanted))
    supports, refutes, neither = output.logits
    entailed, contradicted, _ = torch.tensor(output.logits).softmax(0).tolist()
    signals = Signals(
        supports=(supports - neither) / 5,
        refutes=(refutes - neither) / 5,
        entailed=entailed,
        contradicted=contradicted,
        unread_share=len(unread) / size,
        unread_count=math.log1p(len(unread)),
        new_share=len(new) / size,
        new_count=math.log1p(len(new)),
        unread_name=bool(names & unread),
        new_name=bool(names & new),
        beyond_best=len(wanted - held_terms(case.candidates[0])) / size,
        length=math.log(size),
        short_and_doubted=(1 - entailed) * 4 / max(4, size),
    )
    return torch.cat([torch.tensor(signals), output.state.float().cpu()])
