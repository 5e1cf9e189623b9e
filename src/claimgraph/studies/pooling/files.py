"""The files of a data set's folder."""

from pathlib import Path

from claimgraph.core.errors import InputError
from claimgraph.readers.folders import cannot_open
from claimgraph.readers.names import is_clutter


def files_in(folder: Path) -> list[Path]:
    """By name, so that a plain file comes before its packed copy."""
    try:
        return sorted(path for path in folder.iterdir() if not (path.is_dir() or is_clutter(path.name)))
    except OSError as error:
        raise InputError(cannot_open(folder, error)) from None
