"""The HTTP API."""

from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from claimgraph.core.errors import ClaimgraphError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.version import __version__
from claimgraph.readers.names import FORMATS
from claimgraph.server import limits, schemas
from claimgraph.server.bodies import read_check, read_verify
from claimgraph.server.desk.desk import Desk
from claimgraph.server.desk.routes import desk_routes
from claimgraph.server.desk.views import GROUPS
from claimgraph.server.docs import add_docs
from claimgraph.server.errors import error_response, json_response
from claimgraph.server.gate import Gate, Places
from claimgraph.server.page import add_page

_DESCRIPTION = "Checks claims against evidence, and cites the sentences that decide."
_ERRORS = {
    400: "The body is not valid JSON, or not a valid form.",
    401: "The server has a token, and it is missing or wrong.",
    403: "The Host or the Origin is another site's.",
    408: "The body took too long to arrive.",
    413: "The request is past a limit.",
    415: "The Content-Type is wrong.",
    422: "A field is missing or wrong, a file cannot be read, or there is no evidence.",
    429: "The queue is full. See Retry-After.",
    503: "The models are loading, the server is stopping, or a source cannot be reached. See Retry-After.",
}
_LIMITS = {
    "json_bytes": limits.MAX_JSON_BYTES,
    "form_bytes": limits.MAX_FORM_BYTES,
    "unpacked_bytes": limits.MAX_UNPACKED_BYTES,
    "files": limits.MAX_FILES,
    "claims": limits.MAX_CLAIMS,
    "claim_characters": MAX_CLAIM_CHARACTERS,
    "text_characters": limits.MAX_REQUEST_TEXT_CHARACTERS,
    "evidence_texts": limits.MAX_EVIDENCE_TEXTS,
    "evidence_characters": limits.MAX_EVIDENCE_CHARACTERS,
}


def make_app(desk: Desk, *, queue: int, token: str | None) -> ASGIApp:
    app = FastAPI(title="claimgraph", version=__version__, description=_DESCRIPTION, docs_url=None, redoc_url=None)
    service, places = desk.service, Places(queue)
    for kind in (HTTPException, ClaimgraphError, Exception):
        app.add_exception_handler(kind, _on_error)

    @app.post("/api/verify", **_described(list[schemas.Verdict], schemas.VerifyRequest))
    async def verify(request: Request) -> Response:
        """A verdict for each claim, in order. One that could not be checked has a null `label` and an `error`."""
        return json_response(await service.verify(*await read_verify(request)))

    @app.post("/api/check", **_described(schemas.Report, schemas.CheckRequest, schemas.CheckForm))
    async def check(request: Request) -> Response:
        """Split a text into claims, and check each. Send a form to upload files."""
        report = await service.check(*await read_check(request))
        return await service.in_thread(lambda: json_response(report.to_dict()))

    loading: dict[int | str, Any] = {503: {"model": schemas.Health, "description": "The models are loading."}}

    @app.get("/api/health", response_model=schemas.Health, responses=loading, openapi_extra={"security": []})
    async def health() -> Response:
        """Ready once the models have loaded and run. It needs no token."""
        if service.is_warm:
            return json_response({"status": "ready", "ready": True})
        return json_response({"status": "loading", "ready": False}, 503, {"Retry-After": "2"})

    @app.get("/api/info")
    async def info() -> schemas.Info:
        """The server's evidence, load and limits."""
        return schemas.Info(
            version=__version__,
            sources=bool(service.checker.corpus.stores),
            wikipedia=service.checker.corpus.wikipedia is not None,
            requests=places.taken,
            queue=places.limit,
            claims_checked=service.claims_checked,
            limits=_LIMITS,
        )

    app.include_router(desk_routes(desk))
    add_page(app, groups=GROUPS, extensions=FORMATS, most_bytes=limits.MAX_UPLOAD_BYTES)
    add_docs(app)
    if token is not None:
        app.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        app.openapi()["security"] = [{"token": []}]
    return Gate(app, service, places, token)


async def _on_error(request: Request, error: Exception) -> Response:
    return error_response(error)


def _described(answer: Any, body: type[BaseModel], form: type[BaseModel] | None = None) -> dict[str, Any]:
    """A route's place in OpenAPI. It reads its own body, since FastAPI's errors repeat the input back at any length."""
    content = {"application/json": {"schema": body.model_json_schema()}}
    if form:
        content["multipart/form-data"] = {"schema": form.model_json_schema()}
    return {
        "response_model": answer,
        "responses": {status: {"model": schemas.Error, "description": text} for status, text in _ERRORS.items()},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }
