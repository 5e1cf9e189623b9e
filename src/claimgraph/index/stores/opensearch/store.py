"""The store's searches and commits.

OpenSearch has no transactions. Each passage names the write that added it, the index's metadata names the write that
is `pending`, and searches leave that one out.
"""

import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from claimgraph.core.errors import InputError, UnavailableError
from claimgraph.core.files import digest
from claimgraph.core.records import Passage
from claimgraph.index.stores import layout
from claimgraph.index.stores.opensearch.mapping import MAPPINGS, ORDER, WRITE, key, term
from claimgraph.index.stores.opensearch.server import Server
from claimgraph.index.stores.opensearch.writer import Writer
from claimgraph.index.stores.protocol import Hit

_FRESH_SECONDS = 10
_PAGE = 1000
_MOST_CLAUSES = 250
_WRITE_SECONDS = 3600

_Query = dict[str, Any]


class OpenSearchStore:
    """Counts are remembered for a few seconds, so another process's write shows that much later."""

    def __init__(self, url: str, *, create: bool = False) -> None:
        self._server = Server(url)
        self._index = self._server.index
        self.path = self._server.name
        self._counts = lru_cache(maxsize=100_000)(self._count_term)
        self._states = lru_cache(maxsize=1)(lambda period: self._state())
        with self._server.asking() as client:
            if create and not client.indices.exists(index=self._index):
                client.indices.create(index=self._index, body={"mappings": MAPPINGS})
        self._states(_period())

    def __reduce__(self) -> tuple[Any, ...]:
        return OpenSearchStore, (self._server.url,)

    @contextmanager
    def write(self) -> Iterator[Writer]:
        """What the block adds shows only if it ends well. What it removes goes right after."""
        name, state = uuid.uuid4().hex, self._state()
        if stopped := state.get("pending"):
            self._delete(term(WRITE, stopped))
        self._set_state(state | {"pending": name})
        writer = Writer(self._server, name)
        yield writer
        writer.flush()
        self._refresh()
        if self._state().get("pending") != name:
            self._delete(term(WRITE, name))
            raise UnavailableError(f"Another process began writing to {self.path}. Try again when that has finished.")
        # The format rises in the step that shows the new passages, so an older release never meets one.
        self._set_state({"format": layout.FORMAT_VERSION if writer.has_begun else state["format"], "last": name})
        for start in range(0, len(writer.removals), _MOST_CLAUSES):
            removed = {"should": writer.removals[start : start + _MOST_CLAUSES], "minimum_should_match": 1}
            self._delete({"bool": removed | {"must_not": term(WRITE, name)}})
        self._counts.cache_clear()

    def purge(self) -> None:
        """The server does, whenever it merges its segments."""

    def format(self) -> int:
        return int(self._state()["format"])

    def size(self) -> int:
        return self._counts(None, _period())

    def frequency(self, term: str) -> int:
        return self._counts(term, _period())

    def count_documents(self) -> int:
        return self._count([term(layout.OPENS, True)])

    def count_bytes(self) -> int:
        with self._server.asking() as client:
            found = client.indices.stats(index=self._index, metric="store")
        return int(found["_all"]["primaries"]["store"]["size_in_bytes"])

    def holds(self, id: str, file: str) -> bool:
        return bool(self._count([term(layout.ID, id), term(layout.FILE, file)]))

    def files_holding(self, id: str) -> set[str]:
        return {hit["_source"][layout.FILE] for hit in self._found({"filter": term(layout.ID, id)}, self.size())}

    def files_starting(self, prefix: str) -> set[str]:
        filters = [{"prefix": {layout.FILE: prefix}}, term(layout.OPENS, True)]
        return {hit["_source"][layout.FILE] for hit in self._found({"filter": filters}, self.size())}

    def known_titles(self, keys: Iterable[str]) -> set[str]:
        asked = {key(title): title for title in keys}
        if not asked:
            return set()
        titles = {"terms": {"field": layout.TITLE, "size": 10 * len(asked), "execution_hint": "map"}}
        titles["terms"]["include"] = list(asked)
        reply = self._ask({"filter": {"terms": {layout.TITLE: list(asked)}}}, size=0, aggs={"titles": titles})
        return {asked[bucket["key"]] for bucket in reply["aggregations"]["titles"]["buckets"]}

    def search(
        self, terms: Sequence[str], limit: int, *, title: str | None = None, required: Sequence[str] = ()
    ) -> list[Hit]:
        clauses = {
            "should": [term(layout.WORDS, word) for word in terms],
            "must": [term(layout.WORDS, word) for word in required],
            "filter": [] if title is None else [term(layout.TITLE, title)],
        }
        return self._hits(clauses, limit) if any(clauses.values()) else []

    def document(self, id: str) -> list[Passage]:
        hits = self._hits({"filter": term(layout.ID, id)}, self.size())
        return [hit.passage for hit in hits if hit.passage.document == id]

    def passages(self) -> list[Passage]:
        return [hit.passage for hit in self._hits({}, self.size())]

    def openings(self, limit: int) -> list[Passage]:
        return [hit.passage for hit in self._hits({"filter": term(layout.OPENS, True)}, limit)]

    def stamp(self) -> str:
        return digest([self._state().get("last"), self.size()])

    def _hits(self, clauses: _Query, limit: int) -> list[Hit]:
        found = self._found(clauses, limit)
        return [Hit(layout.from_data(hit["_source"][layout.DATA]), hit["sort"][0]) for hit in found]

    def _found(self, clauses: _Query, limit: int) -> list[Any]:
        found: list[Any] = []
        while size := max(0, min(_PAGE, limit - len(found))):
            after = {"search_after": found[-1]["sort"]} if found else {}
            page = self._ask(clauses, size=size, sort=["_score", ORDER], track_total_hits=False, **after)
            found += page["hits"]["hits"]
            if len(page["hits"]["hits"]) < size:
                break
        return found

    def _count_term(self, word: str | None, period: int) -> int:
        return self._count([] if word is None else [term(layout.WORDS, word)])

    def _count(self, filters: list[_Query]) -> int:
        return int(self._ask({"filter": filters}, size=0, track_total_hits=True)["hits"]["total"]["value"])

    def _ask(self, clauses: _Query, **body: Any) -> Any:
        if pending := self._states(_period()).get("pending"):
            clauses = clauses | {"must_not": term(WRITE, pending)}
        with self._server.asking() as client:
            body["query"] = {"bool": clauses}
            return client.search(index=self._index, body=body, allow_partial_search_results=False)

    def _state(self) -> dict[str, Any]:
        with self._server.asking() as client:
            reply = client.indices.get_mapping(index=self._index)
        try:
            (own,) = reply.values()
            state: dict[str, Any] = own["mappings"]["_meta"]["claimgraph"]
            version = state["format"]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(f"{self.path} is not a claimgraph index. End the URL with a new name.") from None
        if version not in range(1, layout.FORMAT_VERSION + 1):
            raise InputError(f"The index {self.path} has format {version}. Upgrade claimgraph. It was not changed.")
        return state

    def _set_state(self, state: dict[str, Any]) -> None:
        with self._server.asking() as client:
            client.indices.put_mapping(index=self._index, body={"_meta": {"claimgraph": state}})
        self._states.cache_clear()
        self._counts.cache_clear()

    def _refresh(self) -> None:
        with self._server.asking() as client:
            client.indices.refresh(index=self._index, request_timeout=_WRITE_SECONDS)

    def _delete(self, query: _Query) -> None:
        self._refresh()
        with self._server.asking() as client:
            body = {"query": query}
            client.delete_by_query(index=self._index, body=body, refresh=True, request_timeout=_WRITE_SECONDS)


def _period() -> int:
    return int(time.monotonic() // _FRESH_SECONDS)
