"""The page's own requests. They are no part of the public API, and may change in any release."""

from collections.abc import Awaitable, Callable
from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict

from claimgraph.core.errors import InputError
from claimgraph.reports.signoff import Choice
from claimgraph.reports.wording import visible
from claimgraph.server import limits
from claimgraph.server.bodies import read_json
from claimgraph.server.desk import changes, views
from claimgraph.server.desk.database import Database
from claimgraph.server.desk.desk import Desk
from claimgraph.server.desk.excerpts import excerpt, locate
from claimgraph.server.desk.exports import Format, export
from claimgraph.server.desk.sources import Clash, add_source, remove_source
from claimgraph.server.desk.work import Work
from claimgraph.server.errors import json_response
from claimgraph.server.page import template

_HITS = 8


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _Typed(_Body):
    """`was` is the value that its author last saw."""

    value: str | None
    was: str | None


class _Switched(_Body):
    value: bool
    was: bool


class _Decided(_Body):
    choice: Choice | None
    seen: str


class _Edited(_Body):
    text: str
    seen: str


class _Passage(_Body):
    document: str
    sentence: int
    key: str
    marked: list[list[int]] = []


class _Words(_Body):
    text: str


class _Known(_Body):
    ids: list[str]


Changed = Callable[..., Awaitable[Response]]


def desk_routes(desk: Desk) -> APIRouter:
    router = APIRouter(prefix=limits.DESK, include_in_schema=False)

    async def changed(
        id: str, change: Callable[[Database], object], then: Callable[[Work], None] | None = None
    ) -> Response:
        """Makes the change, starts the work that follows from it, and answers with the review."""
        work = await desk.work(id)
        await desk.service.in_thread(lambda: change(work.database))
        if then:
            then(work)
        return json_response(await desk.view(work))

    _add_reviews(router, desk)
    _add_text(router, changed)
    _add_sources(router, desk, changed)
    _add_sentences(router, desk, changed)
    return router


def _add_reviews(router: APIRouter, desk: Desk) -> None:
    run = desk.service.in_thread

    @router.post("/list")
    async def listed(request: Request) -> Response:
        known = (await read_json(request, _Known)).ids
        await run(desk.shelf.expire)
        folder = desk.shelf.folder
        return json_response({"folder": folder and str(folder), "reviews": await run(lambda: desk.shelf.listed(known))})

    @router.post("/new")
    async def new() -> Response:
        return json_response({"id": await run(desk.shelf.create)})

    @router.get("/{id}")
    async def review(id: str, since: int | None = None) -> Response:
        return json_response(await desk.view(await desk.work(id), since))

    @router.post("/{id}/delete")
    async def delete(id: str) -> Response:
        await desk.delete(id)
        return json_response({})

    @router.get("/{id}/export/{format}")
    async def exported(id: str, format: Format) -> Response:
        database, warnings = (await desk.work(id)).database, list[str]()
        data = await run(lambda: export(database, desk.server, format, warnings.append))
        return Response(data, headers={"X-Warning": " ".join(warnings)}, media_type="application/octet-stream")


def _add_text(router: APIRouter, changed: Changed) -> None:
    @router.post("/{id}/fields/{name}")
    async def field(id: str, name: Literal["title", "typed", "question", "evidence"], request: Request) -> Response:
        body = await read_json(request, _Typed)
        value = body.value if name == "typed" else body.value or ""
        return await changed(id, lambda own: changes.set_field(own, name, value, body.was))

    @router.post("/{id}/switches/{name}")
    async def switch(id: str, name: Literal["use_sources", "use_wikipedia"], request: Request) -> Response:
        body = await read_json(request, _Switched)
        return await changed(id, lambda own: changes.set_field(own, name, body.value, body.was), Work.stop)

    @router.post("/{id}/text")
    async def text(id: str, name: str, request: Request) -> Response:
        data = await request.body()
        return await changed(id, lambda own: changes.take_file(own, name, data), Work.stop)

    @router.post("/{id}/check")
    async def check(id: str) -> Response:
        return await changed(id, changes.take_typed, Work.check)

    @router.post("/{id}/stop")
    async def stop(id: str) -> Response:
        return await changed(id, lambda _: None, Work.stop)


def _add_sources(router: APIRouter, desk: Desk, changed: Changed) -> None:
    run = desk.service.in_thread

    @router.post("/{id}/sources")
    async def add(id: str, name: str, request: Request, clash: Clash = "ask") -> Response:
        data = await request.body()
        return await changed(id, lambda own: add_source(own, name, data, clash), Work.read)

    @router.post("/{id}/sources/remove")
    async def remove(id: str, request: Request) -> Response:
        name = (await read_json(request, _Words)).text
        return await changed(id, lambda own: remove_source(own, name), Work.stop)

    @router.post("/{id}/search")
    async def search(id: str, request: Request) -> Response:
        query, work = (await read_json(request, _Words)).text, await desk.work(id)
        if not (corpus := await run(lambda: work.index.corpus(work.database.snapshot()))):
            raise InputError("There is no source to search. Add one.")
        hits = await run(lambda: corpus.search(query, _HITS))
        return json_response([views.passage_view(item) for item in hits])

    @router.post("/{id}/excerpt")
    async def shown(id: str, request: Request) -> Response:
        body, work = await read_json(request, _Passage), await desk.work(id)

        def render() -> str:
            found = locate(work.index.corpus(work.database.snapshot()), body.document, body.sentence, body.key)
            return template("excerpt.html").render(excerpt(*found, body.marked, desk.data(work.database))._asdict())

        return json_response({"html": visible(await run(render))})


def _add_sentences(router: APIRouter, desk: Desk, changed: Changed) -> None:
    @router.get("/{id}/sentences/{number}")
    async def sentence(id: str, number: int) -> Response:
        database = (await desk.work(id)).database
        named = desk.server.corpus.sources
        return json_response(await desk.service.in_thread(lambda: views.sentence_view(database.entry(number), named)))

    @router.get("/{id}/sentences/{number}/corrections")
    async def corrections(id: str, number: int) -> Response:
        return json_response([own._asdict() for own in await (await desk.work(id)).corrections(number)])

    @router.post("/{id}/sentences/{number}/decision")
    async def decide(id: str, number: int, request: Request) -> Response:
        body = await read_json(request, _Decided)
        return await changed(id, lambda own: changes.decide(own, number, body.choice, body.seen))

    @router.post("/{id}/sentences/{number}/note")
    async def note(id: str, number: int, request: Request) -> Response:
        body = await read_json(request, _Typed)
        return await changed(id, lambda own: changes.set_note(own, number, body.value or "", body.was or ""))

    @router.post("/{id}/sentences/{number}/text")
    async def edit(id: str, number: int, request: Request) -> Response:
        body = await read_json(request, _Edited)
        return await changed(id, lambda own: changes.edit(own, number, body.text, body.seen), Work.check)

    @router.post("/{id}/sentences/{number}/attach")
    async def attach(id: str, number: int, request: Request) -> Response:
        body, index = await read_json(request, _Passage), (await desk.work(id)).index

        def change(own: Database) -> None:
            found, _ = locate(index.corpus(own.snapshot()), body.document, body.sentence, body.key)
            changes.attach(own, number, found.cite())

        return await changed(id, change)

    @router.post("/{id}/sentences/{number}/detach")
    async def detach(id: str, number: int, request: Request) -> Response:
        body = await read_json(request, _Passage)
        return await changed(id, lambda own: changes.detach(own, number, body.key))
