"""Errors as HTTP answers: a status, and `{"detail": MESSAGE}`."""

import json
from collections.abc import Mapping
from typing import Any

from starlette.exceptions import HTTPException
from starlette.responses import Response

from claimgraph.core.errors import InputError, UnavailableError
from claimgraph.server.limits import LimitError


def json_response(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """ASCII only, as the command line prints it."""
    return Response(json.dumps(content), status, headers, "application/json")


def error_response(error: Exception) -> Response:
    known = as_http_error(error)
    return json_response({"detail": known.detail}, known.status_code, known.headers)


def as_http_error(error: Exception) -> HTTPException:
    if isinstance(error, HTTPException):
        return error
    if isinstance(error, InputError):
        return HTTPException(413 if isinstance(error, LimitError) else 422, str(error))
    if isinstance(error, UnavailableError):
        return HTTPException(503, str(error), {"Retry-After": "60"})
    return HTTPException(500, "The server failed on this request. Its log says why.")
