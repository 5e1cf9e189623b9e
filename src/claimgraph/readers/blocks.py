"""The parts that a marked-up document is taken apart into."""

from dataclasses import dataclass

from claimgraph.readers.grid import Rows


@dataclass(frozen=True, slots=True)
class Heading:
    """Level 0 is the document's title."""

    text: str
    level: int = 1


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str


@dataclass(frozen=True, slots=True)
class Table:
    rows: Rows
    caption: str = ""


Block = Heading | Paragraph | Table
