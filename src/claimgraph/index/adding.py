"""Reads files into a store, replacing what they replace and nothing else."""

import os
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from claimgraph.core.listener import Listener
from claimgraph.core.records import Document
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


def shared_id(document: Document, name: str) -> str:
    """The file's name for a document that is named after it, and else the document's own id."""
    return name if document.id.startswith((f"{name}#", f"{name}/")) else document.id


def add_files(store: KeptStore, files: dict[Path, str], listener: Listener, encoding: str | None) -> IndexUpdate:
    """One commit. Documents of one call never replace each other, even if they share an id."""
    id_hashes = array("q")
    with store.write() as writer:
        before = store.count_documents()
        older = _OlderDocuments(store, writer, {printable(path) for path in files}, listener)
        for done, (path, name) in enumerate(files.items()):
            listener.on_file(done, len(files))
            file = printable(path)
            for number, document in enumerate(read_documents(path, name, listener.warn, encoding=encoding)):
                id = shared_id(document, name)
                if before:
                    if not number:  # Only now, so that a file that can no longer be read keeps its documents.
                        older.remove_file(path)
                    older.remove_id(id, file, is_name=id == name)
                writer.add(document, file=file, part_of=id)
                id_hashes.append(hash(document.id))
                listener.on_document()
        if repeats := _count_repeats(id_hashes):
            listener.warn(
                f"{repeats:,} document(s) have the same id as another one that was just added. All are kept, and "
                "`remove` takes all with an id. To tell them apart, give the rows distinct ids, or add the folder "
                "above the files."
            )
    return IndexUpdate(added=len(id_hashes), replaced=before + len(id_hashes) - store.count_documents())


class _OlderDocuments:
    """Removes what new documents replace. A removal also hits what was added before it, so none is made twice."""

    def __init__(self, store: KeptStore, writer: Writer, files: set[str], listener: Listener) -> None:
        self._store = store
        self._writer = writer
        self._files = files
        self._listener = listener
        self._gone: set[tuple[str, str]] = set()

    def remove_file(self, path: Path) -> None:
        """The documents that are named after this file, from whichever folder it was added."""
        file = printable(path)
        for folder in path.parents:
            name = printable(path.relative_to(folder).as_posix())
            if self._store.holds(name, file):
                self._remove(name, file)

    def remove_id(self, id: str, file: str, *, is_name: bool) -> None:
        """The id's documents from this file if there are any, and else from all."""
        if (id, file) in self._gone:
            return
        if self._store.holds(id, file):
            self._remove(id, file)
            return
        for holder in sorted(self._store.files_holding(id)):
            if is_name and holder not in self._files and (id, holder) not in self._gone:
                self._listener.warn(
                    f"{file} replaces {holder}, since both have the id {id!r}. To keep both, add the folder above them."
                )
            self._remove(id, holder)

    def _remove(self, id: str, file: str) -> None:
        if (id, file) not in self._gone:
            self._gone.add((id, file))
            self._writer.remove(id, file)


def _count_repeats(hashes: "array[int]") -> int:
    import numpy  # Its import would slow down every command; a set of millions of ids would take gigabytes.

    return len(hashes) - len(numpy.unique(hashes))
