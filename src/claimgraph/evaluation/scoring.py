"""Scores a file of predictions against a file of answers."""

from collections.abc import Iterable

from claimgraph.evaluation import fever, scifact
from claimgraph.evaluation.rows import Row, join, parsed


def score_rows(
    name: str,
    predictions: Iterable[Row],
    gold: Iterable[Row],
    *,
    by_position: bool = False,
    max_evidence: int | None = 5,
) -> dict[str, float]:
    pairs = join(predictions, gold, by_position=by_position)
    if name == "scifact":
        return scifact.score([(parsed(p, scifact.parse_prediction), parsed(g, scifact.parse_gold)) for p, g in pairs])
    return fever.score(
        [(parsed(p, fever.parse_prediction), parsed(g, fever.parse_gold)) for p, g in pairs], max_evidence
    )
