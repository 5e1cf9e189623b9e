"""The cached index of each `--source`, kept up to date with its files.

A manifest beside the index holds each file's stamp. A file is marked as changed there before the index is touched, so
a kill at any moment only causes some files to be read again.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypedDict

from filelock import BaseFileLock, FileLock
from platformdirs import user_cache_path

from claimgraph.core.errors import InputError, UnavailableError
from claimgraph.core.files import identity, write_atomically
from claimgraph.core.listener import Listener
from claimgraph.core.version import __version__
from claimgraph.index.adding import absolute, list_files
from claimgraph.index.stores.embedded import EmbeddedStore, Writer
from claimgraph.index.stores.folder import folder_bytes
from claimgraph.index.stores.layout import FORMAT_VERSION
from claimgraph.readers.formats import read_documents
from claimgraph.readers.names import printable

_MANIFEST = ".manifest.json"  # Hidden, like the locks, so that a cache inside a source folder is not read as evidence.
_CURE = "It is only a cache: run `claimgraph cache clear`, and try again."


class _Entry(TypedDict):
    stamp: list[int] | None
    warnings: list[str]


def cache_root() -> Path:
    return Path(os.environ.get("CLAIMGRAPH_CACHE") or user_cache_path("claimgraph", appauthor=False)).expanduser()


def cache_folder() -> Path:
    return cache_root() / "sources"


def source_store(
    source: Path, listener: Listener, *, encoding: str | None = None, leave_out: Collection[Path] = ()
) -> EmbeddedStore:
    """The store of a file or folder as it is now. `leave_out` names files in a folder that are not evidence."""
    files = list_files([source], listener)
    if source.is_dir() and (unwanted := set(map(identity, leave_out)) - {None}):
        files = {path: name for path, name in files.items() if identity(path) not in unwanted}
    source = absolute(source)
    folder = cache_folder() / hashlib.sha256(os.fsencode(source)).hexdigest()[:24]
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with _lock(folder):
            return _synchronise(folder, source, files, listener, encoding)
    except (OSError, UnavailableError) as error:
        reason = error.strerror if isinstance(error, OSError) else error.__cause__
        listener.warn(
            f"The cache {folder.parent} cannot be written ({reason}), so {printable(source)} is read afresh. "
            "Run `claimgraph cache clear`, or set CLAIMGRAPH_CACHE to a folder that you can write."
        )
        return EmbeddedStore.in_memory(
            document
            for path in files
            for document in read_documents(path, files[path], listener.warn, encoding=encoding)
        )


def cache_info() -> dict[str, Any]:
    sources = []
    for folder in _cached_folders():
        manifest = _read_manifest(folder)
        files = len(manifest.get("files", ()))
        sources.append({"source": manifest.get("source", ""), "files": files, "bytes": folder_bytes(folder)})
    return {"path": str(cache_folder()), "bytes": sum(source["bytes"] for source in sources), "sources": sources}


def clear_cache() -> int:
    """Remove every cached index, each once no run is writing it. Returns how many there were."""
    folders = _cached_folders()
    for folder in folders:
        with _lock(folder):
            if folder.exists():
                shutil.rmtree(folder)
    return len(folders)


def _lock(folder: Path) -> BaseFileLock:
    return FileLock(folder.with_name(f".{folder.name}.lock"))


def _cached_folders() -> list[Path]:
    return sorted(path for path in cache_folder().glob("[0-9a-f]" * 24) if path.is_dir())


def _synchronise(
    folder: Path, source: Path, files: dict[Path, str], listener: Listener, encoding: str | None
) -> EmbeddedStore:
    header = {"format": FORMAT_VERSION, "version": __version__, "source": printable(source), "encoding": encoding}
    store, entries = _open(folder, header)
    stamps = {path: _stamp(path) for path in files}
    fresh = {
        file: entry
        for path, stamp in stamps.items()
        if (entry := entries.get(file := printable(path))) and stamp is not None and entry["stamp"] == stamp
    }
    for entry in fresh.values():
        for message in entry["warnings"]:
            listener.warn(message)
    changed = [path for path in files if printable(path) not in fresh]
    stale = (entries.keys() - fresh.keys()) | {printable(path) for path in changed}
    if stale:
        marked = {file: _Entry(stamp=None, warnings=[]) for file in stale}
        write_atomically(folder / _MANIFEST, json.dumps({**header, "files": fresh | marked}))
        with store.write() as writer:
            for file in stale:
                writer.remove_file(file)
            for done, path in enumerate(changed):
                listener.on_file(done, len(changed))
                warnings = _add(writer, path, files[path], listener, encoding)
                fresh[printable(path)] = _Entry(stamp=stamps[path], warnings=warnings)
        write_atomically(folder / _MANIFEST, json.dumps({**header, "files": fresh}))
    return store


def _open(folder: Path, header: dict[str, Any]) -> tuple[EmbeddedStore, dict[str, _Entry]]:
    """The cached store; a new one if it is damaged, or was made by other readers or with another encoding."""
    manifest = _read_manifest(folder)
    if all(manifest.get(key) == value for key, value in header.items()) and (folder / "index/meta.json").exists():
        try:
            return EmbeddedStore.open(folder / "index", cure=_CURE), manifest["files"]
        except InputError:
            pass
    (folder / _MANIFEST).unlink(missing_ok=True)
    if folder.exists():
        shutil.rmtree(folder)
    store = EmbeddedStore.open(folder / "index", create=True, cure=_CURE)
    write_atomically(folder / _MANIFEST, json.dumps({**header, "files": {}}))
    return store, {}


def _add(writer: Writer, path: Path, name: str, listener: Listener, encoding: str | None) -> list[str]:
    warnings = []

    def warn(message: str) -> None:
        warnings.append(message)
        listener.warn(message)

    for document in read_documents(path, name, warn, encoding=encoding):
        writer.add(document, file=printable(path))
        listener.on_document()
    return warnings


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / _MANIFEST).read_bytes())
        is_whole = all(entry.keys() == {"stamp", "warnings"} for entry in manifest["files"].values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
    return manifest if is_whole else {}


def _stamp(path: Path) -> list[int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
