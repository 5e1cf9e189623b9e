"""Finds the evidence of training claims, by the same stages that a checker runs."""

from collections.abc import Sequence
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.records import Candidate, Case, distinct
from claimgraph.evidence.cases import NOTHING_CHOSEN, Chosen, Job, Ranker, find_cases
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.sources import text_store
from claimgraph.index.stores.protocol import Store
from claimgraph.settings import Settings
from claimgraph.text.normalise import plain
from claimgraph.training.rows import Labelled


class Example(NamedTuple):
    """`case` is found without the answer. `gold` is the sentences that settle it, with one whole group first."""

    item: Labelled
    case: Case
    gold: list[Candidate]


def find_examples(
    items: Sequence[Labelled], stores: Sequence[Store], ranker: Ranker, settings: Settings
) -> list[Example]:
    """A row's own evidence stands in for a search, as it does in `verify`."""
    for item in items:
        if not ranker.fits(plain(item.row.claim)):
            raise InputError(f"{item.row.place}: the claim is past the ranker's limit of tokens. Split or remove it.")
    jobs = [
        Job(
            item.row.claim,
            Retriever([text_store(item.texts)] if item.texts else stores),
            NOTHING_CHOSEN if item.texts or item.retrieved is None else Chosen(item.retrieved, search=False),
        )
        for item in items
    ]
    return [
        Example(item, case, distinct(sentence for group in item.groups for sentence in group))
        for item, case in zip(items, find_cases(jobs, ranker, settings), strict=True)
    ]
