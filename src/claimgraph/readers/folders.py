"""Finds the files to read in a folder."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from claimgraph.core.errors import InputError
from claimgraph.core.files import INDEX_MARKER
from claimgraph.readers.decoding import is_text
from claimgraph.readers.names import Selection, is_clutter, printable, split_name

_FOLDER_MARKERS = {INDEX_MARKER, "pyvenv.cfg", "conda-meta"}
_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\x1f\x8b", b"BZh")


def find_files(path: Path, warn: Callable[[str], None]) -> Iterator[tuple[Path, str]]:
    """Each file to read and its name, in sorted order. The name is its path from the folder, or its own name."""
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{printable(path)} does not exist. Check the path.") from None
    except OSError as error:
        raise InputError(cannot_open(path, error)) from None
    if not stat.S_ISDIR(mode):
        yield path, printable(path.name)
        return
    if os.path.exists(path / INDEX_MARKER):  # noqa: PTH110  Path.exists raises in an unreadable folder.
        warn(f"{printable(path)} is an index, not a folder of documents. Give it with --index.")
        return
    selection = Selection(printable(path), warn)
    for file in _walk(path, warn):
        name = printable(file.relative_to(path).as_posix())
        if not split_name(name)[1] and _is_binary(file):
            selection.leave_out(name)
        elif selection.accepts(name, printable(file)):
            yield file, name
    selection.report()


def cannot_open(path: Path, error: OSError) -> str:
    return f"{printable(path)} cannot be opened ({error.strerror or error}). Check the path and its permissions."


def _walk(root: Path, warn: Callable[[str], None]) -> Iterator[Path]:
    """Regular files, depth first. A linked folder is entered once, and not if it lies in or above the root."""
    real_root = root.resolve()
    seen: set[Path] = set()
    pending = [root]
    while pending:
        path = pending.pop()
        try:
            mode = path.stat().st_mode
            if stat.S_ISDIR(mode) and (real := path.resolve()) not in seen:
                if path != root and path.is_symlink() and _on_one_line(real, real_root):
                    continue
                seen.add(real)
                pending.extend(reversed(_entries(path, is_root=path == root)))
        except OSError as error:
            warn(cannot_open(path, error))
            continue
        if stat.S_ISREG(mode):
            yield path


def _on_one_line(first: Path, second: Path) -> bool:
    return first.is_relative_to(second) or second.is_relative_to(first)


def _entries(folder: Path, *, is_root: bool) -> list[Path]:
    names = sorted(path.name for path in folder.iterdir())
    if not is_root and not _FOLDER_MARKERS.isdisjoint(names):
        return []
    return [folder / name for name in names if not is_clutter(name)]


def _is_binary(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            head = stream.read(4096)
    except OSError:
        return False  # Its reader reports it.
    return not (head.startswith(_SIGNATURES) or is_text(head))
