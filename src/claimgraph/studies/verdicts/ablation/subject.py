"""A verifier loaded for the study alone, with its encoder as plain torch modules that can be taken apart."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from claimgraph.checker import Checker
from claimgraph.core.errors import InputError
from claimgraph.core.records import Case
from claimgraph.models.plain import PlainClassifier
from claimgraph.text.normalise import plain
from claimgraph.verdict.graph_head.verifier import GraphHeadVerifier
from claimgraph.verdict.loading import Verifier, load_verifier
from claimgraph.verdict.nli import NliVerifier
from claimgraph.verdict.papers.evidence import graph_nodes
from claimgraph.verdict.papers.verifier import PaperVerifier
from claimgraph.verdict.premise import build_premise


class Subject(ABC):
    """`encoder` is transformers' base model."""

    def __init__(self, verifier: Verifier, encoder: Any) -> None:
        self.verifier, self.encoder = verifier, encoder.requires_grad_(False)

    @abstractmethod
    def logits(self, case: Case) -> Tensor:
        """In the order of LABELS, with gradients."""

    @abstractmethod
    def vectors(self, cases: Sequence[Case]) -> Tensor:
        """[cases, width]: what the encoder makes of each claim with its best sentence."""


def load_subject(checker: Checker) -> Subject:
    verifier = load_verifier(checker.settings, checker._load().runtime, fast=False)
    assert isinstance(verifier, PaperVerifier | GraphHeadVerifier | NliVerifier)
    subject = _Graph(verifier) if isinstance(verifier, PaperVerifier) else _Cascaded(verifier)
    try:
        subject.encoder.get_submodule("encoder.layer.0.attention.output.dense")
    except AttributeError:
        raise InputError(
            f"The heads of {checker.settings.verifier} cannot be found. Name a verifier on BERT, RoBERTa or DeBERTa."
        ) from None
    return subject


class _Graph(Subject):
    def __init__(self, verifier: PaperVerifier) -> None:
        super().__init__(verifier, verifier.network.backbone.model)
        self._paper, self._network = verifier, verifier.network

    def logits(self, case: Case) -> Tensor:
        nodes = graph_nodes(case.claim, self._paper.groups(case)[0], self._network.architecture)
        logits: Tensor = self._network([nodes]).log_probabilities[0]
        return logits

    @torch.no_grad()
    def vectors(self, cases: Sequence[Case]) -> Tensor:
        nodes = [graph_nodes(case.claim, case.candidates[:1], self._network.architecture)[0] for case in cases]
        return torch.stack([node.vector for node in self._network.backbone(nodes)]).cpu()


class _Cascaded(Subject):
    """The cascade's choices have no gradient, so the NLI model's logits on the best sentence stand for the verdict."""

    def __init__(self, verifier: GraphHeadVerifier | NliVerifier) -> None:
        self._cascade, classifier = verifier.cascade, verifier.cascade.encoder._classify
        assert isinstance(classifier, PlainClassifier)
        super().__init__(verifier, classifier._model.base_model)

    def logits(self, case: Case) -> Tensor:
        encoder = self._cascade.encoder
        logits, _ = encoder._classify(encoder._windows(*_pair(case), claim_first=False)[:1])
        return logits[0, list(self._cascade._columns)]

    def vectors(self, cases: Sequence[Case]) -> Tensor:
        outputs = self._cascade.encoder.read([_pair(case) for case in cases], claim_first=False)
        return torch.stack([windows[0].state for windows in outputs])


def _pair(case: Case) -> tuple[str, str]:
    return plain(case.claim), build_premise(case.claim, case.candidates[:1]).text
