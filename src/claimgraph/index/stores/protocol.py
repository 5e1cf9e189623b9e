"""What retrieval and indexing need from a store."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple, Protocol

from claimgraph.core.records import Document, Passage

ANY_ENDING = "*"
"""After a term, it stands for all that start so."""


class Hit(NamedTuple):
    passage: Passage
    score: float


class Store(Protocol):
    def size(self) -> int:
        """The number of passages."""

    def frequency(self, term: str) -> int:
        """The number of passages that hold the term."""

    def known_titles(self, keys: Iterable[str]) -> set[str]:
        """Those of the title keys that some document has."""

    def search(
        self, terms: Sequence[str], limit: int, *, title: str | None = None, required: Sequence[str] = ()
    ) -> list[Hit]:
        """The best passages by BM25. With a `title` key or `required` terms, only passages that have them."""

    def document(self, id: str) -> list[Passage]:
        """The passages of the document with this id; none if there is no such document."""

    def passages(self) -> list[Passage]:
        """Every passage. For small stores."""

    def openings(self, limit: int) -> list[Passage]:
        """The first passage of each document, up to the limit."""

    def stamp(self) -> str:
        """Changes whenever the content does."""


class Writer(Protocol):
    def add(self, document: Document, *, file: str = "-", part_of: str | None = None) -> None:
        """`part_of` is a second id, which the members of an archive or the parts of a table share."""

    def remove(self, id: str, file: str | None = None) -> None: ...

    def remove_file(self, file: str) -> None: ...


class KeptStore(Store, Protocol):
    """A store that the user adds to."""

    @property
    def path(self) -> Path | str | None: ...

    def write(self) -> AbstractContextManager[Writer]:
        """One commit. Until it ends, the store answers as it did before."""

    def purge(self) -> None:
        """Takes what was removed off the disk too, where the store can."""

    def format(self) -> int: ...

    def count_documents(self) -> int: ...

    def count_bytes(self) -> int: ...

    def holds(self, id: str, file: str) -> bool: ...

    def files_holding(self, id: str) -> set[str]:
        """The files that the documents with this id were read from."""

    def files_starting(self, prefix: str) -> set[str]:
        """The files that documents were read from, and whose paths start so."""
