"""Finds a row's fields by name, however the name is written."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

_PADDING = re.compile(r"[\W_]+")


def field_name(header: str) -> str:
    """The same for "doc_id", "docId" and " Doc ID: "."""
    return _short_name(header) if len(header) < 80 else header


@lru_cache(maxsize=1024)
def _short_name(header: str) -> str:
    return _PADDING.sub("", header).casefold()


def find_key(row: Iterable[str], names: Iterable[str]) -> str | None:
    """The row's key for the first of `names` that it has."""
    keys = {field_name(key): key for key in reversed(list(row))}
    return next((keys[name] for name in names if name in keys), None)


def filled(row: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if value not in (None, "", [], {})}


def keyed(headers: list[str], cells: list[str]) -> dict[str, str]:
    """A table's row by header. A repeated header is numbered, so that no cell is lost."""
    row: dict[str, str] = {}
    for number, (written, cell) in enumerate(zip(headers, cells, strict=True), 1):
        if (header := " ".join(written.split())) or cell:
            row[header if header and header not in row else f"{header or 'column'} {number}"] = cell
    return row
