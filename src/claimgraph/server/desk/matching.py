"""Tells which sentences of an edited text are which of the earlier one, so that they keep what was said of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import count, islice

from claimgraph.claims.claims import Claim, Split
from claimgraph.core.records import Span
from claimgraph.server.desk.records import Entry

_ALIKE = 0.5
_MOST_COMPARISONS = 10_000


def matched(earlier: Sequence[Entry], split: Split, *, is_from_file: bool = False, edited: int = 0) -> list[Entry]:
    """An entry for each of the split's spans, and those of the earlier ones that are gone but must be remembered.

    `edited` is the id of one that was given new words in place, and so stays however unlike they are.
    """
    skipped = [Claim(own.start, own.end, own.text, "", unless=own.reason) for own in split.skipped]
    claims = sorted([*split.claims, *split.screened, *skipped], key=lambda claim: claim.start)
    pairs, ids = _pairs(earlier, claims), count(max((own.id for own in earlier), default=0) + 1)
    for old, own in enumerate(earlier):
        if own.id == edited and old not in pairs.values():
            new = (n for n, claim in enumerate(claims) if claim.end > own.claim.start)
            pairs = dict.fromkeys(islice(new, 1), old) | pairs
    entries, are_skipped = [], set(skipped)
    for place, claim in enumerate(claims):
        entry = earlier[pairs[place]].moved(claim) if place in pairs else Entry(id=next(ids), claim=claim)
        written = Span(claim.text, claim.start, claim.end) if is_from_file else entry.written
        entry = replace(entry, is_skipped=claim in are_skipped, is_removed=False, written=written)
        entries.append(replace(entry, verdict=None, checked_as="") if entry.is_skipped else entry)
    for place in sorted(set(range(len(earlier))).difference(pairs.values())):
        gone = earlier[place]
        gone = replace(
            gone, is_removed=True, verdict=None, checked_as="", written=None if is_from_file else gone.written
        )
        if gone.written or gone.decision or gone.note or gone.attached:
            entries.append(gone)
    return entries


def _pairs(earlier: Sequence[Entry], claims: Sequence[Claim]) -> dict[int, int]:
    """From a claim's place to an entry's: those that stayed, then those that moved or came back, then the edited."""
    old, new = [tuple(own.claim.text.split()) for own in earlier], [tuple(own.text.split()) for own in claims]
    changes = SequenceMatcher(None, old[: sum(not own.is_removed for own in earlier)], new, False).get_opcodes()
    pairs = {j + n: i + n for change, i, end, j, _ in changes if change == "equal" for n in range(end - i)}
    taken = set(pairs.values())
    left = {old[i]: i for i in reversed(range(len(old))) if i not in taken}
    pairs |= {j: left.pop(words) for j, words in enumerate(new) if j not in pairs and words in left}
    taken = set(pairs.values())
    for _, first, last, start, stop in changes:
        ours, theirs = (
            [i for i in range(first, last) if i not in taken],
            [j for j in range(start, stop) if j not in pairs],
        )
        pairs |= _edited({i: old[i] for i in ours}, {j: new[j] for j in theirs})
    return pairs


def _edited(old: dict[int, tuple[str, ...]], new: dict[int, tuple[str, ...]]) -> Iterator[tuple[int, int]]:
    """The most alike go together."""
    if len(old) * len(new) > _MOST_COMPARISONS:
        return
    likenesses = [(SequenceMatcher(None, old[i], new[j], False).ratio(), i, j) for i in old for j in new]
    for likeness, i, j in sorted(likenesses, key=lambda own: -own[0]):
        if likeness >= _ALIKE and i in old and j in new:
            del old[i], new[j]
            yield j, i
