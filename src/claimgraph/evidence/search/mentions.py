"""The spans of a text that are titles of documents."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from claimgraph.index.stores.protocol import Store
from claimgraph.text.terms import STOP_WORDS, bare_title, title_key, title_stems

_WORD = re.compile(r"[^\W_]+(?:\.[^\W_]+)*")
_LONGEST_TITLE = 14


@dataclass(frozen=True)
class Mention:
    """`key` looks the title up; `nested` means inside a longer mention."""

    key: str
    text: str
    nested: bool

    @property
    def capitalised(self) -> bool:
        return self.text[0].isupper()


def find_mentions(text: str, stores: Sequence[Store]) -> list[Mention]:
    """Every span of words that is a title, in place of the noun phrases of Hanselowski et al. (2018)."""
    words = list(_WORD.finditer(text))
    stems = [_word_stems(word[0]) for word in words]
    spans: dict[tuple[int, int], str] = {}
    for start in range(len(words)):
        seen: list[str] = []
        telling = False
        for end in range(start + 1, min(start + _LONGEST_TITLE, len(words)) + 1):
            word = words[end - 1][0]
            seen += stems[end - 1]
            telling = telling or word.lower() not in STOP_WORDS or (word[0].isupper() and end > 1)
            if telling:
                spans[start, end] = title_key(seen)
    known = set().union(*(store.known_titles(set(spans.values())) for store in stores))
    found: dict[str, tuple[int, int]] = {}
    for span, key in sorted(spans.items(), key=lambda item: item[0][1] - item[0][0]):
        if key in known:
            found.setdefault(key, span)
    return [
        Mention(
            key,
            text[words[start].start() : words[end - 1].end()],
            nested=any(a <= start and end <= b and (a, b) != (start, end) for a, b in found.values()),
        )
        for key, (start, end) in found.items()
    ]


@lru_cache(maxsize=16_384)
def _word_stems(word: str) -> tuple[str, ...]:
    return tuple(title_stems(word))


def passes_title_filter(title: str, claim_stems: frozenset[str]) -> bool:
    """Whether the claim holds every stem of the title, brackets aside. An empty title names nothing."""
    stems = title_stems(bare_title(title))
    return bool(stems) and claim_stems.issuperset(stems)
