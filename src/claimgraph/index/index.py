"""An index that the user keeps."""

import os
from pathlib import Path
from typing import Any

from claimgraph.core.errors import InputError
from claimgraph.core.extras import require_extra
from claimgraph.core.listener import Listener
from claimgraph.index.adding import IndexUpdate, add_files, list_files
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.index.stores.layout import FORMAT_VERSION
from claimgraph.index.stores.protocol import KeptStore
from claimgraph.readers.names import printable

StrPath = str | os.PathLike[str]


class Index:
    """Documents that are ready to search. Get one with `Index.open` or `Index.opensearch`.

    Each `add` and `remove` is one atomic commit. To see what another process has written since, open it again.
    """

    def __init__(self, path: Path | str, store: KeptStore) -> None:
        self.path = path
        self.store = store

    @classmethod
    def open(cls, path: StrPath, *, create: bool = False) -> "Index":
        """Open the index in a folder. With `create`, a missing or empty folder becomes an empty index."""
        return cls(Path(path), EmbeddedStore.open(Path(path), create=create))

    @classmethod
    def opensearch(cls, url: str, *, create: bool = False) -> "Index":
        """Open the index at a URL such as "http://localhost:9200/wiki". Its `path` is the URL without the login."""
        require_extra("opensearch", "opensearchpy")
        from claimgraph.index.stores.opensearch.store import OpenSearchStore

        store = OpenSearchStore(url, create=create)
        return cls(store.path, store)

    def add(self, *paths: StrPath, encoding: str | None = None) -> IndexUpdate:
        """Add the documents in files and folders, replacing those with the same ids.

        A file or row that cannot be read is left out, with a `SourceWarning`.
        """
        listener = Listener()
        return add_files(self.store, list_files([Path(path) for path in paths], listener), listener, encoding)

    def remove(self, *ids: str) -> int:
        """Remove documents by id, and return how many went. If an id is unknown, none is removed."""
        names = dict.fromkeys(printable(str(id)) for id in ids)
        with self.store.write() as writer:
            if unknown := [name for name in names if not self.store.files_holding(name)]:
                raise InputError(
                    f"The index {self.path} has no document {', '.join(map(repr, unknown))}, so nothing was removed. "
                    "An id is a row's id, or a file's path from the folder that was added; `search` shows ids."
                )
            before = len(self)
            for name in names:
                writer.remove(name)
        return before - len(self)

    def info(self) -> dict[str, Any]:
        """Its `path`, `format`, and numbers of `documents`, `passages` and `bytes`."""
        return {
            "path": str(self.path),
            "format": FORMAT_VERSION,
            "documents": len(self),
            "passages": self.store.size(),
            "bytes": self.store.count_bytes(),
        }

    def __len__(self) -> int:
        return self.store.count_documents()

    def __repr__(self) -> str:
        return f"Index.{'open' if isinstance(self.path, Path) else 'opensearch'}({str(self.path)!r})"
