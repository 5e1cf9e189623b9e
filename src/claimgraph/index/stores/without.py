"""Stores that hide one file, so that a text is no evidence for itself."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from claimgraph.core.files import identity
from claimgraph.core.records import Passage
from claimgraph.index.stores.protocol import Hit, Store


def without_file(stores: Sequence[Store], path: Path) -> list[Store]:
    return [_Without(store, path) if identity(path) else store for store in stores]


class _Without:
    """The file still counts in the store's size and its word counts."""

    def __init__(self, store: Store, path: Path) -> None:
        self._store, hidden = store, identity(path)
        self.path = getattr(store, "path", None)
        self._is_hidden = cache(lambda source: bool(source) and identity(Path(source)) == hidden)

    def size(self) -> int:
        return self._store.size()

    def frequency(self, term: str) -> int:
        return self._store.frequency(term)

    def known_titles(self, keys: Iterable[str]) -> set[str]:
        return self._store.known_titles(keys)

    def search(
        self, terms: Sequence[str], limit: int, *, title: str | None = None, required: Sequence[str] = ()
    ) -> list[Hit]:
        asked = limit
        while True:
            hits = self._store.search(terms, asked, title=title, required=required)
            kept = [hit for hit in hits if not self._is_hidden(hit.passage.source)]
            if len(kept) >= limit or len(hits) < asked:
                return kept[:limit]
            asked *= 2

    def document(self, id: str) -> list[Passage]:
        return [passage for passage in self._store.document(id) if not self._is_hidden(passage.source)]

    def passages(self) -> list[Passage]:
        return [passage for passage in self._store.passages() if not self._is_hidden(passage.source)]

    def openings(self, limit: int) -> list[Passage]:
        return [passage for passage in self._store.openings(limit) if not self._is_hidden(passage.source)]

    def stamp(self) -> str:
        return self._store.stamp()
