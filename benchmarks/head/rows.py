"""A labelled claim of any set, in one shape."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from claimgraph.claims.claims import Claim
from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS
from claimgraph.text.spans import moved

TRUE, FALSE, OPEN = (frozenset({label}) for label in (SUPPORTS, REFUTES, NOT_ENOUGH_INFO))
UNSOUND = FALSE | OPEN


class Text(NamedTuple):
    """A document. It is read as Markdown if it `is_file`, and otherwise as evidence that is given directly."""

    text: str
    title: str = ""
    is_file: bool = False

    @property
    def id(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


class Place(NamedTuple):
    """A sentence of a document, by its number or by a character in it. `words` there contradict the claim."""

    document: str
    number: int | None = None
    character: int | None = None
    words: str = ""


@dataclass(frozen=True)
class Row:
    """
    Attributes:
        source: The set that it is from. The head never sees this.
        group: Rows of a group share evidence, and so stay on one side of every split.
        right: The labels that may be right. Many sets do not tell false from unknown.
        texts: Its own evidence.
        among: The name of the corpus that is searched too, if any.
        gold: Groups of sentences, any of which settles it. For a partly backed claim, those that back the rest.
        faults: The spans of the claim that are at fault; None if they are not known.
        stances: Each document's label, where documents have their own.
        answer: The longer text that it is a sentence of.
    """

    source: str
    group: str
    claim: str
    right: frozenset[str]
    texts: Sequence[Text] = ()
    among: str | None = None
    context: str = ""
    gold: Sequence[Sequence[Place]] = ()
    faults: Sequence[tuple[int, int]] | None = None
    stances: Mapping[str, str] | None = field(default=None, hash=False)
    answer: str = ""
    language: str = "en"


def chance(*keys: object) -> float:
    """From 0 to 1, and the same in every run."""
    return int.from_bytes(hashlib.sha256(repr(keys).encode()).digest()[:4]) / 2**32


def in_wording(claim: Claim, spans: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """Those of a text's spans that touch the claim, as spans of its wording."""
    own = [(a - claim.start, b - claim.start) for a, b in spans if a < claim.end and claim.start < b]
    return [span for a, b in own if (span := moved(a, b, claim.text, claim.wording))]
