"""The reviews of one server, and the work on each."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from claimgraph.readers.names import printable
from claimgraph.readers.single import open_stored
from claimgraph.reports.paths import ShortPaths
from claimgraph.server import limits
from claimgraph.server.desk import changes
from claimgraph.server.desk.database import Database
from claimgraph.server.desk.exports import as_report
from claimgraph.server.desk.shelf import Shelf
from claimgraph.server.desk.sources import ServerEvidence, is_from
from claimgraph.server.desk.views import review_view
from claimgraph.server.desk.work import Work
from claimgraph.server.service import Service

_MOST_INDEXES = 4


class Desk:
    """With no `folder`, nothing is written to disk."""

    def __init__(self, service: Service, folder: Path | None) -> None:
        self.service = service
        self.shelf = Shelf(folder)
        self.server = ServerEvidence(service.checker.corpus)
        self._works: dict[str, Work] = {}
        self._started = time.time()

    async def work(self, id: str) -> Work:
        """Idle ones are let go, since each holds an index. Sources that a killed server left waiting are read now."""
        database = await self.service.in_thread(lambda: self.shelf.get(id))
        if (work := self._works.pop(id, None)) is None:
            work = Work(self.service, database, self.server)
            work.read()
        self._works[id] = work
        for other in list(self._works)[:-_MOST_INDEXES]:
            if not self._works[other].is_busy:
                del self._works[other]
        return work

    async def delete(self, id: str) -> None:
        if work := self._works.pop(id, None):
            work.stop()
        await self.service.in_thread(lambda: self.shelf.delete(id))

    async def view(self, work: Work, since: int | None = None) -> dict[str, Any]:
        """The status is taken first, so that a check never seems done before its last verdict shows."""

        def review() -> dict[str, Any] | None:
            if work.database.revision()[0] == since:
                return None
            snapshot = work.database.snapshot()
            report = ShortPaths(self.server.corpus.sources).report(as_report(snapshot, self.server))
            return review_view(snapshot, self.server.fingerprint(snapshot), report)

        return {"status": work.status(), "review": await self.service.in_thread(review)}

    def review_of(self, path: Path) -> str:
        """The id of the review of this very file, which is made if there is none."""
        with open_stored(path) as (file, _):
            data = file.read_bytes()
        fingerprint = changes.fingerprint(data)
        for id in (own["id"] for own in self.shelf.listed(()) if own["changed"]):
            if self.shelf.get(id).review().file == fingerprint:
                return id
        id = self.shelf.create()
        try:
            changes.take_file(self.shelf.get(id), printable(path.name), data)
        except Exception:
            self.shelf.delete(id)
            raise
        return id

    def data(self, database: Database) -> Callable[[str], bytes | None]:
        """Gives the bytes of a source that an index named: an upload, or a file that is as the server read it."""

        def read(source: str) -> bytes | None:
            if any(is_from(source, own.name) for own in database.sources()):
                return database.data(source)
            with suppress(OSError, ValueError):
                status = Path(source).stat()
                if status.st_mtime < self._started and status.st_size <= limits.MAX_UPLOAD_BYTES:
                    return Path(source).read_bytes()
            return None

        return read
