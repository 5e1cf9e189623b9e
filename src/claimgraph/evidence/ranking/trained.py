"""The rankers that `train ranker` saves."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import nn

from claimgraph.core.records import Candidate
from claimgraph.evidence.ranking.esim import EsimScorer, ensemble, word_vectors
from claimgraph.evidence.ranking.pairwise import BertScorer
from claimgraph.models import saved
from claimgraph.models.backbone import Backbone
from claimgraph.models.nodes import Node
from claimgraph.models.runtime import Runtime
from claimgraph.text.normalise import plain


def ranker_node(claim: str, candidate: Candidate) -> Node:
    return Node(plain(claim), plain(candidate.passage.title), plain(candidate.sentence.text))


class EsimRanker:
    """`relevance` is the ensemble's probability among the claim's candidates, and `score` its logarithm."""

    def __init__(self, backbone: Backbone, members: int) -> None:
        vectors = word_vectors(backbone.model.get_input_embeddings().weight)
        self.scorers = [EsimScorer(backbone.tokenizer, vectors).eval() for _ in range(members)]
        self.head = nn.ModuleList(scorer.head for scorer in self.scorers)

    def fits(self, claim: str) -> bool:
        return True

    @torch.inference_mode()
    def rank(self, claims: Sequence[str], candidates: Sequence[Sequence[Candidate]]) -> list[list[Candidate]]:
        return [self._rank(claim, group) if group else [] for claim, group in zip(claims, candidates, strict=True)]

    def _rank(self, claim: str, candidates: Sequence[Candidate]) -> list[Candidate]:
        nodes = [ranker_node(claim, found) for found in candidates]
        scores = ensemble(torch.stack([scorer(nodes) for scorer in self.scorers]))
        return _best_first(candidates, [(score, math.exp(score)) for score in scores.tolist()])


class BertRanker:
    """`relevance` is the model's score, moved from between -1 and 1 to between 0 and 1, and `score` its logit."""

    def __init__(self, backbone: Backbone) -> None:
        self.scorers = [BertScorer(backbone).eval()]
        self.head = self.scorers[0].head
        self._tokenise = backbone.tokenise

    def fits(self, claim: str) -> bool:
        return self._tokenise.fits(claim)

    @torch.inference_mode()
    def rank(self, claims: Sequence[str], candidates: Sequence[Sequence[Candidate]]) -> list[list[Candidate]]:
        return [self._rank(claim, group) if group else [] for claim, group in zip(claims, candidates, strict=True)]

    def _rank(self, claim: str, candidates: Sequence[Candidate]) -> list[Candidate]:
        windows = [self._tokenise.windows(ranker_node(claim, candidate)) for candidate in candidates]
        logits = iter(self.scorers[0].logits([node for group in windows for node in group]).tolist())
        best = [max(islice(logits, len(group))) for group in windows]
        return _best_first(candidates, [(2 * logit, (1 + math.tanh(logit)) / 2) for logit in best])


def build_ranker(model: str, backbone: Backbone, members: int) -> EsimRanker | BertRanker:
    if model not in ("esim", "bert"):
        raise ValueError(f"the model {model!r} is not known")
    return EsimRanker(backbone, members) if model == "esim" else BertRanker(backbone)


def load_trained_ranker(folder: str, runtime: Runtime) -> EsimRanker | BertRanker:
    manifest = saved.read_manifest(folder, "ranker")
    with saved.reading(folder):
        weights = load_file(Path(folder) / saved.WEIGHTS)
        backbone = Backbone.load(saved.encoder_of(folder), "kgat", runtime)
        ranker = build_ranker(manifest.model, backbone, manifest.options["members"])
        ranker.head.load_state_dict(weights)
    return ranker


def _best_first(candidates: Sequence[Candidate], scores: Sequence[tuple[float, float]]) -> list[Candidate]:
    rescored = [
        replace(candidate, score=score, relevance=min(1.0, relevance))
        for candidate, (score, relevance) in zip(candidates, scores, strict=True)
    ]
    return sorted(rescored, key=lambda candidate: -candidate.score)
