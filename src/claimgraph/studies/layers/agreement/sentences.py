"""Reads agreement sentences in the format of Gulordava et al. (2018): NAME.text, and beside it NAME.gold."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.readers.names import printable
from claimgraph.readers.single import open_single

_KINDS = (".text", ".gold")
_GOLD = re.compile(r"([0-9]{1,6})\s+(\S+)\s+(\S+)\s+([0-9]{1,6})")
_PAIRS = {("is", "are"), ("was", "were"), ("'s", "'re"), ("has", "have"), ("'s", "'ve"), ("does", "do")}


class Sentence(NamedTuple):
    """`words[verb]` is the right form, and `wrong` the one of the other number."""

    words: Sequence[str]
    verb: int
    wrong: str
    is_plural: bool
    attractors: int


def paired_files(path: Path) -> tuple[Path, Path]:
    """The text and the gold file, from either of them, their common name, or a folder with one such pair."""
    if path.is_dir():
        found = sorted(path.glob("*.gold*"))
        if len(found) != 1:
            raise InputError(f"{printable(path)} holds {len(found)} .gold files, not one. Name the file to read.")
        path = found[0]
    stem = re.sub(r"\.(text|gold)(\.\w+)?$", "", path.name)
    text, gold = (_stored(path.parent / f"{stem}{kind}") for kind in _KINDS)
    for file in (text, gold):
        if not file.exists():
            raise InputError(
                f"{printable(file)} does not exist. Give NAME.text, with a sentence on each line, and put beside it "
                "NAME.gold, with the verb's index, its right form, its wrong form and the number of attractors."
            )
    return text, gold


def read_sentences(path: Path) -> tuple[list[Sentence], int]:
    """Also how many were dropped because their two forms do not differ in number, as a few published ones do not."""
    text, gold = paired_files(path)
    lines, rows = _lines(text), _lines(gold)
    if len(lines) != len(rows):
        raise InputError(
            f"{printable(text)} has {len(lines):,} sentences, and {printable(gold)} has {len(rows):,} rows. "
            "Give one row for each sentence."
        )
    sentences, unclear = [], []
    for (_, line), (number, row) in zip(lines, rows, strict=True):
        place, words = f"{printable(gold)}, line {number}", line.removesuffix("<eos>").split()
        if not (match := _GOLD.fullmatch(row)):
            raise InputError(
                f"{place}: write the verb's index, its right form, its wrong form and the attractors' count."
            )
        verb, right, wrong = int(match[1]), match[2], match[3]
        if [word.lower() for word in words[verb : verb + 1]] != [right.lower()]:
            raise InputError(f"{place}: word {verb} of its sentence is not {right[:20]!r}. Count the words from 0.")
        if _is_singular(right, wrong) != _is_singular(wrong, right):
            sentences.append(Sentence(words, verb, wrong, _is_singular(wrong, right), int(match[4])))
        else:
            unclear.append(f"{place}: {right[:20]!r} and {wrong[:20]!r}")
    if len(unclear) > len(sentences):
        raise InputError(
            f"{unclear[0]} are not a singular and a plural. Give two forms of one English verb, such as has and have."
        )
    return sentences, len(unclear)


def _is_singular(form: str, other: str) -> bool:
    form, other = form.lower(), other.lower()
    return (form, other) in _PAIRS or (form.endswith("s") and len(form) > len(other))


def _stored(path: Path) -> Path:
    """The file itself, or else a compressed one."""
    names = (path.with_name(path.name + ending) for ending in ("", ".gz", ".bz2", ".xz", ".zip"))
    return next((name for name in names if name.exists()), path)


def _lines(path: Path) -> list[tuple[int, str]]:
    with open_single(path) as file, file.open_text() as stream:
        stripped = (line.lstrip("\ufeff").strip(" \t\r\n\0\x1a") for line in stream)
        return [(number, line) for number, line in enumerate(stripped, 1) if line]
