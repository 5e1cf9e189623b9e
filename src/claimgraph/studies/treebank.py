"""Reads CoNLL-U and CoNLL-X. The `conllu` library is not used, as its errors name no line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.readers.single import open_single

_COLUMNS = 10
_NUMBER = re.compile(r"[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")


class Word(NamedTuple):
    """`head` counts from 1, and 0 is the root. `tags` are the coarse and the fine part of speech."""

    form: str
    tags: tuple[str, str]
    features: str
    head: int
    relation: str
    space_after: bool
    line: int


class EntityMark(NamedTuple):
    """The `Entity` field of the row that stands for `words[start:end]`, which for an empty node is no word."""

    value: str
    start: int
    end: int
    line: int


@dataclass
class Sentence:
    words: list[Word] = field(default_factory=list)
    marks: list[EntityMark] = field(default_factory=list)
    opens_document: bool = False


def read_treebank(path: Path) -> Iterator[Sentence]:
    """Lines for multiword tokens (3-4) and empty nodes (8.1) are not words."""
    with open_single(path) as file, file.open_text() as stream:
        reader, found = _Reader(file.source), False
        for number, line in enumerate(stream, 1):
            if line := line.lstrip("\ufeff").strip(" \t\r\n\0\x1a"):
                reader.add(line, number)
            elif reader.sentence.words:
                found = True
                yield reader.finish()
        if reader.sentence.words:
            yield reader.finish()
        elif not found:
            raise InputError(f"{file.source} has no sentences. Give a treebank in CoNLL-U or CoNLL-X.")


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self.sentence = Sentence()
        self._token = range(0)
        self._space_after_token = True

    def add(self, line: str, number: int) -> None:
        if line.startswith("#"):
            self.sentence.opens_document |= bool(_NEW_DOCUMENT.match(line))
            return
        columns = [column.strip(" ") for column in line.split("\t")] if "\t" in line else line.split()
        if len(columns) not in ((8, 9, _COLUMNS) if "\t" in line else (_COLUMNS,)):
            raise self._error(
                number, f"it has {len(columns)} columns, not 10. Give CoNLL-U or CoNLL-X, with tabs between columns."
            )
        misc = columns[9].split("|") if len(columns) == _COLUMNS else []
        start = len(self.sentence.words)
        if token := _RANGE.fullmatch(columns[0]):
            self._token, self._space_after_token = range(int(token[1]), int(token[2]) + 1), "SpaceAfter=No" not in misc
        elif not _EMPTY_NODE.fullmatch(columns[0]):
            self.sentence.words.append(self._word(columns, "SpaceAfter=No" not in misc, number))
        for entry in misc:
            if entry.startswith("Entity="):
                mark = EntityMark(entry.removeprefix("Entity="), start, len(self.sentence.words), number)
                self.sentence.marks.append(mark)

    def finish(self) -> Sentence:
        sentence, self.sentence, self._token = self.sentence, Sentence(), range(0)
        for place, word in enumerate(sentence.words, 1):
            if word.head > len(sentence.words) or word.head == place:
                raise self._error(
                    word.line,
                    f"the head of word {place} is {word.head}, and its sentence has {len(sentence.words)} words. "
                    "Give another word's id, or 0 for the root, and put no blank line inside a sentence.",
                )
        return sentence

    def _word(self, columns: list[str], space_after: bool, number: int) -> Word:
        place, form, _, coarse, fine, features, head, relation = columns[:8]
        expected = len(self.sentence.words) + 1
        if not _NUMBER.fullmatch(place) or int(place) != expected:
            raise self._error(
                number,
                f"the id is {place[:20]!r}, not {expected}. "
                "Number each sentence's words from 1, and put a blank line between sentences.",
            )
        if not _NUMBER.fullmatch(head):
            raise self._error(number, f"the head is {head[:20]!r}. Give its id in column 7, or 0 for the root.")
        if not form or not relation:
            raise self._error(number, "the word or its relation is empty. Fill in columns 2 and 8.")
        if expected in self._token:
            space_after = expected == self._token[-1] and self._space_after_token
        return Word(form, (coarse, fine), features, int(head), relation, space_after, number)

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._source}, line {line}: {problem}")
