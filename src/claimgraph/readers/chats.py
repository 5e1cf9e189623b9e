"""A chat as OpenAI, Anthropic, Ragas, DeepEval and LangChain write it: its answer, its evidence and its question."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile
from typing import Any, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.records import Given
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.fields import field_name, find_key
from claimgraph.readers.flatten import key_words
from claimgraph.readers.given import given_texts, is_only_text

USER, ASSISTANT, TOOL, SYSTEM = "user", "assistant", "tool", "system"
MESSAGE_SHAPE = 'Write a message as {"role": "user", "assistant", "tool" or "system", "content": "..."}'

_ROLES = {own: own for own in (USER, ASSISTANT, TOOL, SYSTEM)}
_ROLES |= {"human": USER, "ai": ASSISTANT, "model": ASSISTANT, "function": TOOL, "developer": SYSTEM}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_CALLS = ("_call", "tool_use")
_RESULTS = ("_call_output", "tool_result")
_SEARCH_WORDS = re.compile(r"quer|^q$|question|search|keyword|term|prompt|text|input|claim")
_LONGEST_NAME = 4


class Answer(NamedTuple):
    """A text to check, with its own evidence, if it has any, and what it answers."""

    text: str
    evidence: tuple[Given, ...] | None
    question: str | None


class _Result(NamedTuple):
    """What the tool of that call gave."""

    call: str
    content: Any
    name: str = ""


@dataclass
class _Message:
    """`calls` has each tool's name and arguments, by the call's id."""

    role: str
    text: str = ""
    calls: dict[str, tuple[str, Any]] = field(default_factory=dict)
    results: list[_Result] = field(default_factory=list)
    attached: list[Given] = field(default_factory=list)


def read_chat(messages: object, text: str | None = None, evidence: Sequence[Given] | None = None) -> Answer:
    """The answer is the assistant's last turn, or else `text`, which then follows the messages.

    Its evidence is `evidence`, and then the tools' results and the attached documents. Nothing that was said is.
    """
    chat = list(_messages(messages))
    if text is None:
        chat = list(dropwhile(lambda own: own.role != ASSISTANT, reversed(chat)))[::-1]
        if not chat:
            raise InputError('The chat has no message whose role is "assistant", and so no answer. Add the answer.')
        turn = [chat[-1], *takewhile(lambda own: own.role == ASSISTANT and not own.calls, reversed(chat[:-1]))]
        text = "\n\n".join(own.text for own in reversed(turn) if own.text)
        if not text and chat[-1].calls:
            raise InputError("The chat ends in a tool call, before any answer. Add the result and the answer.")
    last = max((n for n, own in enumerate(chat) if own.role == USER and own.text.strip()), default=-1)
    said = [own for own in chat[: last + 1] if own.role in (USER, ASSISTANT) and own.text.strip()]
    turns = [f"{own.role.title()}: {own.text.strip()}" for own in said]
    found = [*(evidence or ()), *_evidence(chat)]
    has_evidence = found or evidence is not None or any(own.results for own in chat)
    return Answer(text, tuple(found) if has_evidence else None, _latest(turns) or None)


def _latest(turns: Sequence[str]) -> str:
    """As many whole turns as a question has room for."""
    kept = "".join(turns[-1:])[-MAX_CLAIM_CHARACTERS:]
    for turn in reversed(turns[:-1]):
        if len(turn) + len(kept) >= MAX_CLAIM_CHARACTERS:
            break
        kept = f"{turn}\n{kept}"
    return without_surrogates(kept)


def _messages(messages: object) -> Iterator[_Message]:
    if not isinstance(messages, list | tuple):
        raise InputError(f"The messages must be a list, not {type(messages).__name__}. {MESSAGE_SHAPE}.")
    for number, message in enumerate(messages, 1):
        try:
            yield _message(_fields(message))
        except InputError as error:
            raise InputError(f"Message {number}: {error}") from None


def _fields(value: Any) -> Mapping[str, Any]:
    """The SDKs' own objects are pydantic models."""
    value = value.model_dump() if hasattr(value, "model_dump") else value
    if not isinstance(value, Mapping):
        raise InputError(f"It has {type(value).__name__} in the place of an object. {MESSAGE_SHAPE}.")
    return {str(key): item for key, item in value.items() if item is not None}


def _message(row: Mapping[str, Any]) -> _Message:
    name = str(row.get("role") or row.get("type") or "")
    if "role" not in row and name.endswith((*_CALLS, *_RESULTS, "reasoning")):  # An item of OpenAI's Responses API.
        return _with_parts(_Message(TOOL if name.endswith(_RESULTS) else ASSISTANT), [row])
    if name.lower() not in _ROLES:
        raise InputError(f"{f'The role {name[:40]!r} is not known' if name else 'It has no role'}. {MESSAGE_SHAPE}.")
    message = _Message(_ROLES[name.lower()])
    for call in _objects(row, "toolcalls", "functioncall"):
        _add_call(message, call)
    content = row.get("content", row.get("refusal"))
    if content is None and not message.calls and message.role != TOOL:
        raise InputError(f"It has no content. {MESSAGE_SHAPE}.")
    if message.role == TOOL:
        message.results.append(_Result(str(row.get("tool_call_id", "")), content, str(row.get("name", ""))))
        return message
    message.attached += given_texts(row.get(find_key(row, ["retrievalcontext"]) or ""))
    for call in _objects(row, "toolscalled"):
        message.results.append(_Result(_add_call(message, call), call.get("output")))
    return _with_parts(message, content if isinstance(content, list | tuple) else [content or ""])


