"""Fetches the whole table that a row stands in."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count, pairwise

from claimgraph.core.limits import MAX_PART_SENTENCES
from claimgraph.core.records import Candidate, Passage
from claimgraph.evidence.working.tables import Table
from claimgraph.index.stores.protocol import Store

_PART = re.compile(r"(?<=[a-z])#\d+$", re.IGNORECASE)


def whole_table(passage: Passage, number: int, stores: Sequence[Store]) -> Table:
    """If no store has its document, the passage's own rows, which are not known to be all."""
    name = _PART.sub("", passage.document) if passage.sentences[0].location.startswith("row ") else passage.document
    for store in stores:
        if table := _stored(store, store.stamp(), passage.source, name).get(number):  # type: ignore[arg-type]
            return table
    return _tables([passage], is_whole=False)[number]


@lru_cache(maxsize=16)
def _stored(store: Store, stamp: str, source: str, name: str) -> dict[int, Table]:
    return _tables(_passages(store, source, name), is_whole=True)


def _passages(store: Store, source: str, name: str) -> Iterator[Passage]:
    """In order. A long CSV file is stored in parts: "towns.csv", "towns.csv#2" and so on."""
    for part in count(1):
        own = [one for one in store.document(name if part == 1 else f"{name}#{part}") if one.source == source]
        yield from sorted(own, key=lambda one: one.sentences[0].number)
        if sum(len(one.sentences) for one in own) < MAX_PART_SENTENCES:
            return


def _tables(passages: Iterable[Passage], *, is_whole: bool) -> dict[int, Table]:
    """Tables with the same headers and caption may be one, broken by a page, and so none of them is whole."""
    rows = defaultdict(list)
    for passage in passages:
        for position, sentence in enumerate(passage.sentences):
            if sentence.row:
                rows[sentence.row.table].append((Candidate(passage, position, -math.inf, 0.0), sentence.row))
    firsts = {number: own[0][1] for number, own in rows.items()}
    broken = set[int]()
    for (number, one), (following, two) in pairwise(firsts.items()):
        if one.headers == two.headers and (two.caption in ("", one.caption) or "continued" in two.caption.lower()):
            broken |= {number, following}
    return {number: Table(own, is_whole=is_whole and number not in broken) for number, own in rows.items()}
