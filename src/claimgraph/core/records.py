"""The values that pass between the stages."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

SUPPORTS = "SUPPORTS"
REFUTES = "REFUTES"
NOT_ENOUGH_INFO = "NOT ENOUGH INFO"
LABELS = (SUPPORTS, REFUTES, NOT_ENOUGH_INFO)
LABEL_OUTCOMES = {SUPPORTS: "supported", REFUTES: "refuted", NOT_ENOUGH_INFO: "unsettled"}
MAX_EVIDENCE = 5
MAX_OPERANDS = 8
# The least risk of an address, a number or a name in code that no source has, and of a citation that fails.
FINDING_RISK = 0.5

_SHEET_ROW = re.compile(r'(Sheet ".*", )[A-Z]+(\d+):[A-Z]+\d+')

Key = tuple[str, str, int]
"""A sentence's source, document and number."""


class Box(NamedTuple):
    """A rectangle on a page as it is shown, in thousandths of its width and height from the top left."""

    page: int
    left: int
    top: int
    right: int
    bottom: int


class Row(NamedTuple):
    """A table's row: its filled cells, each with its header and its column, from 0.

    `table` numbers the tables of a document. `section` is the name that stands across the rows above it, and `unit`
    the words that scale its figures, such as "in thousands".
    """

    table: int
    caption: str
    section: str
    unit: str
    headers: tuple[str, ...]
    cells: tuple[str, ...]
    columns: tuple[int, ...]

    @property
    def text(self) -> str:
        """As it is cited: "Population. Town: Venn; 2022: 410; 2023: 520"."""
        caption = self.caption.rstrip(".:")
        caption = caption if self.unit in caption else f"{caption} ({self.unit})".lstrip()
        fields = (
            f"{header}: {cell}" if header else cell for header, cell in zip(self.headers, self.cells, strict=True)
        )
        return ". ".join(filter(None, (caption, self.section, "; ".join(fields))))


class Sentence(NamedTuple):
    """The unit of citation. A tuple, because indexing makes and stores millions of them.

    `text` is the document's text from `start` to `end`, except that a table row or a JSON value also carries its
    headers or keys. `heading` is the section it stands in, and `location` is what a reader is told: a page, a heading
    or a row. `page` is the page or slide where it starts, `speaker` who said or sent it, and `boxes` has its lines.
    """

    number: int
    text: str
    start: int
    end: int
    heading: str = ""
    location: str = ""
    page: int | None = None
    speaker: str = ""
    boxes: tuple[Box, ...] = ()
    row: Row | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """What a reader yields. `source` is the file that it came from."""

    id: str
    title: str
    source: str
    sentences: tuple[Sentence, ...]


class Given(NamedTuple):
    """Evidence that is handed over with a claim or a text. Its `url` is shown, and never opened."""

    text: str
    id: str = ""
    title: str = ""
    url: str = ""


class Marker(NamedTuple):
    """A writer's citation, as it stands in the text.

    `label` is its number or id, and `work` the words that name what it cites, such as its entry in the list of
    references. It has one or both. Where a sentence has citations in several places, `part` is the words before it.
    It `is_unlisted` if the text has a numbered list, or notes, and its label is not among them.
    """

    text: str
    start: int
    end: int
    label: str = ""
    work: str = ""
    part: str = ""
    is_unlisted: bool = False


