"""What goes on behind one review: reading its sources and checking its sentences. It outlasts a reload."""

import asyncio
import json
import logging
from collections.abc import Coroutine
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any

from claimgraph.core.errors import ClaimgraphError, InputError
from claimgraph.core.results import CheckedClaim
from claimgraph.server.desk.corrections import Correction, corrections
from claimgraph.server.desk.database import Database
from claimgraph.server.desk.records import Entry, Snapshot
from claimgraph.server.desk.sources import ReviewIndex, ServerEvidence, read_source
from claimgraph.server.errors import as_http_error
from claimgraph.server.service import Service


class Work:
    """All its methods are for the event loop's thread."""

    def __init__(self, service: Service, database: Database, server: ServerEvidence) -> None:
        self.database = database
        self.index = ReviewIndex(database, server)
        self._service, self._server = service, server
        self._reading: asyncio.Task[None] | None = None
        self._checking: asyncio.Task[None] | None = None
        self._has_more = False
        self._step = self._problem = ""

    @property
    def is_busy(self) -> bool:
        return _is_running(self._reading) or _is_running(self._checking)

    def status(self) -> dict[str, Any]:
        step = self._step if _is_running(self._reading) else ""
        is_checking = _is_running(self._checking)
        step = step or ("Loading the models" if is_checking and not self._service.is_warm else "")
        return {"step": step, "is_checking": is_checking, "problem": self._problem}

    def read(self) -> None:
        self._has_more = True
        if not _is_running(self._reading):
            self._step, self._problem = "Reading", ""
            self._reading = asyncio.create_task(self._told(self._read()))

    def check(self) -> None:
        self.stop()
        self.read()
        self._problem, self._checking = "", asyncio.create_task(self._told(self._check()))

    def stop(self) -> None:
        """The verdicts so far are already saved."""
        if self._checking:
            self._checking.cancel()
        self._checking = None

    async def corrections(self, id: int) -> list[Correction]:
        """One that was worked out is offered only if the sentence is then supported."""
        run = self._service.in_thread
        entry = await run(partial(self.database.entry, id))
        found = corrections(entry.verdict) if entry.verdict else []
        if not (found and entry.verdict and entry.verdict.working):
            return found
        ((old, new, _),) = found
        corpus = await run(lambda: self.index.corpus(self.database.snapshot()))
        mended = entry.claim._replace(wording=entry.claim.wording.replace(old, new), markers=())
        (verdict,) = [own async for own in self._service.verdicts([mended], corpus)]
        return found if verdict.outcome == "supported" else []

    async def _read(self) -> None:
        run = self._service.in_thread
        while self._has_more:
            self._has_more = False
            for source in await run(self.database.sources):
                if source.state == "waiting":
                    self._step = f"Reading {source.name}"
                    await run(partial(read_source, self.database, source, partial(setattr, self, "_step")))
            self._step = "Indexing the sources"
            await run(lambda: self.index.corpus(self.database.snapshot()))

    async def _check(self) -> None:
        run = self._service.in_thread
        await self._service.warm()
        while self._reading and _is_running(self._reading):
            await asyncio.shield(self._reading)
        if self._problem:
            return
        snapshot = await run(self._begin)
        if not (corpus := await run(lambda: self.index.corpus(snapshot))):
            raise InputError("There is no evidence to check the text against. Add a source that can be read.")
        evidence = self._server.fingerprint(snapshot)
        due = await run(lambda: [entry for entry in snapshot.entries if entry.is_due(evidence)])
        entries = iter(due)
        async with aclosing(self._service.verdicts([entry.claim for entry in due], corpus)) as verdicts:
            async for verdict in verdicts:
                await run(partial(self._keep, next(entries), verdict, snapshot))

    def _begin(self) -> Snapshot:
        """Other models or settings make every sentence due."""
        made_with = json.loads(json.dumps(self._service.checker.made_with()))  # As it is stored.
        with self.database.change():
            _, review, _, entries = self.database.snapshot()
            if review.made_with != made_with:
                self.database.put_review(replace(review, made_with=made_with))
                self.database.put_entries(replace(entry, checked_as="") for entry in entries)
            return self.database.snapshot()

    def _keep(self, asked: Entry, verdict: CheckedClaim, then: Snapshot) -> None:
        """The sentence may have moved or changed meanwhile, and a source may be gone."""
        with self.database.change():
            entry = self.database.entry(asked.id)
            if entry.claim.text == asked.claim.text and set(self.database.sources()).issuperset(then.read_sources):
                key = asked.key(self._server.fingerprint(then))
                self.database.put_entry(replace(entry, verdict=verdict, checked_as=key).moved(entry.claim))

    async def _told(self, work: Coroutine[None, None, None]) -> None:
        try:
            await work
        except Exception as error:
            if not isinstance(error, ClaimgraphError):
                logging.getLogger("uvicorn.error").exception("A review's work failed")
            self._problem = as_http_error(error).detail


def _is_running(task: asyncio.Task[None] | None) -> bool:
    return task is not None and not task.done()
