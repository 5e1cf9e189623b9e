"""Evidence that is not kept in an index: files named for one run, and text given directly."""

from collections.abc import Collection, Sequence
from pathlib import Path

from claimgraph.core.errors import InputError
from claimgraph.core.listener import Listener
from claimgraph.index.cache import source_store, tidy_cache
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.readers.given import given_documents, given_texts, with_ids
from claimgraph.readers.names import printable


def source_stores(
    sources: Sequence[Path],
    listener: Listener,
    *,
    encoding: str | None = None,
    leave_out: Collection[Path] = (),
    required: bool = True,
) -> list[EmbeddedStore]:
    """A store for each file or folder.

    An empty folder is evidence that says nothing. Files of which none can be read are an error if they are
    `required`, since "could not check" must not pass for "not enough info".
    """
    if sources:
        tidy_cache(sources)
    problems: list[str] = []
    stores = [
        source_store(source, listener.keeping(problems), encoding=encoding, leave_out=leave_out)
        for source in dict.fromkeys(sources)
    ]
    if stores and not any(store.size() for store in stores):
        names = ", ".join(map(printable, sources))
        if problems and required:
            raise InputError(f"No document could be read from {names}. {problems[0]}")
        listener.warn(f"There are no documents in {names}. Check the path.")
    return stores


def text_store(texts: Sequence[str]) -> EmbeddedStore:
    return EmbeddedStore.in_memory(given_documents(with_ids(given_texts(texts))))
