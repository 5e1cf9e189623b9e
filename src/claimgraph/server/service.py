"""What HTTP and MCP both offer: verdicts and reports, worked out without holding up the event loop."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar, cast

from claimgraph.batch.claims import RESULT_FORMAT
from claimgraph.checker import Checker
from claimgraph.claims.claims import Claim, split_claims
from claimgraph.claims.draft import Draft, text_draft
from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.records import Evidence, Verdict
from claimgraph.core.results import CheckedClaim, Report, Skipped
from claimgraph.evidence.cases import Job
from claimgraph.index.sources import text_store
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.index.stores.protocol import Store
from claimgraph.server import limits
from claimgraph.server.scheduler import Scheduler
from claimgraph.server.uploads import Read, Upload, read_uploads

Value = TypeVar("Value")

# Small on a CPU, since a new request waits for the batch in hand and then for its own.
_CPU_BATCH_CLAIMS = 4
_GPU_BATCH_CLAIMS = 32
_READERS = 2
_SAMPLE = "The mill opened in 1902."


@dataclass(frozen=True)
class Wanted:
    """The evidence that a request brings, and whether the server's own sources and Wikipedia join it."""

    texts: Sequence[str] | None = None
    files: Sequence[Upload] = field(default=(), repr=False)
    sources: bool = True
    wikipedia: bool = True


class Grounds(NamedTuple):
    """The evidence, ready to search, and what of it could not be read."""

    stores: Sequence[Store]
    wikipedia: bool
    unread: Sequence[str]


class Checking(NamedTuple):
    """A text that is ready for the models."""

    draft: Draft
    claims: Sequence[Claim]
    skipped: Sequence[Skipped]
    grounds: Grounds


_Task = tuple[str | Claim, Job | Verdict]


