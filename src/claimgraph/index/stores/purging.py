"""Finds the passages that share a segment with removed text, and makes them ready to be stored again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from tantivy import DocAddress, Document, Query, Searcher

from claimgraph.index.stores import layout


def entries_to_move(searcher: Searcher, segments: Iterable[int]) -> tuple[set[str], Iterator[layout.Entry]]:
    """The files with passages in these segments, and all their passages.

    Only a whole file can be removed, so the other segments that it reaches into are emptied as well.
    """
    held: dict[int, list[DocAddress]] = defaultdict(list)
    for address in _addresses(searcher, Query.all_query()):
        held[address.segment_ord].append(address)
    files: set[str] = set()
    done: set[int] = set()
    due = set(segments)
    while due:
        done |= due
        found = {searcher.doc(address)[layout.FILE][0] for segment in due for address in held[segment]} - files
        files |= found
        reached = _addresses(searcher, Query.term_set_query(layout.SCHEMA, layout.FILE, list(found)))
        due = {address.segment_ord for address in reached} - done
    return files, (_entry(searcher.doc(address)) for segment in sorted(done) for address in held[segment])


def _addresses(searcher: Searcher, query: Query) -> list[DocAddress]:
    hits = searcher.search(query, max(1, searcher.num_docs), count=False).hits
    return sorted((address for _, address in hits), key=lambda address: address.doc)


def _entry(stored: Document) -> layout.Entry:
    """The name that the file was added under is not stored. It is the end of its path that starts the document's id."""
    file, passage = stored[layout.FILE][0], layout.from_data(stored[layout.DATA][0])
    parts = PurePath(file).parts
    ids = (layout.shared_id(passage.document, "/".join(parts[start:])) for start in range(len(parts)))
    return layout.to_entry(passage, file, next((id for id in ids if id != passage.document), passage.document))
