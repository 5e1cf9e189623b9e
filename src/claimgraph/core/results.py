"""The values that checking a whole text gives."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from claimgraph.core.records import LABELS, Verdict

REPORT_FORMAT = 1


class Context(NamedTuple):
    """The source's words on either side of a cited sentence."""

    before: str = ""
    after: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Citation:
    """One of the writer's citations, and whether it holds.

    Attributes:
        text: As it was written.
        start: Where it starts in the report's text.
        end: Where it ends.
        reference: The words that name the work, such as its entry in the list of references; empty for a bare number.
        document: The id of the source that it names; None if there is none.
        source: That source's file or address.
        label: That source's label for the claim.
        outcome: "backs", "backs part", "elsewhere" (only another source backs it), "does not back", "contradicts",
            "no reference", "not a source" or "unchecked".
        fails: Whether it flags the report.
        backed_by: For "elsewhere", the id of the other source.
    """

    text: str
    start: int
    end: int
    reference: str = ""
    document: str | None = None
    source: str = ""
    label: str | None = None
    outcome: str
    fails: bool
    backed_by: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckedClaim(Verdict):
    """The verdict on one sentence of a text. `claim` is the wording that was checked.

    Attributes:
        start: Where the sentence starts in the report's text, in characters.
        end: Where it ends.
        text: The sentence as it was written.
        unbacked: As a verdict's, but the spans are in the report's text.
        implied: Unbacked words that the sentence takes from the question or from earlier text, and so have no span.
        missing: For not enough info, its figures that the passages found do not have.
        contexts: One for each item of the evidence.
        citations: The writer's own.
        language: The ISO 639-1 code of the language that it was read in.
    """

    start: int
    end: int
    text: str
    implied: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    contexts: tuple[Context, ...] = ()
    citations: tuple[Citation, ...] = ()
    language: str = "en"

    @property
    def outcome(self) -> str:
        """As a verdict's, but "miscited" for a supported claim with a citation that fails."""
        outcome = super(CheckedClaim, self).outcome  # With slots, a bare `super()` finds another class.
        return "miscited" if outcome == "supported" and any(own.fails for own in self.citations) else outcome

    @property
    def unsupported(self) -> bool:
        """Whether it is refuted, lacks evidence, is in conflict or is miscited. An unchecked one is none of these."""
        return self.outcome not in ("supported", "unchecked")

    def to_dict(self) -> dict[str, Any]:
        row = Verdict.to_dict(self)
        for item, context in zip(row["evidence"], self.contexts, strict=False):
            item.update(context._asdict())
        span = {"start": self.start, "end": self.end, "text": self.text, "language": self.language}
        row["citations"] = [asdict(own) for own in self.citations]
        return {**row, **span, "implied": list(self.implied), "missing": list(self.missing)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Skipped:
    """A span that makes no claim.

    Attributes:
        reason: "question", "heading", "code", "reasoning", "reference", "refusal", "opinion" or "no statement".
    """

    start: int
    end: int
    text: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """What the evidence says about a whole text.

    Attributes:
        source: The file that held the text; empty for text given directly.
        text: What the spans point into.
        claims: In the text's order.
        skipped: Likewise.
        unread: A message for each source, or page of one, that could not be read.
        warnings: What else a reader should know, such as that a source is nearly a copy of the text.
        made_with: The `version`, `models` and `settings`.
        question: What the text answers, or the turns of the chat that lead to it.
        id: Among many texts, the row's id, or else its number, from 1.
        error: Why a row could not be checked. It then has no claims.
    """

    source: str
    text: str
    claims: tuple[CheckedClaim, ...]
    skipped: tuple[Skipped, ...] = ()
    unread: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    made_with: Mapping[str, Any] = field(default_factory=dict)
    question: str | None = None
    id: int | str | None = None
    error: str | None = None

    @property
    def counts(self) -> dict[str, int]:
        """The number of claims with each label."""
        return {label: sum(claim.label == label for claim in self.claims) for label in LABELS}

    @property
    def outcomes(self) -> dict[str, int]:
        """The number of claims with each outcome that any has. A conflict counts only as that."""
        return dict(Counter(claim.outcome for claim in self.claims))

    @property
    def supported(self) -> float | None:
        """The share of the claims whose outcome is "supported"; None if there is no claim."""
        sound = sum(claim.outcome == "supported" for claim in self.claims)
        return sound / len(self.claims) if self.claims else None

    @property
    def risk(self) -> float | None:
        """That of its riskiest claim, so sound sentences neither add to it nor water it down.

        It is 0 if the text makes no claim, and None if nothing could be checked.
        """
        risks = (claim.risk for claim in self.claims if claim.risk is not None)
        return max(risks, default=None if self.claims or self.error else 0.0)

    @property
    def max_risk(self) -> float | None:
        """The setting of that name."""
        value: float | None = self.made_with.get("settings", {}).get("max_risk")
        return value

    @property
    def faults(self) -> tuple[CheckedClaim, ...]:
        """The claims that flag it: those past `max_risk` if that is set, and otherwise the unsupported ones."""
        cut = self.max_risk
        return tuple(own for own in self.claims if (own.unsupported if cut is None else (own.risk or 0) > cut))

    @property
    def flagged(self) -> bool | None:
        """Whether it has faults; None if that rests on something that could not be checked."""
        if self.faults:
            return True
        return None if self.error or any(claim.label is None for claim in self.claims) else False

    @property
    def sources_to_add(self) -> list[str]:
        """Each cited work that is not among the sources, once."""
        lacking = (own for claim in self.claims for own in claim.citations if own.outcome == "not a source")
        return list(dict.fromkeys(own.reference or own.text for own in lacking if not own.fails))

    def to_dict(self) -> dict[str, Any]:
        """The report as plain JSON values, as `claimgraph check --json` prints it."""
        return {
            **({} if self.id is None else {"id": self.id}),
            "source": self.source,
            "counts": self.counts,
            "outcomes": self.outcomes,
            "supported": self.supported,
            "flagged": self.flagged,
            "risk": self.risk,
            "claims": [claim.to_dict() for claim in self.claims],
            "skipped": [asdict(span) for span in self.skipped],
            "sources_to_add": self.sources_to_add,
            "unread": list(self.unread),
            "warnings": list(self.warnings),
            "question": self.question,
            "text": self.text,
            **self.made_with,
            "format": REPORT_FORMAT,
            **({} if self.error is None else {"error": self.error}),
        }
