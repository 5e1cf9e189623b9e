"""Reads files into a store, replacing what they replace and nothing else."""

import os
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from claimgraph.core.files import identity
from claimgraph.core.listener import Listener
from claimgraph.core.records import Document
from claimgraph.core.version import __version__
from claimgraph.index.stores.layout import shared_id
from claimgraph.index.stores.protocol import KeptStore, Writer
from claimgraph.readers.folders import find_files
from claimgraph.readers.formats import read_documents
from claimgraph.readers.names import printable


@dataclass(frozen=True, kw_only=True)
class IndexUpdate:
    """How many documents were `added`, and how many older ones they `replaced`."""

    added: int
    replaced: int


def list_files(paths: Sequence[Path], listener: Listener) -> dict[Path, str]:
    """Each file's absolute path, so that a citation holds from any folder, and its name."""
    files: dict[Path, str] = {}
    for path in paths:
        for file, name in find_files(path, listener.warn):
            files.setdefault(absolute(file), name)
    return files


def absolute(path: Path) -> Path:
    """Links keep their names, unless a ".." has to be followed through one."""
    return path.parent.resolve() / path.name if ".." in path.parts[:-1] else Path(os.path.abspath(path))  # noqa: PTH100


def read(path: Path, name: str, listener: Listener, encoding: str | None) -> Iterator[Document]:
    return read_documents(path, name, listener.warn, encoding=encoding, progress=listener.on_step)


def readers() -> dict[str, str | bool]:
    """What the documents of a file depend on, besides the file and its encoding."""
    return {"version": __version__, "ocr": find_spec("rapidocr") is not None}


def add_files(
    store: KeptStore, files: dict[Path, str], listener: Listener, encoding: str | None, *, replace: bool = False
) -> IndexUpdate:
    """One commit. Documents of one call never replace each other, even if they share an id."""
    id_hashes = array("q")
    with store.write() as writer:
        before = store.count_documents()
        older = _OlderDocuments(store, writer, replace=replace)
        for done, (path, name) in enumerate(files.items()):
            listener.on_file(done, len(files))
            file, last = printable(path), None
            for document in read(path, name, listener, encoding):
                id = shared_id(document.id, name)
                if before and id != last:  # Only now, so that a file that can no longer be read keeps its documents.
                    older.make_way(id, file)
                writer.add(document, file=file, part_of=(last := id))
                id_hashes.append(hash(document.id))
                listener.on_document()
            if before and last is None and file in store.files_starting(file):
                listener.warn(f"The index keeps the older documents of {file}. To drop them, `remove` that path.")
        if notes := [*_repeated(id_hashes), *older.notes()]:
            listener.warn(" ".join(notes))
    return IndexUpdate(added=len(id_hashes), replaced=before + len(id_hashes) - store.count_documents())


class _OlderDocuments:
    """Removes what new documents replace. A removal also hits what was added before it, so no file goes twice."""

    def __init__(self, store: KeptStore, writer: Writer, *, replace: bool) -> None:
        self._store = store
        self._writer = writer
        self._replace = replace
        self._gone: set[str] = set()
        self._clashes: dict[str, tuple[str, set[str]]] = {}

    def make_way(self, id: str, file: str) -> None:
        self._remove_file(file)
        if not self._replace and (file in self._clashes or self._store.holds(id, file)):
            return
        for holder in (holders := self._store.files_holding(id)) - self._gone:
            if (same := identity(Path(holder))) and same == identity(Path(file)):
                self._remove_file(holder)
            elif self._replace:
                self._writer.remove(id, holder)
            else:
                self._clashes[file] = id, holders

    def notes(self) -> Iterator[str]:
        kept = [(file, id, min(rest)) for file, (id, all) in self._clashes.items() if (rest := all - self._gone)]
        for file, id, holder in kept[:1]:
            more = f", and {len(kept) - 1:,} more file(s) share ids with older ones" if len(kept) > 1 else ""
            yield (
                f"{file} has the same id, {id!r}, as {holder}{more}. All are kept. If the new takes the place of the "
                "old, as after a move, add it with --replace, or `remove` the old file's or folder's path."
            )

    def _remove_file(self, file: str) -> None:
        if file not in self._gone:
            self._gone.add(file)
            self._writer.remove_file(file)


def _repeated(hashes: "array[int]") -> Iterator[str]:
    import numpy  # Its import would slow down every command; a set of millions of ids would take gigabytes.

    if repeats := len(hashes) - len(numpy.unique(hashes)):
        yield (
            f"{repeats:,} document(s) have the same id as another one that was just added. All are kept. `remove` "
            "takes all with an id, or those of one file by its path."
        )
