"""What a chat's tools gave, as evidence. What the model asked them is its own words, and must not pass for theirs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from claimgraph.core.records import Given
from claimgraph.readers.fields import field_name
from claimgraph.readers.flatten import key_words
from claimgraph.readers.given import given_texts, is_only_text

TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
DOCUMENT_PARTS = ("document", "search_result")

_OTHER_PARTS = ("web_search_result", "image", "image_url", "input_image")
_ABOUT_A_PART = {"type", "text", "id", "index", "citations", "annotations", "cache_control", "meta", "extras"}
_SEARCH_WORDS = re.compile(r"quer|^q$|question|search|keyword|term|prompt|input|claim|topic")
_NAME = re.compile(r"(?:[^\W\da-z]\S*)(?: [^\Wa-z]\S*){0,3}")


def result_texts(content: Any, id: str, tool: str, arguments: Any, asked: str) -> Iterator[Given]:
    """A text with no name of its own gets the call's id and a title. `asked` is all that the user said."""
    given = {str(key): value for key, value in arguments.items()} if isinstance(arguments, Mapping) else {}
    title = ", ".join(filter(None, [key_words(tool), *_subjects(given, asked)]))
    searches = [re.escape(own) for own in given.values() if isinstance(own, str) and own.count(" ") > 1]
    echo = re.compile(
        rf"""(?:: |["'“])(?:{"|".join(searches) or "(?!)"})(?:["'”]|\.?$)""", re.IGNORECASE | re.MULTILINE
    )
    for own in given_texts(list(_texts(content))):
        if own.id or own.title or own.url:
            yield own
        else:  # Such as: No results for "...".
            yield from given_texts(Given(own.text if own.text[:1] in "{[" else echo.sub("", own.text), id, title))


def _subjects(arguments: Mapping[str, Any], asked: str) -> Iterator[str]:
    """The names and numbers, such as a town or "order 17", that the user gave and that tell what a result is about."""
    for key, value in arguments.items():
        if type(value) in (str, int) and not _SEARCH_WORDS.search(field_name(key)):
            name, words = str(value).partition(",")[0].strip(), key_words(key)
            is_name = _NAME.fullmatch(name) or (" " not in name and re.search(r"(?i)\b(?:id|number|code)$", words))
            before = "" if is_name else rf"{re.escape(words)} #?"
            if name and re.search(rf"(?<!\w){before}{re.escape(name)}\b", asked, re.IGNORECASE):
                yield f"{words}: {name}"


def _texts(content: Any) -> Iterator[str | Given]:
    """Search hits are a text each, with their ids and addresses. Other JSON stays whole, and is read by its keys."""
    value = parsed(content)
    if isinstance(value, Mapping):
        value = {key: own for key, own in value.items() if not (isinstance(own, str) and _is_search(str(key)))}
    items = next(iter(value.values())) if isinstance(value, Mapping) and len(value) == 1 else value
    items = list(map(as_fields, items)) if isinstance(items, list) else None
    if items is None or not _are_texts(items):
        if value not in (None, "", {}):
            yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    elif all(map(_is_part, items)):
        for part in items:
            yield from _texts(part["text"]) if part["type"] in TEXT_PARTS else document_texts(part)
    else:
        yield from given_texts(items)


def _is_search(key: str) -> bool:
    return bool(re.fullmatch(r"q|(?:search|original)?(?:query|terms?|keywords?)", field_name(key)))


def _are_texts(items: Sequence[Any]) -> bool:
    are_sentences = all(isinstance(own, str) and " " in own.strip() for own in items)
    return are_sentences or all(map(_is_part, items)) or all(map(is_only_text, items))


def _is_part(item: Any) -> bool:
    kind = str(item.get("type")) if isinstance(item, Mapping) else ""
    if kind in TEXT_PARTS:
        return "text" in item and item.keys() <= _ABOUT_A_PART
    return kind in (*DOCUMENT_PARTS, *_OTHER_PARTS)


def document_texts(part: Mapping[str, Any]) -> Iterator[Given]:
    """The plain text of a document or a search result. A PDF, a picture and an encrypted page have none."""
    source, title = part.get("source"), str(part.get("title") or "")
    holder = source if isinstance(source, Mapping) else part
    blocks = holder.get("content", holder.get("data") if holder.get("type") == "text" else None)
    texts = [
        own.get("text") if isinstance(own, Mapping) else own
        for own in (blocks if isinstance(blocks, list) else [blocks])
    ]
    if text := "\n\n".join(own for own in texts if isinstance(own, str)):
        yield from given_texts(Given(text, title=title, url=source if isinstance(source, str) else ""))


def as_fields(value: Any) -> Any:
    """The SDKs' own objects are pydantic models."""
    return value.model_dump() if hasattr(value, "model_dump") else value


def parsed(value: Any) -> Any:
    with suppress(ValueError, RecursionError):
        if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            return json.loads(value)
    return as_fields(value)
