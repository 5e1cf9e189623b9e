"""The web page: its files, and the stream of verdicts that fills it."""

import json
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from jinja2 import Environment, PackageLoader, Template
from starlette.exceptions import HTTPException

from claimgraph.core.errors import ClaimgraphError
from claimgraph.core.results import CheckedClaim, Report
from claimgraph.reports import html
from claimgraph.reports.claim_review import render_claim_review
from claimgraph.reports.table import render_csv
from claimgraph.server.bodies import read_check
from claimgraph.server.errors import as_http_error
from claimgraph.server.service import Checking, Service

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def add_page(app: FastAPI, service: Service) -> None:
    own = {file.name: file.read_text(encoding="utf-8") for file in (files(__package__) / "static").iterdir()}
    assets = {**own, "report.css": html.stylesheet(), "report.js": html.script()}

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(template("page.html").render())

    @app.get("/static/{name}", include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in assets:
            raise HTTPException(404)
        return Response(assets[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])

    @app.post("/page/check", include_in_schema=False)
    async def check(request: Request) -> Response:
        checking = await service.begin(*await read_check(request))
        return StreamingResponse(_events(service, checking), media_type="application/x-ndjson")


@cache
def template(name: str) -> Template:
    loader = PackageLoader(__package__)
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True).get_template(name)


async def _events(service: Service, checking: Checking) -> AsyncIterator[str]:
    """A line for the waiting text, one for each claim, and one for the report or for what went wrong."""
    claims: list[CheckedClaim] = []
    named = service.checker.corpus.sources
    try:
        waiting = await service.in_thread(partial(service.checker.report, *checking, ()))
        view = await service.in_thread(partial(html.render_view, waiting, checking.text.claims, named))
        yield _line("start", html=view, claims=len(checking.text.claims))
        async with aclosing(service.checked_claims(checking)) as arriving:
            async for claim in arriving:
                claims.append(claim)
                yield _line("claim", html=html.render_claim(claim, len(claims), named))
        yield await service.in_thread(partial(_finished, await service.report(checking, claims), named))
    except Exception as error:  # The status has been sent, so the error must travel in the stream.
        if not isinstance(error, ClaimgraphError):
            logging.getLogger("uvicorn.error").exception("A check failed")
        yield _line("error", detail=as_http_error(error).detail)


def _finished(report: Report, named: Sequence[Path]) -> str:
    """The downloads come along, so that the server need keep nothing."""
    downloads = {
        "html": html.render_report(report, named),
        "json": json.dumps(report.to_dict()) + "\n",
        "csv": "".join(render_csv([(None, report, None)], named)),
        "jsonld": render_claim_review(report, named),
    }
    return _line("report", html=html.render_view(report, (), named), downloads=downloads)


def _line(event: str, **fields: Any) -> str:
    return json.dumps({"event": event, **fields}) + "\n"
