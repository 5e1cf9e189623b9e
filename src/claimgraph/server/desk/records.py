"""What a review holds. These are stored as JSON, so a new field needs a default, and a changed one a new format."""

from collections import namedtuple
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from claimgraph.claims.claims import Claim
from claimgraph.claims.draft import Draft
from claimgraph.core.files import digest
from claimgraph.core.records import Evidence, Span
from claimgraph.core.results import CheckedClaim
from claimgraph.reports.signoff import Decision

# The fields that stored keys are made of. A claim's language follows from them.
_Keyed = namedtuple("Claim", "start end text wording context code markers absent unless")  # type: ignore[name-match]


@dataclass(frozen=True, kw_only=True)
class Review:
    """
    Attributes:
        draft: The text that the sentences are of.
        typed: The whole text while it is being edited; it becomes the draft at the next check.
        file: The fingerprint of the file that the draft came from.
        split_with: The question when the draft was cut into sentences.
        evidence: What was pasted as evidence.
        made_with: As a report's, at the last check.
    """

    title: str = ""
    draft: Draft | None = None
    typed: str | None = ""
    file: str = ""
    question: str = ""
    split_with: str = ""
    evidence: str = ""
    use_sources: bool = True
    use_wikipedia: bool = True
    made_with: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        text = self.draft.text if self.draft else self.typed or ""
        return self.title.strip() or text.lstrip("# \r\n").partition("\n")[0][:60].strip() or "Untitled"


class Source(NamedTuple):
    """An uploaded file. `notes` tell what of it could not be read."""

    name: str
    size: int
    fingerprint: str
    state: Literal["waiting", "read", "no text", "not read"] = "waiting"
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A sentence of the text, which keeps its `id` through edits.

    Attributes:
        claim: For one that `is_skipped`, only its place, its text, and in `unless` the reason.
        is_removed: Whether it has been taken out of the text.
        written: What stands in its place in the user's file.
        checked_as: Its `key` when it got its verdict.
    """

    id: int
    claim: Claim
    is_skipped: bool = False
    is_removed: bool = False
    written: Span | None = None
    verdict: CheckedClaim | None = None
    checked_as: str = ""
    decision: Decision | None = None
    note: str = ""
    attached: tuple[Evidence, ...] = ()

    def key(self, evidence: str) -> str:
        """Changes with all that its verdict rests on. `evidence` is the fingerprint of that."""
        markers = tuple(own._replace(start=0, end=0) for own in self.claim.markers)
        return digest([evidence, _Keyed(*self.claim._replace(start=0, end=0, markers=markers)[: len(_Keyed._fields)])])

    def is_due(self, evidence: str) -> bool:
        return not (self.is_skipped or self.is_removed) and self.checked_as != self.key(evidence)

    @property
    def has_lapsed(self) -> bool:
        """ "It closed" also changes with the sentence that tells what "it" is."""
        own, now = self.decision, self.claim
        return bool(own and (own.text.split(), own.wording) != (now.text.split(), now.wording))

    def moved(self, claim: Claim) -> "Entry":
        """The entry of a claim that takes this one's place. Only the same words keep their verdict."""
        if self.verdict is None or claim.text != self.claim.text:
            return replace(self, claim=claim, verdict=None, checked_as="")
        by = claim.start - self.verdict.start
        verdict = replace(
            self.verdict,
            start=claim.start,
            end=claim.end,
            unbacked=tuple(replace(own, start=own.start + by, end=own.end + by) for own in self.verdict.unbacked),
            citations=tuple(replace(own, start=own.start + by, end=own.end + by) for own in self.verdict.citations),
        )
        return replace(self, claim=claim, verdict=verdict)


class Snapshot(NamedTuple):
    """A review at one moment. `entries` are in the text's order, and those that were removed come last."""

    revision: int
    review: Review
    sources: list[Source]
    entries: list[Entry]

    @property
    def read_sources(self) -> list[Source]:
        """The text's own file would vouch for its errors."""
        return [own for own in self.sources if own.state == "read" and own.fingerprint != self.review.file]
