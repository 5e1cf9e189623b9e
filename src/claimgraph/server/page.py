"""The web page and its files."""

from functools import cache
from importlib.resources import files

from fastapi import FastAPI, Response
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, Template
from starlette.exceptions import HTTPException

from claimgraph.reports import html

_MEDIA_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def add_page(app: FastAPI, **values: object) -> None:
    """`values` are for its template."""
    own = {file.name: file.read_text(encoding="utf-8") for file in (files(__package__) / "static").iterdir()}
    assets = {**own, "report.css": html.static("report.css", "verdict.css")}

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(template("page.html").render(values))

    @app.get("/static/{name}", include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in assets:
            raise HTTPException(404)
        return Response(assets[name], media_type=_MEDIA_TYPES[name.rpartition(".")[2]])


@cache
def template(name: str) -> Template:
    loader = PackageLoader(__package__)
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True).get_template(name)
