"""One review's SQLite file. A change is on the disk before its block ends, and a kill leaves all of it or none."""

import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from claimgraph.core.errors import ClaimgraphError, InputError, UnavailableError
from claimgraph.core.records import Document
from claimgraph.server.desk.records import Entry, Review, Snapshot, Source

FORMAT = 1

_TABLES = (
    "CREATE TABLE revision (number INTEGER, changed TEXT)",
    "CREATE TABLE review (review TEXT)",
    "CREATE TABLE original (data BLOB)",
    "CREATE TABLE sources (name TEXT PRIMARY KEY, source TEXT, documents BLOB, data BLOB)",
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, entry TEXT)",
)
_REVIEW, _SOURCE, _ENTRY = TypeAdapter(Review), TypeAdapter(Source), TypeAdapter(Entry)
_DOCUMENTS = TypeAdapter(list[Document])
_entry = lru_cache(4096)(_ENTRY.validate_json)


class Database:
    """Without a path, it is held in memory. Threads may share it."""

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        self.path, self._lock = path, threading.RLock()
        with self._explained():
            self._connection = sqlite3.connect(path or ":memory:", 30, isolation_level=None, check_same_thread=False)
            self._run("PRAGMA secure_delete = ON")
            self._run("PRAGMA synchronous = FULL")
            if create:
                self._create()
            elif (found := self._one("PRAGMA user_version")) != FORMAT:
                cure = "Upgrade claimgraph to open it." if found > FORMAT else "Delete it."
                raise InputError(f"{path} has format {found}, and this version reads format {FORMAT}. {cure}")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def change(self) -> Iterator[None]:
        """Every write needs one, and what is read within it stays true until it ends."""
        with self._transaction("IMMEDIATE"):
            yield
            self._run("UPDATE revision SET number = number + 1, changed = ?", _now())

    def snapshot(self) -> Snapshot:
        with self._transaction():
            entries = [_entry(own) for (own,) in self._run("SELECT entry FROM entries")]
            entries.sort(key=lambda entry: (entry.is_removed, entry.claim.start, entry.id))
            return Snapshot(self.revision()[0], self.review(), self.sources(), entries)

    def revision(self) -> tuple[int, str]:
        """Its number, and the time of the last change."""
        number, changed = self._run("SELECT number, changed FROM revision")[0]
        return number, changed

    def review(self) -> Review:
        with self._explained():
            return _REVIEW.validate_json(self._one("SELECT review FROM review"))

    def put_review(self, review: Review) -> None:
        self._run("UPDATE review SET review = ?", _REVIEW.dump_json(review).decode())

    def original(self) -> bytes | None:
        data: bytes | None = self._one("SELECT data FROM original")
        return data

    def put_original(self, data: bytes | None) -> None:
        self._run("UPDATE original SET data = ?", data)

    def entry(self, id: int) -> Entry:
        if (found := self._one("SELECT entry FROM entries WHERE id = ?", id)) is None:
            raise InputError("That sentence is no longer in the text. Choose another.")
        return _entry(found)

    def put_entry(self, entry: Entry) -> None:
        self._run("REPLACE INTO entries VALUES (?, ?)", entry.id, _ENTRY.dump_json(entry).decode())

    def put_entries(self, entries: Iterable[Entry]) -> None:
        self._run("DELETE FROM entries")
        for entry in entries:
            self.put_entry(entry)

    def sources(self) -> list[Source]:
        return [_SOURCE.validate_json(own) for (own,) in self._run("SELECT source FROM sources ORDER BY name")]

    def data(self, name: str) -> bytes | None:
        data: bytes | None = self._one("SELECT data FROM sources WHERE name = ?", name)
        return data

    def documents(self, name: str) -> list[Document]:
        packed = self._one("SELECT documents FROM sources WHERE name = ?", name)
        return _DOCUMENTS.validate_json(zlib.decompress(packed)) if packed else []

    def put_source(self, source: Source, data: bytes | None, documents: Sequence[Document] = ()) -> None:
        packed = zlib.compress(_DOCUMENTS.dump_json(list(documents)), 1)
        self._run(
            "REPLACE INTO sources VALUES (?, ?, ?, ?)", source.name, _SOURCE.dump_json(source).decode(), packed, data
        )

    def remove_source(self, name: str) -> None:
        self._run("DELETE FROM sources WHERE name = ?", name)

    def _create(self) -> None:
        with self._transaction("IMMEDIATE"):
            for table in _TABLES:
                self._run(table)
            self._run(f"PRAGMA user_version = {FORMAT}")
            self._run("INSERT INTO revision VALUES (0, ?)", _now())
            self._run("INSERT INTO review VALUES ('{}')")
            self._run("INSERT INTO original VALUES (NULL)")

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._connection.execute(statement, values).fetchall()

    def _one(self, statement: str, *values: object) -> Any:
        return next((row[0] for row in self._run(statement, *values)), None)

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[None]:
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield
                return
            self._run(f"BEGIN {kind}")
            with self._connection:
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValidationError) as error:
            raise _explanation(error, self.path) from error


def _explanation(error: Exception, path: Path | None) -> ClaimgraphError:
    name, folder = getattr(error, "sqlite_errorname", ""), path.parent if path else "memory"
    if isinstance(error, sqlite3.ProgrammingError) or name == "SQLITE_READONLY_DBMOVED":
        return InputError("This review has been deleted. Start a new one.")
    if not isinstance(error, sqlite3.OperationalError):
        return InputError(f"{path} is damaged. Restore it from a backup, or delete it.")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        problem = f"The disk that holds {folder} is full, or cannot be written. Free some space"
    else:
        problem = f"The review in {folder} cannot be written ({error}). Check that folder's space and permissions"
    return UnavailableError(f"{problem}, and try again. The last change is not saved; all before it is.")


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
