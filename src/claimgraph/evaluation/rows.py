"""What the scorers share: joining predictions to gold rows, and F1."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from claimgraph.core.errors import InputError

Row = tuple[str, Mapping[str, Any]]
"""A row's place, for messages, and its content."""

Line = tuple[str, int]
"""A document's id and a sentence's number."""

_Parsed = TypeVar("_Parsed")


def parsed(row: Row, parse: Callable[[Mapping[str, Any]], _Parsed]) -> _Parsed:
    """`parse` raises InputError without knowing the place."""
    try:
        return parse(row[1])
    except InputError as error:
        raise InputError(f"{row[0]}: {error}") from None


def join(predictions: Iterable[Row], gold: Iterable[Row], *, by_position: bool) -> list[tuple[Row, Row]]:
    """Each gold row's prediction. Every claim needs exactly one, since leaving claims out would raise some scores."""
    predictions, gold = list(predictions), list(gold)
    if not gold:
        raise InputError("There are no gold claims to score. Give the benchmark's claims file.")
    if by_position:
        if len(predictions) != len(gold):
            raise InputError(f"There are {len(predictions)} predictions for {len(gold)} gold rows. Give one for each.")
        return list(zip(predictions, gold, strict=True))
    cure = "Give each row an id of its own, or pair the rows in order with --by-position."
    answers, guesses = by_id(gold, cure), by_id(predictions, cure)
    if missing := [id for id in answers if id not in guesses]:
        others = f" (and {len(missing) - 1} more: {', '.join(missing[1:6])})" if len(missing) > 1 else ""
        raise InputError(
            f"{answers[missing[0]][0]}: the id {missing[0]} has no prediction{others}. Predict each claim."
        )
    if extra := [id for id in guesses if id not in answers]:
        raise InputError(
            f"{guesses[extra[0]][0]}: the id {extra[0]} is not in the gold file. Check that it is the right one."
        )
    return [(guesses[id], answers[id]) for id in answers]


def by_id(rows: Iterable[Row], cure: str) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for place, row in rows:
        if row.get("id") is None:
            raise InputError(f"{place}: the row has no id. {cure}")
        if (id := str(row["id"])) in found:
            raise InputError(f"{place}: the id {id} was already used at {found[id][0]}. {cure}")
        found[id] = place, row
    return found


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def f1(precision: float, recall: float) -> float:
    return ratio(2 * precision * recall, precision + recall)
