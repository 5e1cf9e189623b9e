"""The claims that the default head is fitted on, both as a search finds their evidence and as a user hands it over."""

import random
from collections.abc import Sequence
from dataclasses import replace

from generated import generate

from claimgraph.core.records import NOT_ENOUGH_INFO, Candidate
from claimgraph.readers.claims import ClaimRow
from claimgraph.training.evidence import Example
from claimgraph.training.rows import Labelled

# People who hand over a passage mostly have the right one.
_WRONG_PASSAGE = 0.08
_UNSETTLED_KEPT = 0.4


def handed_over(searched: Sequence[Example]) -> list[Labelled]:
    """The claims with bare sentences for evidence: a gold group, or for not enough info the best that were found."""
    items = []
    for item, case, gold in searched:
        draw = random.Random(item.row.claim)
        documents = {sentence.document_key for sentence in gold}
        others = [found for found in case.candidates if found.document_key not in documents and not found.bridge]
        if gold and draw.random() >= _WRONG_PASSAGE:
            extra = draw.sample(others, min(len(others), draw.choice([0, 0, 0, 1])))
            group = draw.choice(item.groups)
            label = item.stances[group[0].passage.document] if item.stances else item.label
            items.append(_with_texts(item, [*group, *extra], label))
        elif gold and others[2:]:
            items.append(_with_texts(item, [draw.choice(others[2:])], NOT_ENOUGH_INFO))
        elif not gold and others and draw.random() < _UNSETTLED_KEPT:
            items.append(_with_texts(item, others[: draw.choice([1, 1, 2, 3])], NOT_ENOUGH_INFO))
    return items


def made_up(count: int) -> list[Labelled]:
    """A conflict is labelled as not enough info here, and told apart by its stances."""
    return [
        Labelled(
            ClaimRow(number, row.claim, None, None, f"generated claim {number}", None),
            row.label or NOT_ENOUGH_INFO,
            row.claim,
            tuple(row.evidence),
            stances={f"evidence-{n}": stance for n, stance in enumerate(row.stances, start=1)} or None,
        )
        for number, row in enumerate(generate(count))
    ]


def _with_texts(item: Labelled, sentences: Sequence[Candidate], label: str) -> Labelled:
    return replace(item, label=label, texts=tuple(found.sentence.text for found in sentences), groups=(), stances=None)
