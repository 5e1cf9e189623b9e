"""The six ways to give each piece of a sentence a role."""

import random
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

UNKNOWN = 0

Roles = Sequence[Hashable]


def random_paths(count: int, draw: random.Random) -> list[str]:
    """The leaves of a random binary tree, from left to right."""
    paths = [""]
    while len(paths) < count:
        place = draw.randrange(len(paths))
        paths[place : place + 1] = [paths[place] + "L", paths[place] + "R"]
    return paths[:count]


SCHEMES: dict[str, Callable[[Sequence[str], random.Random], Roles]] = {
    "left_to_right": lambda paths, _: range(len(paths)),
    "right_to_left": lambda paths, _: range(len(paths))[::-1],
    "bag_of_words": lambda paths, _: [0] * len(paths),
    "bidirectional": lambda paths, _: list(enumerate(range(len(paths))[::-1])),
    "tree": lambda paths, _: paths,
    "random_tree": lambda paths, draw: [paths[0], *random_paths(len(paths) - 2, draw), paths[-1]],
}
"""Each takes the pieces' paths in the parse, with names of their own for [CLS] and [SEP]."""


def numbered(sentences: Sequence[Roles], is_training: Sequence[bool]) -> list[list[int]]:
    """A role that at most one training sentence has is UNKNOWN, so that unseen roles get a trained vector."""
    training = (roles for roles, own in zip(sentences, is_training, strict=True) if own)
    counts = Counter(role for roles in training for role in dict.fromkeys(roles))
    numbers = {role: number for number, role in enumerate((role for role in counts if counts[role] > 1), UNKNOWN + 1)}
    return [[numbers.get(role, UNKNOWN) for role in roles] for roles in sentences]
