"""One thread for the models, which requests share in turn."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")
Value = TypeVar("Value")


class Scheduler(Generic[Task, Result]):
    """Fills each batch with one task from each waiting request, round and round, so that none waits for another's end.

    `work` gives a result for each task of a batch. All methods are for the event loop's thread.
    """

    def __init__(self, work: Callable[[Sequence[Task]], Sequence[Result]], batch_size: int) -> None:
        self.batch_size = batch_size
        self._work = work
        self._thread = ThreadPoolExecutor(1, "claimgraph-models")
        self._waiting: dict[object, deque[tuple[Task, asyncio.Future[Result]]]] = {}
        self._running: asyncio.Task[None] | None = None

    def submit(self, request: object, task: Task) -> asyncio.Future[Result]:
        """Cancelling the future withdraws the task, unless its batch has begun."""
        future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(request, deque()).append((task, future))
        if self._running is None or self._running.done():
            self._running = asyncio.create_task(self._run())
        return future

    async def call(self, function: Callable[[], Value]) -> Value:
        """Run a function on the models' thread, between batches."""
        return await asyncio.wrap_future(self._thread.submit(function))

    async def _run(self) -> None:
        while batch := self._next_batch():
            await self._settle(batch)

    def _next_batch(self) -> list[tuple[Task, asyncio.Future[Result]]]:
        batch: list[tuple[Task, asyncio.Future[Result]]] = []
        while self._waiting and len(batch) < self.batch_size:
            request = next(iter(self._waiting))
            tasks = self._waiting.pop(request)
            task, future = tasks.popleft()
            if not future.cancelled():
                batch.append((task, future))
            if tasks:
                self._waiting[request] = tasks
        return batch

    async def _settle(self, batch: Sequence[tuple[Task, asyncio.Future[Result]]]) -> None:
        try:
            results = await self.call(lambda: self._work([task for task, _ in batch]))
        except Exception as error:
            for task, future in batch:
                if future.cancelled():
                    continue
                if len(batch) == 1:
                    future.set_exception(error)
                else:  # Only the request that caused the failure should see it.
                    await self._settle([(task, future)])
            return
        for (_, future), result in zip(batch, results, strict=True):
            if not future.cancelled():
                future.set_result(result)
