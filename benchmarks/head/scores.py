"""How a head does on the claims that it is fitted among, when readers are asked as a checker asks them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from graphs import Claim
from rows import TRUE, Row

from claimgraph.core.records import SUPPORTS
from claimgraph.settings import Quality
from claimgraph.verdict.decision import ruling
from claimgraph.verdict.graph import is_in_doubt, weigh
from claimgraph.verdict.head import GraphHead

# Sets with all three labels are scored by accuracy, and the others by balanced accuracy at passing sound claims.
THREE_WAY = ("FEVER", "SciFact", "Written, short", "InfoTabS")
TWO_WAY = ("Written", "RAGTruth", "SummEdits", "FEVEROUS", "CG2C", "ExpertQA", "TabFact", "TAT-QA", "Written, tables")


class Outcome(NamedTuple):
    row: Row
    label: str
    conflict: bool
    probabilities: dict[str, float]
    passed_up: bool

    @property
    def passes(self) -> bool:
        return self.label == SUPPORTS and not self.conflict


def outcome(
    head: GraphHead, claim: Claim, quality: Quality, *, quotations: bool = True, conflicts: bool = True
) -> Outcome:
    case, both = claim.item.case, "+".join(quality.readers)
    findings = weigh(head, *claim.seen[quality.readers[0]])
    if passed_up := is_in_doubt(case, findings, quality):
        findings = weigh(head, *claim.seen[both]) if both in claim.seen else findings
    findings = findings if conflicts else findings._replace(documents={})
    label, probabilities, _ = ruling(case if quotations else replace(case, claim=""), findings)
    return Outcome(claim.item.row, label, len(findings.sides) > 1, probabilities, passed_up)


def table(runs: Iterable[tuple[str, Sequence[Outcome]]]) -> Iterator[str]:
    yield f"| | {' | '.join([*THREE_WAY, *TWO_WAY])} | Loss |\n{'|---' * (len(THREE_WAY + TWO_WAY) + 2)}|"
    for name, outcomes in runs:
        scores = [score([own for own in outcomes if own.row.source == source]) for source in THREE_WAY + TWO_WAY]
        chances = (sum(own.probabilities[label] for label in own.row.right) for own in outcomes)
        loss = fmean(-math.log(max(chance, 1e-3)) for chance in chances)
        yield f"| {name} | {' | '.join(f'{100 * own:.1f}' for own in scores)} | {loss:.3f} |"


def score(outcomes: Sequence[Outcome]) -> float:
    if outcomes[0].row.source in THREE_WAY:
        return fmean(own.label in own.row.right for own in outcomes)
    sound, others = ([own.passes for own in outcomes if (own.row.right == TRUE) is side] for side in (True, False))
    return (fmean(sound) + 1 - fmean(others)) / 2
