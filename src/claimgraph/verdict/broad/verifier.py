"""The default verifier of a whole text's claims. Where the sources are few, one broad reading decides on support."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file
from torch import Tensor

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case, Key, Verdict
from claimgraph.models.encoder import Output
from claimgraph.text.context import held_terms
from claimgraph.text.terms import terms
from claimgraph.verdict.broad.gathering import gathered
from claimgraph.verdict.broad.signals import features
from claimgraph.verdict.cascade import Cascade, Script
from claimgraph.verdict.decision import cite
from claimgraph.verdict.graph_head.verifier import GraphHeadVerifier
from claimgraph.verdict.premise import Premise, build_premise
from claimgraph.verdict.reading import Reading, calibrate, with_context
from claimgraph.verdict.selection import documents_to_judge

SUPPORT_HEAD = Path(__file__).with_name("support.safetensors")

_SURE_REFUTATION = 0.8


class _Broad(NamedTuple):
    verdict: Verdict
    contradicted: bool


def read_broadly(case: Case) -> Script[tuple[Premise, Output]]:
    premise = build_premise(case.claim, gathered(case))
    (output,) = yield [premise]
    return premise, output


class BroadVerifier:
    """`narrow` takes searched evidence, on which the support head was not fitted, and all refutations and conflicts."""

    def __init__(self, narrow: GraphHeadVerifier, reader: Cascade | None = None) -> None:
        """`reader` has the default NLI model, if `narrow` has another."""
        self._narrow = narrow
        self._reader = reader or narrow.cascade
        self._head: dict[str, Tensor] = load_file(SUPPORT_HEAD)

    def fits(self, claim: str) -> bool:
        return self._narrow.fits(claim)

    def verify(self, cases: Sequence[Case]) -> list[Verdict]:
        given = {n: case for n, case in enumerate(cases) if case.candidates and not case.searched}
        read = self._reader.follow([(case.claim, read_broadly(case)) for case in given.values()])
        broad = {n: self._judged(cases[n], *pair) for n, pair in zip(given, read, strict=True)}
        open_cases = {n: case for n, case in enumerate(cases) if n not in broad or not _settles(broad[n], case)}
        narrow = dict(zip(open_cases, self._narrow.verify(list(open_cases.values())), strict=True))
        return [
            narrow[n] if n in narrow and (n not in broad or _prevails(narrow[n], broad[n])) else broad[n].verdict
            for n in range(len(cases))
        ]

    def _judged(self, case: Case, premise: Premise, output: Output) -> _Broad:
        support = float(torch.sigmoid(features(case, premise, output) @ self._head["weight"] + self._head["bias"]))
        own = calibrate(output.logits, searched=False, doubt=0.0, can_refute=False)
        rest = (1 - support) / (own[REFUTES] + own[NOT_ENOUGH_INFO])
        probabilities = {label: support if label == SUPPORTS else own[label] * rest for label in own}
        reading = Reading(premise, probabilities, _word_shares(case.claim, premise))
        labels = {key[:2]: reading.label for key, share in reading.shares.items() if share}
        evidence = cite(case, [reading], labels)
        verdict = Verdict(claim=case.claim, label=reading.label, probabilities=probabilities, evidence=evidence)
        return _Broad(verdict, contradicted=max(output.logits) == output.logits[1])


def _settles(broad: _Broad, case: Case) -> bool:
    """Whether it finds support, with no sign of a refutation and no other document that might disagree."""
    return broad.verdict.label == SUPPORTS and not broad.contradicted and len(documents_to_judge(case)) < 2


def _prevails(narrow: Verdict, broad: _Broad) -> bool:
    if narrow.conflict:
        return True
    if broad.verdict.label != SUPPORTS:
        return narrow.label != SUPPORTS
    return broad.contradicted and narrow.label == REFUTES and narrow.confidence > _SURE_REFUTATION


def _word_shares(claim: str, premise: Premise) -> dict[Key, float]:
    """Each sentence counts by the words of the claim that it is the first to hold."""
    missing, parts = set(terms(claim)), []
    for candidate in premise.sentences:
        parts.append(len(held := missing & held_terms(candidate)))
        missing -= held
    return with_context(premise, [max(1, parts[0]), *parts[1:]])