class Service:
    """`own_texts` counts the checker's `--evidence` texts, whose ids a request's must not repeat.

    `threads` bounds the requests that can be splitting, indexing or waiting for Wikipedia at one time.
    """

    def __init__(self, checker: Checker, *, own_texts: int = 0, threads: int = 64) -> None:
        self.checker = checker
        self.is_warm = False
        self.claims_checked = 0
        self._own_texts = own_texts
        self._scheduler = Scheduler(self._work, _CPU_BATCH_CLAIMS)
        self._threads = ThreadPoolExecutor(threads, "claimgraph-requests")
        self._readers = asyncio.Semaphore(_READERS)

    async def warm(self) -> None:
        """Load the models, and run them once."""
        if not self.is_warm:
            await self._scheduler.call(self._warm)

    async def verify(self, claims: Sequence[str], wanted: Wanted) -> list[dict[str, Any]]:
        """Rows as `verify --json` prints them."""
        if not claims:
            raise InputError('There is no claim. Give at least one, such as "The mill opened in 1902."')
        limits.check_limit(len(claims), limits.MAX_CLAIMS, "The request", "claims", "Send them in several.")
        for number, claim in enumerate(claims, 1):
            limits.check_limit(len(claim), MAX_CLAIM_CHARACTERS, f"Claim {number}", "characters", "Split it.")
        grounds = await self._grounds(wanted, await self._read(None, wanted))
        async with aclosing(self._verdicts(claims, grounds)) as verdicts:
            rows = [verdict.to_dict() async for verdict in verdicts]
        return [{"id": number, **row, "format": RESULT_FORMAT} for number, row in enumerate(rows, 1)]

    async def check(
        self,
        text: str | Upload,
        question: str | None,
        wanted: Wanted,
        progress: Callable[[int, int], Awaitable[None]] | None = None,
    ) -> Report:
        """`progress` is told how many claims are done, and of how many."""
        checking, claims = await self.begin(text, question, wanted), []
        async with aclosing(self.checked_claims(checking)) as arriving:
            async for claim in arriving:
                claims.append(claim)
                if progress:
                    await progress(len(claims), len(checking.claims))
        return await self.report(checking, claims)

    async def begin(self, text: str | Upload, question: str | None, wanted: Wanted) -> Checking:
        """Read the files and split the text. All that is wrong with a request is raised here."""
        limits.check_limit(len(question or ""), MAX_CLAIM_CHARACTERS, "The question", "characters", "Shorten it.")
        if isinstance(text, str):
            limits.check_text(text)
        read = await self._read(None if isinstance(text, str) else text, wanted)
        draft = read.draft or await self.in_thread(lambda: text_draft(cast(str, text)))
        claims, skipped = await self.in_thread(lambda: split_claims(draft, question))
        limits.check_limit(len(claims), limits.MAX_CLAIMS, "The text", "claims", "Send it in parts.")
        return Checking(draft, claims, skipped, await self._grounds(wanted, read))

    def checked_claims(self, checking: Checking) -> AsyncGenerator[CheckedClaim, None]:
        return cast(AsyncGenerator[CheckedClaim, None], self._verdicts(checking.claims, checking.grounds))

    async def report(self, checking: Checking, claims: Sequence[CheckedClaim]) -> Report:
        report = await self.in_thread(lambda: self.checker._report(checking.draft, claims, checking.skipped))
        return replace(report, unread=(*checking.draft.unread, *checking.grounds.unread))

    async def search(self, query: str, k: int, wanted: Wanted) -> list[Evidence]:
        grounds = await self._grounds(wanted, await self._read(None, wanted))
        site = self.checker._wikipedia if grounds.wikipedia else None
        return await self.in_thread(
            lambda: Checker._from_stores(grounds.stores, None, wikipedia=site).search(query, k=k)
        )

    async def in_thread(self, function: Callable[[], Value]) -> Value:
        return await asyncio.wrap_future(self._threads.submit(function))

    async def _read(self, text: Upload | None, wanted: Wanted) -> Read:
        texts = wanted.texts or ()
        limits.check_limit(len(texts), limits.MAX_EVIDENCE_TEXTS, "The evidence", "texts", "Join some, or send fewer.")
        limits.check_evidence(sum(map(len, texts)))
        if text is None and not wanted.files:
            return Read()
        async with self._readers:
            return await read_uploads(text, wanted.files)

    async def _grounds(self, wanted: Wanted, read: Read) -> Grounds:
        stores = list(self.checker._stores) if wanted.sources else []
        if (texts := wanted.texts) is not None:
            stores.append(await self.in_thread(lambda: text_store(texts, first=self._own_texts + 1)))
        if read.documents:
            stores.append(await self.in_thread(lambda: EmbeddedStore.in_memory(read.documents)))
        wikipedia = wanted.wikipedia and self.checker._wikipedia is not None
        if not stores and not wikipedia:
            raise InputError(
                f"No document could be read. {read.unread[0]}"
                if read.unread
                else 'There is no evidence. Send some as "evidence", or start the server with --source, --index or '
                "--wikipedia."
            )
        return Grounds(stores, wikipedia, [*(self.checker._unread if wanted.sources else ()), *read.unread])

    async def _verdicts(self, claims: Sequence[str | Claim], grounds: Grounds) -> AsyncGenerator[Verdict, None]:
        """In order. Only two batches' worth are under way at a time, and closing the generator withdraws them."""
        await self.warm()
        request = asyncio.Lock()

        async def verdict(claim: str | Claim) -> Verdict:
            wording = claim if isinstance(claim, str) else claim.wording
            async with request:
                job = await self.in_thread(
                    lambda: self.checker._job(wording, grounds.stores, wikipedia=grounds.wikipedia)
                )
            return await self._scheduler.submit(request, (claim, job))

        under_way: deque[asyncio.Task[Verdict]] = deque()
        try:
            for claim in claims:
                under_way.append(asyncio.create_task(verdict(claim)))
                if len(under_way) >= 2 * self._scheduler.batch_size:
                    yield await under_way.popleft()
            while under_way:
                yield await under_way.popleft()
        finally:
            for task in under_way:
                task.cancel()

    def _work(self, tasks: Sequence[_Task]) -> list[Verdict]:
        """A claim given by itself is verified; one from a text is checked."""
        of_texts = [(claim, job) for claim, job in tasks if isinstance(claim, Claim)]
        checked = iter(self.checker._check([claim for claim, _ in of_texts], [job for _, job in of_texts]))
        verified = iter(self.checker._verify([job for claim, job in tasks if isinstance(claim, str)]))
        self.claims_checked += len(tasks)
        return [next(verified if isinstance(claim, str) else checked) for claim, _ in tasks]

    def _warm(self) -> None:
        if self.checker._load().runtime.device.type != "cpu":
            self._scheduler.batch_size = _GPU_BATCH_CLAIMS
        (claim,), _ = split_claims(text_draft(_SAMPLE))
        job = self.checker._job(_SAMPLE, [text_store([_SAMPLE])], wikipedia=False)
        self.checker._verify([job])
        self.checker._check([claim], [job])
        self.is_warm = True
