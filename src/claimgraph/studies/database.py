"""A table in the cache, for results that are too many and too small for a file each."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from claimgraph.core.errors import UnavailableError
from claimgraph.studies.cache import entry_path, warn_unwritable

_WAIT_SECONDS = 120


@contextmanager
def open_database(table: str, columns: str, key: str) -> Iterator[sqlite3.Connection]:
    """One that does not open is made again. Where the cache cannot be written, it is a temporary one."""
    path = entry_path(table, key, "sqlite")
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            database = _connect(str(path), table, columns)
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError:
            path.unlink()
            database = _connect(str(path), table, columns)
    except (OSError, sqlite3.Error) as error:
        warn_unwritable(error)
        database = _connect("", table, columns)
    try:
        with closing(database):
            yield database
    except sqlite3.Error as error:
        raise UnavailableError(
            f"The cache {path} cannot be used ({error}). Free some disk, or run `claimgraph cache clear`."
        ) from error


def _connect(name: str, table: str, columns: str) -> sqlite3.Connection:
    database = sqlite3.connect(name, _WAIT_SECONDS)
    try:
        database.executescript(
            "PRAGMA page_size = 32768; PRAGMA journal_mode = TRUNCATE;"
            f"BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS {table} ({columns}); COMMIT;"
        )
    except sqlite3.Error:
        database.close()
        raise
    return database
