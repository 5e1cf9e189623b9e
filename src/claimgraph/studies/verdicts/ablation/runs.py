"""Runs a verifier with a part taken out. Each run is kept in the cache."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from torch.nn import functional

from claimgraph.core.records import LABELS, Candidate, Case, Passage, Sentence
from claimgraph.studies.cache import cached, fingerprint
from claimgraph.studies.layers.classifier import standardised
from claimgraph.studies.progress import Progress
from claimgraph.studies.verdicts.ablation.subject import Subject
from claimgraph.studies.verdicts.ablation.surgery import Surgery, gated, open_gates
from claimgraph.studies.verdicts.estimates import Estimate, estimates
from claimgraph.studies.verdicts.pipeline import in_batches
from claimgraph.training.evidence import Example

_BLANK = Candidate(Passage("", "", "", (Sentence(0, ".", 0, 1),)), 0, 0.0, 0.0)
_PROBE_FREEDOM = 0.01

Figures = dict[str, Estimate | None]
_Array = NDArray[np.float64]


class Runs:
    """Heads are screened, and probes fitted, on `fitted`. All figures are of `scored`."""

    def __init__(
        self, subject: Subject, fitted: Sequence[Example], scored: Sequence[Example], progress: Progress
    ) -> None:
        self.subject, self._progress = subject, progress
        self._fitted, self._scored = ([example.case for example in own] for own in (fitted, scored))
        self._taught, self._labels = (np.array([LABELS.index(e.item.label) for e in own]) for own in (fitted, scored))
        self._intact = np.array(in_batches(self._verdicts, self._scored, progress, "Nothing removed"))
        self._key = fingerprint(self._intact)  # It changes with the weights, the precision and the rules.

    @property
    def right(self) -> NDArray[np.bool_]:
        right: NDArray[np.bool_] = self._intact[:, -1] == self._labels
        return right

    def removed(self, name: str, surgery: Surgery = nullcontext, *, key: object = None, blank: bool = False) -> Figures:
        """`name` and `key` tell the surgery from any other. With `blank`, the evidence is a lone full stop."""
        after = self._run(f"Without {name}", self._verdicts, _cases(self._scored, blank), surgery, key)
        right, labels = after[:, -1] == self._labels, self._intact[:, -1].astype(int)
        shift = np.abs(after - self._intact)[np.arange(len(labels)), labels]
        loss = self.right.astype(float) - right
        return estimates({"accuracy": right, "loss": loss, "changed": after[:, -1] != labels, "shift": shift})

    def refitted(
        self, name: str, surgery: Surgery = nullcontext, *, key: object = None, blank: bool = False
    ) -> NDArray[np.bool_]:
        """Which claims a logistic regression on the encoder's vectors gets right."""
        cases = _cases([*self._fitted, *self._scored], blank)
        vectors = self._run(
            f"Probe without {name}", lambda own: self.subject.vectors(own).tolist(), cases, surgery, key
        )
        is_fitted = np.arange(len(cases)) < len(self._fitted)
        inputs = standardised(vectors.astype(np.float32), is_fitted)
        probe = LogisticRegression(C=_PROBE_FREEDOM, max_iter=1000).fit(inputs[is_fitted], self._taught)
        right: NDArray[np.bool_] = probe.predict(inputs[~is_fitted]) == self._labels
        return right

    def importance(self) -> _Array:
        """[layers, heads]: the mean size of each claim's gradient of the loss by a head's gate."""
        encoder, count = self.subject.encoder, len(self._scored)
        gates, labels = open_gates(encoder).requires_grad_(), self._taught[:count]
        waiting = iter(labels)

        @torch.enable_grad()
        def gradient(case: Case) -> list[list[float]]:
            logits = self.subject.logits(case)
            loss = functional.cross_entropy(logits, torch.tensor(next(waiting), device=logits.device))
            return torch.autograd.grad(loss, gates)[0].abs().tolist()

        surgery = partial(gated, encoder, gates)
        found = self._run(
            "Screening heads", lambda own: list(map(gradient, own)), self._fitted[:count], surgery, labels
        )
        importance: _Array = found.mean(0)
        return importance

    def _run(
        self,
        title: str,
        work: Callable[[Sequence[Case]], Sequence[object]],
        cases: Sequence[Case],
        surgery: Surgery,
        key: object = None,
    ) -> _Array:
        def compute() -> dict[str, _Array]:
            with surgery():
                return {"rows": np.array(in_batches(work, cases, self._progress, title), float)}

        return cached("ablation", fingerprint(self._key, title, key, cases), compute)["rows"]

    def _verdicts(self, cases: Sequence[Case]) -> list[list[float]]:
        """The probability of each label, and then the verdict's place in LABELS."""
        verdicts = self.subject.verifier.verify(cases)
        return [[*(own.probabilities[label] for label in LABELS), LABELS.index(str(own.label))] for own in verdicts]


def _cases(cases: Sequence[Case], blank: bool) -> Sequence[Case]:
    return [replace(case, candidates=(_BLANK,)) for case in cases] if blank else cases
