"""Where reviews are kept: a file for each in one folder, or with no folder, in memory."""

import re
import secrets
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from starlette.exceptions import HTTPException

from claimgraph.core.errors import ClaimgraphError, UnavailableError
from claimgraph.server import limits
from claimgraph.server.desk.database import Database

_ID = re.compile(r"[0-9a-f]{32}")


class Shelf:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._open: dict[str, Database] = {}
        self._used: dict[str, float] = {}
        self._lock = threading.RLock()

    def create(self) -> str:
        id = secrets.token_hex(16)
        with self._lock:
            if self.folder is None:
                self.expire()
                cure = "Delete one, or ask the server's operator for --reviews."
                limits.check_limit(len(self._open) + 1, limits.MAX_HELD_REVIEWS, "The server", "reviews", cure)
            self._open[id], self._used[id] = self._new(self._path(id)), time.monotonic()
        return id

    def get(self, id: str) -> Database:
        with self._lock:
            path = self._path(id)
            if not (path.exists() if path else id in self._open):
                raise HTTPException(404, "This review has been deleted, or was never kept here. Start a new one.")
            if id not in self._open:
                self._open[id] = Database(path)
            self._used[id] = time.monotonic()
            return self._open[id]

    def delete(self, id: str) -> None:
        with self._lock:
            if id in self._open:
                self._open.pop(id).close()
            if path := self._path(id):
                path.unlink(missing_ok=True)
                path.with_name(f"{path.name}-journal").unlink(missing_ok=True)

    def expire(self) -> None:
        with self._lock:
            for id in list(self._open) if self.folder is None else ():
                if time.monotonic() - self._used[id] > limits.MAX_HELD_SECONDS:
                    self.delete(id)

    def listed(self, known: Collection[str]) -> list[dict[str, str]]:
        """The latest first. Those in memory are several people's, so each sees only those whose ids are `known`."""
        return sorted(self._summaries(known), key=lambda own: own["changed"], reverse=True)

    def _summaries(self, known: Collection[str]) -> Iterator[dict[str, str]]:
        if self.folder is None:
            yield from (_summary(id, own) for id in known if (own := self._open.get(id)))
            return
        for path in self.folder.glob("[0-9a-f]" * 32 + ".sqlite"):
            try:
                with closing(Database(path)) as database:
                    yield _summary(path.stem, database)
            except ClaimgraphError as error:
                yield {"id": path.stem, "name": str(error), "changed": ""}

    def _path(self, id: str) -> Path | None:
        if not _ID.fullmatch(id):
            raise HTTPException(404, "That is not a review's address. Choose a review from the list.")
        return self.folder and self.folder / f"{id}.sqlite"

    def _new(self, path: Path | None) -> Database:
        try:
            if path:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
        except OSError as error:
            raise UnavailableError(
                f"A review cannot be saved in {self.folder}: {error.strerror}. "
                "Free some space, or start the server with another --reviews folder."
            ) from error
        try:
            return Database(path, create=True)
        except ClaimgraphError:
            if path:
                path.unlink()
            raise


def _summary(id: str, database: Database) -> dict[str, str]:
    return {"id": id, "name": database.review().name, "changed": database.revision()[1]}
