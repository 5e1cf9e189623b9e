"""The parts that a document of any format is taken apart into, each with its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from claimgraph.core.records import Box
from claimgraph.readers.tables.cells import Rows

INFERRED = 9
"""The level of a heading that is known only by its type, and so may be a statement."""


class Place(NamedTuple):
    """`location` is the words for people: 'page 3', 'Sheet "Sales", A7:F7'. `page` is a page or a slide, from 1."""

    location: str
    page: int | None = None
    box: Box | None = None


@dataclass(frozen=True, slots=True)
class Heading:
    """Level 0 is the document's title."""

    text: str
    level: int = 1
    place: Place | None = None


@dataclass(frozen=True, slots=True)
class Paragraph:
    """Or an item of a list. `places` has the place of each line or cue, with where that starts in the text."""

    text: str
    places: Sequence[tuple[int, Place]] = ()
    speaker: str = ""


@dataclass(frozen=True, slots=True)
class Table:
    """`places` has the place of each row. An empty row may part two tables. For `is_sheet`, see `read_rows`."""

    rows: Rows
    caption: str = ""
    places: Sequence[Place] = ()
    is_sheet: bool = False


Block = Heading | Paragraph | Table
