"""Three ways to judge the same evidence with the same model."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case
from claimgraph.verdict.cascade import Script
from claimgraph.verdict.graph_head.verifier import GraphHeadVerifier
from claimgraph.verdict.loading import Verifier
from claimgraph.verdict.nli import NliVerifier
from claimgraph.verdict.papers.evidence import top_five
from claimgraph.verdict.premise import build_premise
from claimgraph.verdict.reading import calibrate, likeliest


class Answer(NamedTuple):
    label: str | None
    conflict: bool = False


def _as_it_is(verifier: Verifier, cases: Sequence[Case]) -> list[Answer]:
    return [Answer(verdict.label, verdict.conflict) for verdict in verifier.verify(cases)]


def _alone(verifier: Verifier, cases: Sequence[Case]) -> list[Answer]:
    """Each of the five best sentences is a case of its own, and those that take a side vote. A tie is a conflict."""
    split = [
        [replace(case, candidates=(replace(own, bridge=None),)) for own in top_five(case.candidates)] for case in cases
    ]
    verdicts, answers = iter(verifier.verify([one for ones in split for one in ones])), []
    for ones in split:
        votes = Counter(verdict.label for verdict in islice(verdicts, len(ones)))
        if votes[SUPPORTS] == votes[REFUTES]:
            answers.append(Answer(NOT_ENOUGH_INFO, votes[SUPPORTS] > 0))
        else:
            answers.append(Answer(max((SUPPORTS, REFUTES), key=votes.__getitem__)))
    return answers


def _jointly(verifier: Verifier, cases: Sequence[Case]) -> list[Answer]:
    """An NLI model reads the five best sentences as one text. GEAR and KGAT always read them as one graph."""
    if isinstance(verifier, GraphHeadVerifier | NliVerifier):
        return verifier.cascade.follow([(case.claim, _joined(case)) for case in cases])
    return [Answer(verdict.label) for verdict in verifier.verify(cases)]


def _joined(case: Case) -> Script[Answer]:
    if not case.candidates:
        return Answer(NOT_ENOUGH_INFO)
    (output,) = yield [build_premise(case.claim, top_five(case.candidates))]
    return Answer(likeliest(calibrate(output.logits, searched=case.searched, doubt=0.0, can_refute=True)))


JUDGES: dict[str, Callable[[Verifier, Sequence[Case]], list[Answer]]] = {
    "verifier": _as_it_is,
    "alone": _alone,
    "jointly": _jointly,
}
