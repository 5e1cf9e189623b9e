"""The mentions of entities in CoNLL-U's `Entity` field, as CorefUD and GUM write it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.studies.treebank import Sentence, Word

KINDS = ("pronoun", "proper", "nominal")

_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
_PART = re.compile(r"\[(\d+)/\d+\]$")
_AGREEING = ("Number", "Gender", "Person")


class Mention(NamedTuple):
    """Places count a document's words from 0. `head` is the word whose own syntactic head lies outside the span."""

    entity: str
    start: int
    end: int
    head: int
    text: str
    word: Word

    @property
    def kind(self) -> str:
        if {"PRON", "PRP", "PRP$"} & set(self.word.tags):
            return "pronoun"
        return "proper" if {"PROPN", "NNP", "NNPS"} & set(self.word.tags) else "nominal"

    def agrees_with(self, other: "Mention") -> bool:
        """In number, gender and person, as far as the head words of both tell."""
        own, others = _features(self.word), _features(other.word)
        return all(own[name] == others[name] for name in _AGREEING if name in own and name in others)


@dataclass
class Document:
    sentences: list[Sentence] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)


def read_documents(sentences: Iterable[Sentence], source: str) -> Iterator[Document]:
    """A `# newdoc` line starts a document, and entities do not reach beyond one."""
    gathered: list[Sentence] = []
    for sentence in sentences:
        if sentence.opens_document and gathered:
            yield _document(gathered, source)
            gathered = []
        gathered.append(sentence)
    yield _document(gathered, source)


def _document(sentences: list[Sentence], source: str) -> Document:
    words: list[Word] = []
    parents: list[int] = []
    for sentence in sentences:
        parents += [len(words) + word.head - 1 if word.head else -1 for word in sentence.words]
        words += sentence.words
    mentions = []
    for entity, start, end in _spans(sentences, source):
        part = _PART.search(entity)
        if start == end or (part and part[1] != "1"):  # A mention in several parts is known by its first.
            continue
        outward = [place for place in range(start, end) if not start <= parents[place] < end] or [start]
        head = min(outward, key=lambda place: words[place].relation == "punct")
        text = " ".join(word.form.lower() for word in words[start:end])
        mentions.append(Mention(_PART.sub("", entity), start, end, head, text, words[head]))
    return Document(sentences, sorted(mentions, key=lambda mention: (mention.head, mention.start)))


def _spans(sentences: Sequence[Sentence], source: str) -> Iterator[tuple[str, int, int]]:
    opened: dict[str, list[tuple[int, int]]] = {}
    offset = 0
    for sentence in sentences:
        for mark in sentence.marks:
            place = f"{source}, line {mark.line}"
            if not mark.value or _BRACKET.sub("", mark.value):
                raise InputError(f"{place}: Entity={mark.value[:40]} is malformed. Write (7 and 7) round a mention.")
            for opening, closes, closing in _BRACKET.findall(mark.value):
                if "-" in closing:  # Older GUM writes (person-7 and person-7), which would make all persons one entity.
                    raise InputError(
                        f"{place}: a mention ends with {closing[:40]}), which is more than its entity's id. "
                        "Put the id first, as in CorefUD: (7-person and 7)."
                    )
                entity = (opening or closing).partition("-")[0]
                if opening:
                    opened.setdefault(entity, []).append((offset + mark.start, mark.line))
                if closes or closing:
                    if not opened.get(entity):
                        raise InputError(f"{place}: a mention of entity {entity} ends, and none began. Add ({entity}.")
                    yield entity, opened[entity].pop()[0], offset + mark.end
        offset += len(sentence.words)
    for entity, starts in opened.items():
        if starts:
            raise InputError(f"{source}, line {starts[0][1]}: a mention of entity {entity} never ends. Add {entity}).")


def _features(word: Word) -> dict[str, str]:
    known = dict(feature.partition("=")[::2] for feature in word.features.split("|"))
    by_tag = {"Number": "Plur" if word.tags[1].endswith("S") else "Sing"} if word.tags[1].startswith("NN") else {}
    return {"Person": "3"} | by_tag | known
