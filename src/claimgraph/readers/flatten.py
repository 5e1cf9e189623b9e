"""Turns fields and nested JSON into sentences in which each value keeps its key."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from claimgraph.core.limits import MAX_JSON_DEPTH
from claimgraph.core.records import Row
from claimgraph.readers.fields import field_name, filled, find_key
from claimgraph.readers.tables.wording import NAMING, row_sentences

_VECTORS = {"embedding", "embeddings", "vector"}
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})")


def _sentences(caption: str, headers: Sequence[str], cells: Sequence[str]) -> Iterator[str]:
    if fields := [(headers[n], text, n) for n, cell in enumerate(cells) if (text := " ".join(cell.split()))]:
        yield from (text for text, _ in row_sentences(Row(0, caption[-200:], "", "", *zip(*fields, strict=True))))


def flatten(value: Any, context: Sequence[str], path: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    """The text and JSON path of each sentence. `context` is the keys and names that lead to the value."""
    if depth > MAX_JSON_DEPTH:
        raise RecursionError
    caption = " > ".join(part for part in context if part)
    if isinstance(value, dict):
        yield from _flatten_object(value, context, path, depth)
    elif (text := _plain(value)) is not None:
        yield from ((sentence, path) for sentence in _sentences(caption, [""], [text]))
    else:
        yield from _flatten_list(value, context, path, depth)


def _flatten_object(row: dict[str, Any], context: Sequence[str], path: str, depth: int) -> Iterator[tuple[str, str]]:
    row = {key: item for key, item in filled(row).items() if not _is_vector(key, item)}
    plain = {key: text for key, item in row.items() if (text := _plain(item)) is not None}
    caption = " > ".join(part for part in context if part)
    for sentence in _sentences(caption, [key_words(key) for key in plain], list(plain.values())):
        yield sentence, path
    naming = find_key(plain, NAMING) or _first_text({key: row[key] for key in plain})
    name = plain[naming] if naming and len(plain[naming]) <= 100 else ""
    for key, item in row.items():
        if key not in plain:
            step = f".{key}" if key.isidentifier() else f"[{key[:80]!r}]"
            yield from flatten(item, [*context, name, key_words(key)], path + step, depth + 1)


def _first_text(fields: dict[str, Any]) -> str | None:
    """The key of the text that names an object. A small word among flags, such as "free", is one more flag."""
    has_flag = False
    for key, item in fields.items():
        if isinstance(item, str) and not (has_flag and item.islower()):
            return key
        has_flag |= isinstance(item, bool)
    return None


def _flatten_list(items: list[Any], context: Sequence[str], path: str, depth: int) -> Iterator[tuple[str, str]]:
    headers = items[0] if _is_table(items) else None
    for index, item in enumerate(items):
        if headers is None:
            yield from flatten(item, context, f"{path}[{index}]", depth + 1)
        elif index:
            yield from flatten(dict(zip(headers, item, strict=True)), context, f"{path}[{index}]", depth + 1)


def _is_table(items: list[Any]) -> bool:
    """Rows of one length below a row of distinct names, with numbers to show that the first row is another kind."""
    first = items[0]
    return (
        all(isinstance(item, list) and len(item) == len(first) for item in items)
        and all(isinstance(cell, str) for cell in first)
        and len(set(first)) == len(first)
        and any(isinstance(cell, int | float) for item in items[1:] for cell in item)
    )


def _plain(value: Any) -> str | None:
    """A single value, or a list of short ones, as text."""
    if isinstance(value, dict):
        return None
    if isinstance(value, list):
        if any(isinstance(item, dict | list) or (isinstance(item, str) and item.count(" ") > 4) for item in value):
            return None
        # A gap keeps its place, since the list may run beside another.
        texts = [_plain(item) for item in value]
        return ", ".join(text or "null" for text in texts) if any(texts) else ""
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else str(value)


def _is_vector(key: str, value: Any) -> bool:
    return field_name(key) in _VECTORS and isinstance(value, list) and isinstance(value[0], int | float)


def key_words(key: str) -> str:
    return _HUMP.sub(" ", key.replace("_", " ")).strip()
