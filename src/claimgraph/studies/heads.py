"""The names of heads. "8-11" is layer 8, head 11, both counted from 1: index [7, 10]."""

import re

from claimgraph.core.errors import InputError

Head = tuple[int, int]

PUBLISHED_ROLES = {
    "5-4": "coreference",
    "8-11": "determiner",
    "8-10": "direct object",
    "9-6": "object of preposition",
    "4-10": "passive auxiliary",
    "7-6": "possessive",
}


def head_name(layer: int, head: int) -> str:
    return f"{layer + 1}-{head + 1}"


def head_names(layers: int, heads: int) -> list[str]:
    """In the order of a flattened [layers, heads]."""
    return [head_name(layer, head) for layer in range(layers) for head in range(heads)]


def head_index(name: str, layers: int, heads: int) -> Head:
    match = re.fullmatch(r"(\d{1,4})-(\d{1,4})", str(name))
    if not (match and 1 <= int(match[1]) <= layers and 1 <= int(match[2]) <= heads):
        raise InputError(f"The model has no head {name!r}. Name one as LAYER-HEAD, from 1-1 to {layers}-{heads}.")
    return int(match[1]) - 1, int(match[2]) - 1