def _objects(row: Mapping[str, Any], *names: str) -> list[Mapping[str, Any]]:
    value = row.get(find_key(row, names) or "", [])
    return [_fields(item) for item in (value if isinstance(value, list | tuple) else [value])]


def _with_parts(message: _Message, parts: Iterable[Any]) -> _Message:
    """Pictures, sound and thinking are passed over."""
    texts: list[tuple[str, bool]] = []
    for part in ({"text": own} if isinstance(own, str) else _fields(own) for own in parts):
        kind = str(part.get("type", "text"))
        if kind in _TEXT_PARTS:
            if not isinstance(words := part.get("text", part.get("refusal")), str):
                raise InputError('A part has no text. Write it as {"type": "text", "text": "..."}.')
            texts.append((words, bool(part.get("citations"))))
        elif kind.endswith(_RESULTS):
            call = str(part.get("tool_use_id", part.get("call_id", "")))
            message.results.append(_Result(call, part.get("content", part.get("output"))))
        elif kind.endswith(_CALLS):
            _add_call(message, part)
        elif kind in ("document", "search_result"):
            message.attached += _part_texts(part)
    # Anthropic starts a new part in the middle of a sentence, wherever a citation starts or ends.
    for (before, is_cited), (words, cites) in pairwise([("", False), *texts]):
        runs_on = is_cited or cites or not before[-1:].strip() or not words[:1].strip()
        message.text += words if runs_on else f"\n\n{words}"
    return message


def _add_call(message: _Message, call: Mapping[str, Any]) -> str:
    id, tool = str(call.get("call_id", call.get("id", ""))), _fields(call.get("function", call))
    arguments = tool.get(find_key(tool, ("arguments", "args", "input", "inputparameters")) or "")
    key = id or f" {len(message.calls)}"
    message.calls[key] = str(tool.get("name", "")), _parsed(arguments)
    return key


def _evidence(chat: Sequence[_Message]) -> Iterator[Given]:
    """A result with no id answers the earliest call that is still open."""
    asked = " ".join(own.text for own in chat if own.role == USER).casefold()
    calls, used = dict[str, tuple[str, Any]](), Counter[str]()
    for message in chat:
        calls = dict(message.calls) or calls
        yield from message.attached
        for result in message.results:
            name, arguments = calls.pop(result.call or next(iter(calls), ""), (result.name, None))
            id = "" if result.call.startswith(" ") else result.call
            used[id] += 1
            id = f"{id}-{used[id]}" if id and used[id] > 1 else id  # Some servers number each turn's calls anew.
            title = ", ".join(filter(None, [key_words(name), *_subjects(arguments, asked)]))
            for own in given_texts(list(_result_texts(result.content))):
                yield own if own.id or own.title or own.url else Given(own.text, *map(without_surrogates, (id, title)))


def _subjects(arguments: Any, asked: str) -> Iterator[str]:
    """The arguments that tell what a result is about, such as a town or an order's number.

    They are the model's own words, so only a short name that the user gave is kept, and never what was searched for.
    """
    for key, value in arguments.items() if isinstance(arguments, Mapping) else ():
        if type(value) in (str, int) and not _SEARCH_WORDS.search(field_name(str(key))):
            name = str(value).partition(",")[0].strip()
            if 0 < len(name.split()) <= _LONGEST_NAME and re.search(rf"(?<!\w){re.escape(name.casefold())}\b", asked):
                yield f"{key_words(str(key))}: {name}"


def _result_texts(content: Any) -> Iterator[str | Given]:
    """Search hits are a text each, with their ids and addresses. Other JSON stays whole, and is read by its keys."""
    value = _parsed(content.model_dump() if hasattr(content, "model_dump") else content)
    items = next(iter(value.values())) if isinstance(value, Mapping) and len(value) == 1 else value
    items = (
        [own.model_dump() if hasattr(own, "model_dump") else own for own in items] if isinstance(items, list) else []
    )
    if items and all(isinstance(own, str) and " " in own.strip() for own in items):
        yield from items
    elif items and all(isinstance(own, Mapping) and _is_part(own) for own in items):
        for part in items:
            yield from _result_texts(part["text"]) if part["type"] in _TEXT_PARTS else _part_texts(part)
    elif items and all(map(is_only_text, items)):
        yield from given_texts(items)
    elif value not in (None, "", [], {}):
        yield content if isinstance(content, str) else json.dumps(value, ensure_ascii=False, default=str)


def _is_part(item: Mapping[str, Any]) -> bool:
    kind = str(item.get("type"))
    if kind in _TEXT_PARTS:
        return "text" in item and item.keys() <= {"type", "text", "citations", "annotations", "cache_control", "meta"}
    return kind in ("document", "search_result", "web_search_result", "image", "image_url", "input_image")


def _part_texts(part: Mapping[str, Any]) -> Iterator[Given]:
    """The plain text of a document or a search result. A PDF, a picture and an encrypted page have none."""
    source, title = part.get("source"), str(part.get("title") or "")
    holder = source if isinstance(source, Mapping) else part
    blocks = holder.get("content", [holder["data"]] if holder.get("type") == "text" and "data" in holder else [])
    if text := _with_parts(_Message(TOOL), blocks if isinstance(blocks, list) else [blocks]).text:
        yield from given_texts(Given(text, title=title, url=source if isinstance(source, str) else ""))


def _parsed(value: Any) -> Any:
    with suppress(ValueError, RecursionError):
        if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
            return json.loads(value)
    return value
