"""Single heads, and fixed offsets, as predictors of each word's syntactic head (Clark et al. 2019, section 4.2)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimgraph.studies.heads import head_name
from claimgraph.studies.inputs import Maps
from claimgraph.studies.treebank import Word

ALL = "all"
DIRECTIONS = ("dependent to head", "head to dependent")
OFFSETS = (-3, -2, -1, 1, 2, 3)
POSSESSIVES = ("poss", "nmod:poss")
PUNCTUATION = ("punct", "p")

_CLITICS = ("'s", "s'", "’s", "s’")


def predicted_heads(maps: Maps) -> NDArray[np.intp]:
    """[directions, layers, heads, n] from word maps with [CLS] and [SEP]. From 1, so the root is never predicted."""
    words = maps[..., 1:-1, 1:-1] * (1 - np.eye(maps.shape[-1] - 2, dtype=np.float32))
    return np.stack([words.argmax(-1) + 1, words.argmax(-2) + 1])


def offset_heads(length: int) -> NDArray[np.intp]:
    """[offsets, n]"""
    return np.stack([np.arange(1 + offset, length + 1 + offset).clip(0, length) for offset in OFFSETS])


def speakers(words: Sequence[Word]) -> list[int]:
    """Whose prediction is scored for each word: its own, or for a possessor that of the 's after it."""
    following = [*(word.form.lower() for word in words[1:]), ""]
    return [place + (word.relation in POSSESSIVES and following[place] in _CLITICS) for place, word in enumerate(words)]


class Scores:
    """By relation: how many words there are, and how many of them each head and each offset gets right."""

    def __init__(self) -> None:
        self.words: dict[str, int] = {}
        self.by_head: dict[str, NDArray[np.int64]] = {}
        self.by_offset: dict[str, NDArray[np.int64]] = {}

    def add(self, words: Sequence[Word], predicted: NDArray[np.intp]) -> None:
        gold, asked = np.array([word.head for word in words]), speakers(words)
        by_head, by_offset = predicted[..., asked] == gold, offset_heads(len(words))[:, asked] == gold
        relations = np.array([word.relation for word in words])
        for relation in {ALL, *relations.tolist()}:
            own = (relations == relation) | (relation == ALL)
            self.words[relation] = self.words.get(relation, 0) + int(own.sum())
            self.by_head[relation] = self.by_head.get(relation, 0) + by_head[..., own].sum(-1)
            self.by_offset[relation] = self.by_offset.get(relation, 0) + by_offset[:, own].sum(-1)

    def relations(self, min_count: int) -> list[str]:
        """Those worth reporting, the commonest first."""
        common = [name for name, count in self.words.items() if count >= min_count or name == ALL]
        named = [name for name in common if name.lower() not in ("root", "_", *PUNCTUATION)]
        return sorted(named, key=lambda name: (name != ALL, -self.words[name], name))

    def accuracy(self, relation: str) -> NDArray[np.float64]:
        """[directions, layers, heads]"""
        return self.by_head[relation] / self.words[relation]

    def best(self, relation: str, chosen_on: "Scores") -> dict[str, Any] | None:
        """How the head and the offset that are best on `chosen_on` do here. None if either lacks the relation."""
        if relation not in self.words or relation not in chosen_on.words:
            return None
        right = chosen_on.by_head[relation]
        direction, layer, head = map(int, np.unravel_index(right.argmax(), right.shape))
        offset = int(chosen_on.by_offset[relation].argmax())
        return {
            "count": self.words[relation],
            "head": head_name(layer, head),
            "direction": DIRECTIONS[direction],
            "accuracy": float(self.accuracy(relation)[direction, layer, head]),
            "baseline": float(self.by_offset[relation][offset] / self.words[relation]),
            "offset": OFFSETS[offset],
        }
