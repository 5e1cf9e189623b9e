"""One source's folder in the cache: an index, and a manifest that holds each file's stamp.

A file is marked as changed in the manifest before the index is touched, so a kill at any moment only causes some files
to be read again.
"""

import json
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypedDict

from filelock import BaseFileLock, FileLock

from claimgraph.core.errors import InputError
from claimgraph.core.files import write_atomically
from claimgraph.index.stores.embedded import EmbeddedStore

_MANIFEST = ".manifest.json"  # Hidden, like the locks, so that a cache inside a source folder is not read as evidence.
_CURE = "It is only a cache: run `claimgraph cache clear`, and try again."


class Entry(TypedDict):
    stamp: list[int] | None
    warnings: list[str]


class Cached:
    """Both `header` and `files` are empty if the manifest is damaged. To change anything, make it under the lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.header = _read_manifest(folder)
        self.files: dict[str, Entry] = self.header.pop("files", {})

    def open(self, header: dict[str, Any]) -> EmbeddedStore:
        """A new store if this one is damaged, or was made under another header."""
        index = self.folder / "index"
        if all(self.header.get(key) == value for key, value in header.items()) and (index / "meta.json").exists():
            try:
                return EmbeddedStore.open(index, cure=_CURE)
            except InputError:
                pass
        self.delete()
        store = EmbeddedStore.open(index, create=True, cure=_CURE)
        self.header, self.files = header, {}
        self.save()
        return store

    def forget(self, store: EmbeddedStore, files: Collection[str]) -> None:
        """Takes the files' text off the disk. The manifest has them as changed until the next `save`."""
        self.files |= {file: Entry(stamp=None, warnings=[]) for file in files}
        self.save()
        with store.write() as writer:
            for file in files:
                writer.remove_file(file)
        store.purge()
        for file in files:
            del self.files[file]

    def save(self) -> None:
        write_atomically(self.folder / _MANIFEST, json.dumps({**self.header, "files": self.files}))

    def delete(self) -> None:
        (self.folder / _MANIFEST).unlink(missing_ok=True)
        if self.folder.exists():
            shutil.rmtree(self.folder)


def lock(folder: Path) -> BaseFileLock:
    return FileLock(folder.with_name(f".{folder.name}.lock"))


def stamp(path: Path) -> list[int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / _MANIFEST).read_bytes())
        is_whole = all(entry.keys() == {"stamp", "warnings"} for entry in manifest["files"].values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}
    return manifest if is_whole else {}
