"""Lays out a verdict's evidence graph in three columns: the claim, its sentences, and their documents."""

from collections.abc import Sequence
from typing import NamedTuple

from claimgraph.core.records import Evidence

_ROW_HEIGHT = 32
_LEAST_HEIGHT = 48
_LONGEST_NAME = 22


class Node(NamedTuple):
    """A sentence. `number` counts from 1 in the verdict's evidence, and `y` is the height of its centre."""

    number: int
    item: Evidence
    y: int


class Group(NamedTuple):
    """A document with its sentences."""

    name: str
    nodes: list[Node]
    y: int


class Graph(NamedTuple):
    height: int
    groups: list[Group]


def lay_out(evidence: Sequence[Evidence]) -> Graph:
    """A row for each sentence, with those of one document together, so that no edges cross."""
    documents: dict[tuple[str, str], list[tuple[int, Evidence]]] = {}
    for number, item in enumerate(evidence, start=1):
        documents.setdefault((item.source, item.document), []).append((number, item))
    height = max(_ROW_HEIGHT * len(evidence), _LEAST_HEIGHT)
    rows = iter(range((height - _ROW_HEIGHT * (len(evidence) - 1)) // 2, height, _ROW_HEIGHT))
    groups = []
    for members in documents.values():
        nodes = [Node(number, item, next(rows)) for number, item in members]
        groups.append(Group(_name(nodes[0].item), nodes, (nodes[0].y + nodes[-1].y) // 2))
    return Graph(height, groups)


def _name(item: Evidence) -> str:
    name = item.title or item.document
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
