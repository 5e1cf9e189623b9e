"""What every HTTP request passes through: access, the limit on its body, the queue, and the watch on its client."""

import asyncio
from collections import deque
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from claimgraph.server import limits
from claimgraph.server.access import check_access
from claimgraph.server.errors import error_response
from claimgraph.server.service import Service

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_RETRY = {"Retry-After": "2"}
_LINGER_SECONDS = 5


class Places:
    """The bounded queue: a request holds a place from its first byte to its answer's last."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.taken = 0

    def __enter__(self) -> None:
        if self.taken >= self.limit:
            raise HTTPException(429, "The server is busy: its queue is full. Try again shortly.", _RETRY)
        self.taken += 1

    def __exit__(self, *_: object) -> None:
        self.taken -= 1


class Gate:
    def __init__(self, app: ASGIApp, service: Service, places: Places, token: str | None) -> None:
        self._app = app
        self._service = service
        self._places = places
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange, headers = _Exchange(scope, receive, send), Headers(scope=scope)
        is_post, path = scope["method"] == "POST", scope["path"]
        try:
            is_public = not is_post and (path == "/api/health" or not path.startswith("/api/"))
            check_access(headers, self._token, is_public=is_public)
            if not is_post:
                await self._app(scope, receive, exchange.send)
                return
            limit = _size_limit(path, headers)
            _check_size(int(headers.get("content-length", 0)), limit)
            if not (self._service.is_warm or path.startswith(limits.DESK)):
                raise HTTPException(503, "The models are still loading. Try again shortly.", _RETRY)
            with self._places:
                await exchange.read_body(limit)
                await exchange.answer(self._app)
        except HTTPException as error:
            await exchange.refuse(error)
        except ClientDisconnect:
            pass
        except asyncio.CancelledError:  # The time for draining has run out. uvicorn would print a traceback.
            if not exchange.is_answered:
                await exchange.refuse(HTTPException(503, "The server is stopping. Try again when it is back.", _RETRY))


class _Exchange:
    """One request and its answer."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.is_answered = False
        self._scope = scope
        self._receive = receive
        self._send = send
        self._body: deque[Message] = deque()
        self._is_received = False

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.is_answered = True
            MutableHeaders(scope=message).update(_HEADERS)
        await self._send(message)

    async def read_body(self, limit: int) -> None:
        size = 0
        try:
            async with asyncio.timeout(limits.MAX_SENDING_SECONDS):
                while not self._is_received:
                    self._body.append(await self._next())
                    size += len(self._body[-1].get("body", b""))
                    _check_size(size, limit)
        except TimeoutError:
            message = f"The request took over {limits.MAX_SENDING_SECONDS} seconds to arrive. Send less at a time."
            raise HTTPException(408, message, {"Connection": "close"}) from None

    async def answer(self, app: ASGIApp) -> None:
        """Run the app, and cancel it if the client leaves."""

        async def replay() -> Message:
            await asyncio.sleep(0)  # Other requests run between the pieces of a form that is being parsed.
            return self._body.popleft() if self._body else await asyncio.Future()

        work = asyncio.ensure_future(app(self._scope, replay, self.send))
        left = asyncio.ensure_future(self._receive())
        try:
            await asyncio.wait([work, left], return_when=asyncio.FIRST_COMPLETED)
        finally:
            left.cancel()
            work.cancel()
            with suppress(asyncio.CancelledError):
                await work

    async def refuse(self, error: HTTPException) -> None:
        """Answer at once, then discard what still comes: a socket closed on unread bytes loses the answer."""
        self._body.clear()
        response = error_response(error)
        await self.send({"type": "http.response.start", "status": error.status_code, "headers": response.raw_headers})
        await self.send({"type": "http.response.body", "body": response.body, "more_body": True})
        with suppress(TimeoutError, ClientDisconnect):
            async with asyncio.timeout(_LINGER_SECONDS):
                while not self._is_received:
                    await self._next()
        await self.send({"type": "http.response.body"})

    async def _next(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        self._is_received = not message.get("more_body")
        return message


def _size_limit(path: str, headers: Headers) -> int:
    kind = headers.get("content-type", "").lower()
    if path.startswith(limits.DESK) and kind == "application/octet-stream":
        return limits.MAX_UPLOAD_BYTES
    return limits.MAX_FORM_BYTES if kind.startswith("multipart/form-data") else limits.MAX_JSON_BYTES


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is past the limit of {limit // 2**20} MiB. Send less at a time.")
