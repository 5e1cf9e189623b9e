"""Reads files into a store, replacing what they replace and nothing else."""

import os
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from claimgraph._listener import Listener
from claimgraph._readers.folders import find_files
from claimgraph._readers.formats import read_documents
from claimgraph._readers.names import printable
from claimgraph._stores.embedded import EmbeddedStore, Writer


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


def add_files(store: EmbeddedStore, files: dict[Path, str], listener: Listener, encoding: str | None) -> IndexUpdate:
    """One commit. Documents of one call never replace each other, even if they share an id."""
    id_hashes = array("q")
    with store.write() as writer:
        before = store.count_documents()
        gone: dict[str, tuple[str, ...]] = {}
        for done, (path, name) in enumerate(files.items()):
            listener.on_file(done, len(files))
            file = printable(path)
            for document in read_documents(path, name, listener.warn, encoding=encoding):
                id = name if document.id.startswith((f"{name}#", f"{name}/")) else document.id
                if before and (holders := store.files_holding(id)):
                    if document.id == name and not any(Path(holder) in files for holder in holders):
                        listener.warn(
                            f"{file} replaces {min(holders)}, since both have the id {id!r}. "
                            "To keep both, add the folder above them."
                        )
                    _make_room(writer, id, file, holders, gone)
                writer.add(document, file=file, part_of=id)
                id_hashes.append(hash(document.id))
                listener.on_document()
    if repeats := _count_repeats(id_hashes):
        listener.warn(
            f"{repeats:,} documents have the same id as another one that was just added. All are kept, and `remove` "
            "takes all with an id. To tell them apart, give the rows distinct ids, or add the folder above the files."
        )
    return IndexUpdate(added=len(id_hashes), replaced=before + len(id_hashes) - store.count_documents())


def _make_room(writer: Writer, id: str, file: str, holders: set[str], gone: dict[str, tuple[str, ...]]) -> None:
    """Remove the id's older documents: those from this file if there are any, and else all.

    A removal also hits what was added before it, so `gone` keeps any from being made twice.
    """
    doomed = {file} if file in holders else holders
    if id not in gone and doomed == holders:
        writer.remove(id)
    else:
        for holder in doomed.difference(gone.get(id, ())):
            writer.remove(id, holder)
    gone[id] = tuple(doomed.union(gone.get(id, ())))


def _count_repeats(hashes: "array[int]") -> int:
    import numpy  # Its import would slow down every command; a set of millions of ids would take gigabytes.

    return len(hashes) - len(numpy.unique(hashes))
