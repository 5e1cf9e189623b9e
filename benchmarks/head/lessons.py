"""What an adapter is taught: a premise, the labels that may be right for it, and which words matter."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gather import Item
from rows import FALSE, OPEN, TRUE, chance

from claimgraph.core.records import Candidate, Case, Key, distinct
from claimgraph.evidence.premises import Premise, build_premise, document_premises, joint_premise
from claimgraph.evidence.working.asking import asked
from claimgraph.text.quantities import figures_not_in

_STRANGERS_KEPT = 0.3
_WITHOUT_GOLD = 0.12


class Lesson(NamedTuple):
    """`needed` has the sentences that settle it, each with its words that contradict the claim. None is unknown."""

    source: str
    case: Case
    premise: Premise
    right: frozenset[str]
    faults: Sequence[tuple[int, int]] | None = None
    needed: dict[Key, str] | None = None


def lessons(item: Item) -> Iterator[Lesson]:
    row, case = item.row, item.case
    premises = document_premises(case)
    own = {text.id for text in row.texts} or {found.passage.document for group in item.gold for found, _ in group}
    ours = [premise for premise in premises if _document(premise) in own]
    for premise in premises:
        if row.stances is not None and _document(premise) in row.stances:
            yield _with_gold(item, premise, frozenset({row.stances[_document(premise)]}))
        elif premise not in ours and (premise is premises[0] or chance(premise.text) < _STRANGERS_KEPT):
            # A page of Wikipedia that nobody marked may still settle the claim.
            yield Lesson(row.source, case, premise, row.right | OPEN if row.among == "wiki" else OPEN)
    if ours and row.stances is None:
        joint = joint_premise(case, ours[0]) if len(own) > 1 and ours[0] is premises[0] else None
        if joint or len(own) == 1 or item.gold or row.source == "RAGTruth":
            lesson = _with_gold(item, joint or ours[0], row.right)
            right = within_reach(item, [lesson.premise], row.right)
            yield lesson if right == row.right else lesson._replace(right=right, faults=None)
        yield from _without_gold(item, ours[0])


def within_reach(item: Item, premises: Sequence[Premise], right: frozenset[str]) -> frozenset[str]:
    """A result that nothing worked out must not be guessed, whether it is right or wrong."""
    if item.row.source not in ("TAT-QA", "Written, tables") or right not in (TRUE, FALSE):
        return right
    question, text = asked(item.case.claim, item.case.context), " ".join(own.text for own in premises)
    if right == FALSE:
        return FALSE if not question.operations or any(own.facts for own in premises) else FALSE | OPEN
    figures = [own for own in question.figures if not own.spelled or own.kind]
    lacks_ratio = question.ratio and f"That is {question.ratio.words}" not in text
    is_lacking = figures_not_in(figures, text) and figures_not_in(figures, text.replace("-", ""))
    return OPEN if is_lacking else TRUE | OPEN if lacks_ratio else TRUE


def _with_gold(item: Item, premise: Premise, right: frozenset[str]) -> Lesson:
    """Gold sentences that the premise lacks take the place of its last ones."""
    row, case = item.row, item.case
    groups = [group for group in item.gold if group[0][0].document_key in premise.documents]
    if not groups:
        return Lesson(row.source, case, premise, right, row.faults if right == row.right else None)
    read = {found.key for found in premise.sentences}
    if not any(read.issuperset(found.key for found, _ in group) for group in groups):
        gold = distinct(found for found, _ in groups[0])
        premise = build_premise(case, distinct([*gold, *premise.sentences])[: max(len(gold), len(premise.sentences))])
    needed = {found.key: "" for group in groups for found, _ in group}
    needed |= {found.key: words for group in groups for found, words in group if words}
    return Lesson(row.source, case, premise, right, [] if right == TRUE else row.faults, needed)


def _without_gold(item: Item, premise: Premise) -> Iterator[Lesson]:
    """The rest of a written document is on the claim's topic, and settles nothing."""
    if item.row.source == "Written" and item.gold and item.row.right in (TRUE, FALSE):
        gold = {found.key for found, _ in item.gold[0]}
        rest: list[Candidate] = [found for found in premise.sentences if found.key not in gold]
        if rest and chance(item.row.claim, "without") < _WITHOUT_GOLD:
            yield Lesson(item.row.source, item.case, build_premise(item.case, rest), OPEN)


def _document(premise: Premise) -> str:
    return premise.sentences[0].passage.document