@dataclass(frozen=True, slots=True)
class Passage:
    """The part of a document that is searched as one. `before` holds earlier sentences that it may lean on.

    For the multilingual models it has its `language`, its figures in English notation, and itself as it was `written`.
    """

    document: str
    title: str
    source: str
    sentences: tuple[Sentence, ...]
    before: tuple[Sentence, ...] = ()
    language: str = field(default="", repr=False)
    written: "Passage | None" = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A sentence that may bear on a claim.

    Attributes:
        position: Its place among the passage's sentences.
        score: What candidates are sorted by. Each stage replaces it.
        relevance: How well it matches the claim, from 0 to 1.
        bridge: The sentence that names its document, if a second hop found it.
    """

    passage: Passage
    position: int
    score: float
    relevance: float
    bridge: "Candidate | None" = None

    @property
    def sentence(self) -> Sentence:
        return self.passage.sentences[self.position]

    @property
    def earlier(self) -> tuple[Sentence, ...]:
        return self.passage.before + self.passage.sentences[: self.position]

    @property
    def document_key(self) -> tuple[str, str]:
        """Tells documents apart even when two folders give them the same id."""
        return self.passage.source, self.passage.document

    @property
    def key(self) -> Key:
        return self.passage.source, self.passage.document, self.sentence.number

    def cite(self, *, weight: float = 0.0, label: str | None = None, operands: Collection[int] = ()) -> "Evidence":
        """`operands` are the columns of its cells that were worked with. In a sheet, they are its location."""
        passage, sentence, row = self.passage, self.sentence, self.sentence.row
        location, in_sheet = sentence.location, _SHEET_ROW.fullmatch(sentence.location)
        if in_sheet and operands:
            location = in_sheet[1] + ", ".join(f"{_letters(column)}{in_sheet[2]}" for column in sorted(operands))
        cells = zip(row.headers, row.cells, row.columns, strict=True) if row else ()
        return Evidence(
            document=passage.document,
            title=passage.title,
            source=passage.source,
            location=location,
            page=sentence.page,
            sentence=sentence.number,
            text=sentence.text,
            start=sentence.start,
            end=sentence.end,
            relevance=self.relevance,
            weight=weight,
            label=label,
            cells=tuple(Cell(header, text, column in operands) for header, text, column in cells),
        )


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def distinct(candidates: Iterable[Candidate]) -> list[Candidate]:
    """The first of each sentence."""
    first: dict[Key, Candidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.key, candidate)
    return list(first.values())


class Fact(NamedTuple):
    """What follows from figures in the `operands`: in words for a model, and as a calculation for people.

    `columns` has the column of each operand that is a cell.
    """

    text: str
    working: str
    operands: tuple[Candidate, ...]
    columns: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Case:
    """What a verifier is given.

    Attributes:
        candidates: Best first, and then those of the second hop.
        context: What the writer said before. It tells what the claim's words refer to, and is never evidence.
        widens: Whether the sentences around the candidates may be read too.
        code: Its words that the writer set as code.
        denied: Whether the writer says that the sources do not have this.
        rows: The rows of a table that its words name.
        facts: What was worked out for it.
    """

    claim: str
    candidates: tuple[Candidate, ...]
    context: str = ""
    widens: bool = True
    code: tuple[str, ...] = ()
    denied: bool = False
    rows: tuple[Candidate, ...] = ()
    facts: tuple[Fact, ...] = ()


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell of a cited row. It `is_operand` if the verdict's `working` has its figure."""

    header: str
    text: str
    is_operand: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """A cited sentence and the way back to it.

    Attributes:
        document: The document's id.
        title: The document's title; may be empty.
        source: The file that holds the document. For text given directly, its `url`, or else empty.
        location: The page, heading or row; empty if the document has none.
        page: A PDF's page or a deck's slide, from 1; otherwise None.
        sentence: The sentence's number in its document, from 0.
        text: The source's own words.
        start: Where the sentence starts in the document's text, in characters.
        end: Where it ends.
        relevance: How well it matches the claim, from 0 to 1.
        weight: Its share in the verdict; 0 if the verifier did not rest on it.
        label: Its document's stance on the claim; None if that was not judged.
        cells: Its filled cells, if it is a table's row.
    """

    document: str
    title: str
    source: str
    location: str
    page: int | None = None
    sentence: int
    text: str
    start: int
    end: int
    relevance: float
    weight: float = 0.0
    label: str | None = None
    cells: tuple[Cell, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"cells": [asdict(cell) for cell in self.cells]}


@dataclass(frozen=True, slots=True)
class Span:
    """Some words, and where they start and end."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Difference:
    """Words of a claim, and what a source has in their place.

    Attributes:
        text: The claim's words.
        start: Where they start in the verdict's `claim`.
        end: Where they end.
        evidence: The place, from 0, of the sentence in the verdict's evidence.
        evidence_text: The source's words.
        evidence_start: Where they start in that sentence's `text`.
        evidence_end: Where they end.
    """

    text: str
    start: int
    end: int
    evidence: int
    evidence_text: str
    evidence_start: int
    evidence_end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict:
    """What the evidence says about one claim.

    Attributes:
        claim: The claim as given.
        label: "SUPPORTS", "REFUTES" or "NOT ENOUGH INFO"; None if the claim could not be checked.
        probabilities: The probability of each label; empty if the claim could not be checked.
        conflict: Whether one document supports the claim and another refutes it. `label` is the stronger side.
        evidence: The cited sentences, most decisive first.
        differences: The words that the evidence contradicts.
        unbacked: The words that the evidence does not mention, where it bears on the others. Not enough info with
            none of these means that nothing on the claim was found.
        working: The calculation that it rests on, whose operands are in `evidence`; None if there is none.
        risk: From 0 to 1, the chance that a person would mark it as a fault; None if it could not be checked.
        error: Why the claim could not be checked.
    """

    claim: str
    label: str | None
    probabilities: Mapping[str, float]
    conflict: bool = False
    evidence: tuple[Evidence, ...] = ()
    differences: tuple[Difference, ...] = ()
    unbacked: tuple[Span, ...] = ()
    working: str | None = None
    risk: float | None = None
    error: str | None = None

    @property
    def confidence(self) -> float:
        """The probability of `label`; 0 if the claim could not be checked."""
        return self.probabilities[self.label] if self.label else 0.0

    @property
    def outcome(self) -> str:
        """The headline: "supported", "refuted", "unsettled", "unchecked", or whatever the label, "conflict"."""
        if self.label is None:
            return "unchecked"
        return "conflict" if self.conflict else LABEL_OUTCOMES[self.label]

    def to_dict(self) -> dict[str, Any]:
        """The verdict as plain JSON values, as `claimgraph verify --json` prints it."""
        row = {
            "claim": self.claim,
            "outcome": self.outcome,
            "label": self.label,
            "probabilities": dict(self.probabilities),
            "conflict": self.conflict,
            "evidence": [item.to_dict() for item in self.evidence],
            "differences": [asdict(words) for words in self.differences],
            "unbacked": [asdict(words) for words in self.unbacked],
            "working": self.working,
            "risk": self.risk,
        }
        return row if self.error is None else {**row, "error": self.error}


def certain(claim: str, label: str, unbacked: tuple[Span, ...] = ()) -> Verdict:
    """A verdict that took no model."""
    probabilities = {own: float(own == label) for own in LABELS}
    return Verdict(
        claim=claim, label=label, probabilities=probabilities, unbacked=unbacked, risk=float(label != SUPPORTS)
    )


def unchecked(claim: str, problem: str) -> Verdict:
    return Verdict(claim=claim, label=None, probabilities={}, error=problem)
