"""Runs the API under uvicorn."""

import asyncio
import socket
from collections.abc import Callable

import uvicorn

from claimgraph.server.app import make_app
from claimgraph.server.desk.desk import Desk

DRAIN_SECONDS = 60


class Server:
    """Answers while the models load. On SIGTERM or Ctrl-C it takes no more requests, and finishes those in hand."""

    def __init__(self, desk: Desk, *, queue: int, token: str | None) -> None:
        self._service = desk.service
        config = uvicorn.Config(
            make_app(desk, queue=queue, token=token),
            log_level="warning",
            lifespan="off",
            ws="none",
            server_header=False,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        """Serve until stopped. If the models cannot be loaded, their error is raised."""
        asyncio.run(self._run(listener, on_ready))

    def stop(self) -> None:
        self._uvicorn.should_exit = True

    async def _run(self, listener: socket.socket, on_ready: Callable[[], None]) -> None:
        async def warm() -> None:
            try:
                await self._service.warm()
            except Exception:
                self.stop()
                raise
            on_ready()

        warming = asyncio.create_task(warm())
        await self._uvicorn.serve([listener])
        if warming.done():
            warming.result()
