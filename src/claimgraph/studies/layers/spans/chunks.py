"""Sentences cut into chunks: read in the format of CoNLL-2000, or derived from bracketed trees."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.readers.file import File
from claimgraph.readers.single import open_single
from claimgraph.studies.layers.trees import Tree, holds_trees, read_trees, unescaped

OUTSIDE = "O"
_PHRASES = ("NP", "VP", "PP", "ADVP", "ADJP", "SBAR", "PRT", "CONJP", "INTJ", "LST")
_PARTS = ("NML", "NX", "NAC", "QP")
_TAG = re.compile(r"O|([BI])-(\S+)")


class Span(NamedTuple):
    """`words[start:end]` of a sentence."""

    words: Sequence[str]
    start: int
    end: int
    label: str


class _Chunk(NamedTuple):
    """`number` tells neighbouring chunks of one label apart."""

    label: str
    number: int = 0


def read_spans(path: Path) -> Iterator[Span]:
    """Each chunk, and each run of words that are in none."""
    with open_single(path) as file:
        for words, chunks in map(_from_tree, read_trees(file)) if holds_trees(file) else _from_columns(file):
            start = 0
            for chunk, run in groupby(chunks):
                end = start + len(list(run))
                yield Span(words, start, end, chunk.label)
                start = end


def _from_tree(tree: Tree) -> tuple[list[str], list[_Chunk]]:
    return tree.words, list(_chunks(tree, _Chunk(OUTSIDE)))


def _chunks(tree: Tree, above: _Chunk) -> Iterator[_Chunk]:
    """A word is in the lowest phrase above it. As in CoNLL-2000, "has been sold" and "a very old mill" are one each."""
    if not tree.children:
        yield above
        return
    label = tree.label.removeprefix("WH")
    goes_on = label in _PARTS or (above.label, label) == ("VP", "VP")
    own = above if goes_on else _Chunk(label, id(tree)) if label in _PHRASES else _Chunk(OUTSIDE)
    for place, child in enumerate(tree.children):
        rest = tree.children[place + 1 :]
        is_in_noun_chunk = own.label == "NP" and any(later.label.startswith("NN") for later in rest)
        if is_in_noun_chunk and child.label in ("ADJP", "HYPH", "CC", ","):
            yield from [own] * len(child.leaves)
        elif child.label == "CC" or (child.is_punctuation and child.label not in ("HYPH", "$", "#")):
            yield _Chunk(OUTSIDE)
        else:
            yield from _chunks(child, own)


def _from_columns(file: File) -> Iterator[tuple[list[str], list[_Chunk]]]:
    words: list[str] = []
    chunks: list[_Chunk] = []
    with file.open_text() as stream:
        for number, line in enumerate(stream, 1):
            columns = line.lstrip("\ufeff").strip("\0\x1a").split()
            if not columns:
                yield words, chunks
                words, chunks = [], []
                continue
            if not (tag := len(columns) > 1 and _TAG.fullmatch(columns[-1])):
                raise InputError(
                    f"{file.source}, line {number}: this is neither a bracketed tree nor a row of chunks. "
                    "Write a word on each line, with a tag such as B-NP, I-NP or O in the last column."
                )
            goes_on = tag[1] == "I" and chunks and chunks[-1].label == tag[2]
            chunks.append(chunks[-1] if goes_on else _Chunk(tag[2], number) if tag[2] else _Chunk(OUTSIDE))
            words.append(unescaped(columns[0]))
    yield words, chunks
