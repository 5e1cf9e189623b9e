"""Sentences with binary parses: the premises of SNLI, or bracketed trees."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.readers.file import File
from claimgraph.readers.json_rows import scan_json
from claimgraph.readers.single import open_single
from claimgraph.studies.layers.trees import MAX_DEPTH, Tree, holds_trees, read_trees, unescaped

_FIELD = "sentence1_binary_parse"


class Parse(NamedTuple):
    """`paths` has the way from the root to each word, as "LRR"."""

    words: tuple[str, ...]
    paths: tuple[str, ...]


def read_parses(paths: Sequence[Path]) -> list[Parse]:
    """Each sentence once."""
    parses: dict[tuple[str, ...], Parse] = {}
    for path in paths:
        with open_single(path) as file:
            for tree in read_trees(file) if holds_trees(file) else _premises(file):
                parses.setdefault(
                    tuple(word.lower() for word in tree.words), Parse(tuple(tree.words), tuple(_paths(tree)))
                )
    return list(parses.values())


def _paths(tree: Tree) -> Iterator[str]:
    """A phrase of more than two parts branches to the right."""
    if not tree.children:
        yield ""
    for place, child in enumerate(tree.children):
        way = "R" * place + "L" * (place < len(tree.children) - 1)
        yield from (way + rest for rest in _paths(child))


def _premises(file: File) -> Iterator[Tree]:
    for line, value, error in scan_json(file):
        if error:
            raise InputError(f"{error} The file must hold SNLI's JSON Lines, or bracketed trees.")
        for row in value if isinstance(value, list) else [value]:
            place = f"{file.source}, line {line}"
            if not (isinstance(row, dict) and isinstance(row.get(_FIELD), str)):
                raise InputError(f"{place}: the row has no {_FIELD}. Give SNLI's JSON Lines, or bracketed trees.")
            yield _unlabelled(row[_FIELD], place)


def _unlabelled(text: str, place: str) -> Tree:
    stack: list[list[Tree]] = [[]]
    for token in text.split():
        if token == "(" and len(stack) <= MAX_DEPTH:
            stack.append([])
        elif token == ")" and len(stack) > 1 and stack[-1]:
            children = stack.pop()
            stack[-1].append(Tree("X", tuple(children)))
        elif token not in ("(", ")"):
            stack[-1].append(Tree("X", word=unescaped(token)))
        else:
            break
    else:
        if len(stack) == len(stack[0]) == 1:
            return stack[0][0]
    raise InputError(f"{place}: {_FIELD} is not one tree. Write it with spaces, as in ( ( The mill ) closed ).")
