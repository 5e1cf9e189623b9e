"""What retrieval needs from a store."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from claimgraph._records import Passage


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
