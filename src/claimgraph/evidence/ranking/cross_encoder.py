"""Ranks sentences by reading each together with the claim."""

import math
from collections.abc import Sequence
from dataclasses import replace

from claimgraph.core.errors import InputError
from claimgraph.core.records import Candidate
from claimgraph.models.encoder import Encoder
from claimgraph.text.context import labelled, names, useful_names
from claimgraph.text.normalise import plain

_LEXICAL_WEIGHT = 0.5


class CrossEncoderRanker:
    def __init__(self, encoder: Encoder) -> None:
        if len(encoder.labels) != 1:
            raise InputError(
                f"{encoder.name} has {len(encoder.labels)} outputs, and a ranker needs one score. "
                "Name a cross-encoder made for ranking."
            )
        self.encoder = encoder

    def fits(self, claim: str) -> bool:
        return self.encoder.fits(claim)

    def rank(self, claims: Sequence[str], candidates: Sequence[Sequence[Candidate]]) -> list[list[Candidate]]:
        """Each claim's candidates, best first. `relevance` becomes the sigmoid of the model's score."""
        pairs = [
            (plain(claim), labelled(useful_names(names(candidate), claim), plain(candidate.sentence.text)))
            for claim, group in zip(claims, candidates, strict=True)
            for candidate in group
        ]
        logits = (max(windows)[0] for windows in self.encoder.logits(pairs, claim_first=True))
        scored = [[_rescored(candidate, next(logits)) for candidate in group] for group in candidates]
        return [sorted(group, key=lambda candidate: -candidate.score) for group in scored]


def _rescored(candidate: Candidate, logit: float) -> Candidate:
    relevance = (1 + math.tanh(logit / 2)) / 2
    return replace(candidate, score=logit + _LEXICAL_WEIGHT * candidate.score, relevance=relevance)
