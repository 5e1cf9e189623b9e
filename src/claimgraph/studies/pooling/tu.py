"""Reads a folder of graphs in the TU format (Morris et al. 2020), where nodes and graphs are numbered from 1."""

import re
from array import array
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from claimgraph.core.errors import InputError
from claimgraph.readers.names import printable
from claimgraph.readers.single import open_single
from claimgraph.studies.pooling.files import files_in
from claimgraph.studies.pooling.graphs import Graph

Integers = NDArray[np.int64]

_FILE = re.compile(r"(.+)_(A|graph_indicator|graph_labels|node_labels)(?:\.(?:txt|csv|tsv))?(?:\.gz|\.bz2)?", re.I)
_MARKS = str.maketrans(dict.fromkeys(',;"\ufeff\0\x1a', " "))
_MOST_FEATURES = 1000


class Collection(NamedTuple):
    """A node's feature is its label, or without `labelled` its degree. Labels are renumbered from 0."""

    name: str
    graphs: list[Graph]
    features: int
    labelled: bool


class _Rows(NamedTuple):
    """`values` are [rows, columns], and `lines` their line numbers."""

    source: str
    values: Integers
    lines: Integers

    def refuse(self, wrong: NDArray[np.bool_], problem: str) -> None:
        """`problem` is given the first wrong row's values to format."""
        if wrong.any():
            row = wrong.argmax()
            raise InputError(f"{self.source}, line {self.lines[row]}: {problem.format(*self.values[row])}")


def read_tu(folder: Path) -> Collection:
    """Edges lose their direction, and loops and repeated edges are dropped."""
    name, paths = _find(folder)
    labels = _read(paths["graph_labels"], 1, "a graph's class, as a whole number")
    owners = _owners(paths["graph_indicator"], labels)
    edges = _edges(paths["a"], owners)
    if labelled := "node_labels" in paths:
        codes = _node_labels(paths["node_labels"], len(owners))
    else:
        codes = np.bincount(edges.ravel(), minlength=len(owners)).clip(max=_MOST_FEATURES - 1)

    nodes, sizes = np.argsort(owners, kind="stable"), np.bincount(owners)
    places = np.empty(len(owners), np.int32)
    places[nodes] = np.arange(len(owners)) - (sizes.cumsum() - sizes).repeat(sizes)
    edges = edges[:, np.argsort(owners[edges[0]], kind="stable")]
    parts = zip(
        np.split(codes[nodes], sizes.cumsum()[:-1]),
        np.unique(labels.values[:, 0], return_inverse=True)[1].tolist(),
        np.split(places[edges], np.searchsorted(owners[edges[0]], np.arange(1, len(sizes))), axis=1),
        strict=True,
    )
    return Collection(name, [Graph(*part) for part in parts], int(codes.max()) + 1, labelled)


def _find(folder: Path) -> tuple[str, dict[str, Path]]:
    found = [(match, path) for path in files_in(folder) if (match := _FILE.fullmatch(path.name))]
    names = sorted({printable(match[1]) for match, _ in found})
    if len(names) > 1:
        raise InputError(
            f"{printable(folder)} holds both {names[0]} and {names[1]}. Give each set a folder of its own."
        )
    name, paths = names[0] if names else "NAME", {match[2].lower(): path for match, path in reversed(found)}
    for part in ("A", "graph_indicator", "graph_labels"):
        if part.lower() not in paths:
            raise InputError(
                f"{printable(folder)} has no {name}_{part}.txt. Give the folder that holds a set in the TU format: "
                f"{name}_A.txt, {name}_graph_indicator.txt and {name}_graph_labels.txt."
            )
    return name, paths


def _owners(path: Path, labels: _Rows) -> Integers:
    """Each node's graph, from 0."""
    rows, graphs = _read(path, 1, "the number of a node's graph"), len(labels.values)
    owners = rows.values[:, 0] - 1
    rows.refuse(
        (owners < 0) | (owners >= graphs),
        f"there is no graph {{}} among the {graphs:,} with a label. Number graphs from 1, and give each a label.",
    )
    labels.refuse(
        np.bincount(owners, minlength=graphs) == 0,
        "this label's graph has no node. Give one label for each graph in the graph_indicator file.",
    )
    return owners


def _edges(path: Path, owners: Integers) -> Integers:
    """[2, edges], with nodes from 0."""
    rows, nodes = _read(path, 2, 'an edge, as two node numbers such as "1, 2"'), len(owners)
    low, high = rows.values.min(1) - 1, rows.values.max(1) - 1
    rows.refuse(
        (low < 0) | (high >= nodes),
        f"the edge {{}}, {{}} is not among nodes 1 to {nodes}. Number nodes by their line in the graph_indicator file.",
    )
    rows.refuse(
        owners[low] != owners[high],
        "nodes {} and {} are in different graphs. Number nodes from 1 through all graphs, not within each.",
    )
    return np.array(np.divmod(np.unique((low * nodes + high)[low != high]), nodes))


def _node_labels(path: Path, nodes: int) -> Integers:
    rows = _read(path, 1, "a node's label, as one whole number")
    if len(rows.values) != nodes:
        raise InputError(
            f"{rows.source} has {len(rows.values):,} labels for {nodes:,} nodes. "
            "Give one for each line of the graph_indicator file."
        )
    kinds, codes = np.unique(rows.values[:, 0], return_inverse=True)
    if len(kinds) > _MOST_FEATURES:
        raise InputError(
            f"{rows.source} has {len(kinds):,} different labels, and at most {_MOST_FEATURES:,} are read. "
            "Merge some, or remove the file to have degrees used."
        )
    return codes


def _read(path: Path, columns: int, content: str) -> _Rows:
    values, lines = array("q"), array("q")
    with open_single(path) as file, file.open_text() as stream:
        for number, line in enumerate(stream, 1):
            if not (cells := line.translate(_MARKS).split()):
                continue
            try:
                values.extend(map(_whole, cells))
            except (ValueError, OverflowError):
                cells = []
            if len(cells) != columns:
                raise InputError(f"{file.source}, line {number}: it reads {line.strip()[:40]!r}. Give {content}.")
            lines.append(number)
    if not lines:
        raise InputError(f"{file.source} is empty. On each line, give {content}.")
    return _Rows(file.source, np.frombuffer(values, np.int64).reshape(-1, columns), np.frombuffer(lines, np.int64))


def _whole(cell: str) -> int:
    """NumPy and spreadsheets write 1 as 1.0 or 1e+00."""
    if not (number := float(cell)).is_integer():
        raise ValueError(cell)
    return int(number)
