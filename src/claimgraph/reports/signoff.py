"""What a person adds to a report: decisions, notes and passages. It never changes a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from claimgraph.core.records import Evidence, Span

Choice = Literal["confirmed", "wrong", "needs a source"]


class Decision(NamedTuple):
    """`text` and `wording` are the sentence as it then stood, and as it was then read."""

    choice: Choice
    date: str
    text: str
    wording: str


@dataclass(frozen=True, kw_only=True)
class Remark:
    """One sentence, and what was said of it.

    Attributes:
        start: Where it starts in the report's text; None if it has been taken out.
        written: The sentence that stands in its place in the user's file; None if there is none.
    """

    start: int | None
    text: str
    written: Span | None = None
    decision: Decision | None = None
    has_lapsed: bool = False
    note: str = ""
    attached: Sequence[Evidence] = ()

    def lines(self) -> Iterator[str]:
        if (own := self.decision) and self.has_lapsed:
            yield f"Lapsed: marked “{own.choice}” on {own.date}, when it read “{own.text}”"
        elif own:
            yield f"Marked “{own.choice}” on {own.date}."
        if self.note:
            yield f"Note: {self.note}"
        yield from (f"Attached: {quotation(item, item.document)}" for item in self.attached)


class SignOff(NamedTuple):
    """`remarks` has one for every sentence, in the text's order, and then for those that were taken out."""

    title: str
    date: str
    sources: Sequence[str]
    remarks: Sequence[Remark]


def quotation(item: Evidence, source: str) -> str:
    return f"“{item.text}” ({', '.join(filter(None, (source, item.location)))})"
