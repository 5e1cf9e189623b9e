"""From a request's body, JSON or a form, to what it asks."""

import re
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from python_multipart.multipart import parse_options_header
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Message

from claimgraph.core.errors import InputError
from claimgraph.core.records import Given
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.given import EVIDENCE_SHAPE, given_texts
from claimgraph.readers.names import is_clutter
from claimgraph.server import limits
from claimgraph.server.schemas import CheckForm, CheckRequest, VerifyRequest
from claimgraph.server.service import Asked, Wanted, asked_in
from claimgraph.server.uploads import Upload, counts_as_file, unused_name

Model = TypeVar("Model", bound=BaseModel)

_NAME_CHARACTERS = 200
_TAIL_BYTES = 1024
_FILE_FIELDS = ("file", "sources")
_REPEATABLE_FIELDS = ("evidence", "sources")


async def read_verify(request: Request) -> tuple[list[str], Wanted]:
    body = await read_json(request, VerifyRequest)
    return body.claims, _wanted(body)


async def read_check(request: Request) -> Asked:
    if _media_type(request) != "multipart/form-data":
        body = await read_json(request, CheckRequest)
        return asked_in(body.text, body.question, body.messages, _wanted(body))
    async with _form(request) as form:
        _check_form(form)
        texts = [Given(str(text)) for text in form.getlist("evidence")]
        wanted = Wanted(
            texts or None, await _uploads(form, "sources"), _flag(form, "use_sources"), _flag(form, "use_wikipedia")
        )
        question = str(form["question"]) if "question" in form else None
        return Asked(str(form["text"]) if "text" in form else (await _uploads(form, "file"))[0], question, wanted)


def _wanted(body: VerifyRequest | CheckRequest) -> Wanted:
    texts = None if body.evidence is None else given_texts(body.model_dump()["evidence"])
    return Wanted(texts, (), body.use_sources, body.use_wikipedia)


async def read_json(request: Request, model: type[Model]) -> Model:
    if _media_type(request) != "application/json":
        raise HTTPException(415, 'The body must be JSON. Send the header "Content-Type: application/json".')
    try:
        body = from_json((await request.body()).removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise HTTPException(400, f"The body is not valid JSON in UTF-8: {error}.") from None
    if not isinstance(body, dict):
        raise InputError(f"The body must be a JSON object, with the fields {', '.join(model.model_fields)}.")
    _check_names(body, model)
    if isinstance(body.get("evidence"), str | dict):
        body["evidence"] = [body["evidence"]]
    try:
        return model.model_validate(body)
    except ValidationError as error:
        problem = error.errors()[0]
        name, *items = problem["loc"]
        if name == "evidence":
            raise InputError(
                f"evidence{''.join(f'[{item}]' for item in items[:1])}: {EVIDENCE_SHAPE}. See /docs."
            ) from None
        raise InputError(f"{name}{''.join(f'[{item}]' for item in items)}: {problem['msg']}. See /docs.") from None


@asynccontextmanager
async def _form(request: Request) -> AsyncIterator[FormData]:
    """The parser would drop a last part that is cut short, and say nothing."""
    tail = b""

    async def receive() -> Message:
        nonlocal tail
        message = await request.receive()
        tail = (tail + message.get("body", b""))[-_TAIL_BYTES:]
        return message

    async with Request(request.scope, receive).form(
        max_files=limits.MAX_REVIEW_FILES,
        max_fields=limits.MAX_EVIDENCE_TEXTS + len(CheckForm.model_fields),
        max_part_size=limits.MAX_FORM_BYTES,
    ) as form:
        if b"--%s--" % parse_options_header(request.headers["content-type"])[1][b"boundary"] not in tail:
            raise HTTPException(400, "The form is cut short: it lacks its closing boundary. Send it again.")
        yield form


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _check_names(names: Collection[str], model: type[BaseModel]) -> None:
    for name in names:
        if name not in model.model_fields:
            raise InputError(f"{name[:40]!r} is not a field. The fields are {', '.join(model.model_fields)}.")


def _check_form(form: FormData) -> None:
    _check_names(form.keys(), CheckForm)
    for name, value in form.multi_items():
        if isinstance(value, UploadFile) != (name in _FILE_FIELDS):
            kind = "a file's content, never its path" if name in _FILE_FIELDS else "text, not a file"
            raise InputError(f"{name} takes {kind}. Upload the text as `file` and the evidence as `sources`.")
        if name not in _REPEATABLE_FIELDS and len(form.getlist(name)) > 1:
            raise InputError(f"{name} is given more than once. Send one request for each text.")
    if ("text" in form) == ("file" in form):
        raise InputError("Give the text to check as either `text` or `file`.")


def _flag(form: FormData, name: str) -> bool:
    if (value := form.get(name, "true")) not in ("true", "false"):
        raise InputError(f"{name} must be true or false.")
    return value == "true"


async def _uploads(form: FormData, field: str) -> list[Upload]:
    """A name is only ever shown. Two files of one name are told apart, since a name is also a document's id."""
    uploads: dict[str, Upload] = {}
    parts: list[Any] = form.getlist(field)
    for part in parts:
        name = without_surrogates(re.split(r"/|\\", part.filename or "")[-1][-_NAME_CHARACTERS:]) or "upload"
        if field == "file" or not is_clutter(name):
            name = unused_name(name, uploads)
            uploads[name] = Upload(name, await part.read())
    if sum(map(counts_as_file, uploads)) > limits.MAX_FILES:
        raise HTTPException(400, f"There are over {limits.MAX_FILES} files. Zip them, or send fewer.")
    return list(uploads.values())
