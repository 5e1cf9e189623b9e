"""A chat as OpenAI, Anthropic, Ragas, DeepEval and LangChain write it: its answer, its evidence and its question."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise, takewhile
from typing import Any, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.records import Given
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.fields import find_key
from claimgraph.readers.given import given_texts
from claimgraph.readers.tool_results import DOCUMENT_PARTS, TEXT_PARTS, as_fields, document_texts, parsed, result_texts

USER, ASSISTANT, TOOL, SYSTEM = "user", "assistant", "tool", "system"
MESSAGE_SHAPE = 'Write a message as {"role": "user", "assistant", "tool" or "system", "content": "..."}'

_ROLES = {own: own for own in (USER, ASSISTANT, TOOL, SYSTEM)}
_ROLES |= {"human": USER, "ai": ASSISTANT, "model": ASSISTANT, "function": TOOL, "developer": SYSTEM}
_CALLS = ("_call", "tool_use")
_RESULTS = ("_call_output", "tool_result")
_ASIDES = ("reasoning", "thinking", "image", "audio", "mcp_list_tools", "mcp_approval_request", "compaction")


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
    if text is None or (not text and chat and chat[-1].role == ASSISTANT):
        chat = list(dropwhile(_is_users, reversed(chat)))[::-1]
        text = _last_turn(chat)
    last = max((n for n, own in enumerate(chat) if own.role == USER and own.text.strip()), default=-1)
    said = [own for own in chat[: last + 1] if own.role in (USER, ASSISTANT) and own.text.strip()]
    turns = [f"{own.role.title()}: {own.text.strip()}" for own in said]
    found = [*(evidence or ()), *_evidence(chat)]
    has_evidence = found or evidence is not None or any(own.results for own in chat)
    return Answer(text, tuple(found) if has_evidence else None, _latest(turns) or None)


def is_message(value: Any) -> bool:
    fields = as_fields(value)
    return isinstance(fields, Mapping) and ("role" in fields or str(fields.get("type")) in (*_ROLES, "constructor"))


def _is_users(message: _Message) -> bool:
    return message.role in (USER, SYSTEM) and not message.results


def _last_turn(chat: Sequence[_Message]) -> str:
    """All that the assistant said after the user's last words, before and between its tool calls too."""
    turn = [own for own in takewhile(lambda own: not _is_users(own), reversed(chat)) if own.role == ASSISTANT][::-1]
    if not turn:
        raise InputError('The chat has no message whose role is "assistant", and so no answer. Add the answer.')
    if chat[-1].role != ASSISTANT or (turn[-1].calls and not turn[-1].results):
        raise InputError("The chat ends in a tool call, before any answer. Add the result and the answer.")
    return "\n\n".join(own.text for own in turn if own.text)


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
    if not isinstance(value := as_fields(value), Mapping):
        raise InputError(f"It has {type(value).__name__} in the place of an object. {MESSAGE_SHAPE}.")
    return {str(key): item for key, item in value.items() if item is not None}


def _message(row: Mapping[str, Any]) -> _Message:
    if "role" not in row and isinstance(inner := row.get("data", row.get("kwargs")), Mapping):  # As LangChain saves it.
        row = {**row, **_fields(inner)}
    name = str(row.get("role") or row.get("type") or "").removesuffix("MessageChunk")
    if "role" not in row and name.endswith((*_CALLS, *_RESULTS, *_ASIDES)):  # An item of OpenAI's Responses API.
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
    return _with_parts(message, content if isinstance(content, list | tuple) else ["" if content is None else content])


def _objects(row: Mapping[str, Any], *names: str) -> list[Mapping[str, Any]]:
    value = row.get(find_key(row, names) or "", [])
    return [_fields(item) for item in (value if isinstance(value, list | tuple) else [value])]


def _with_parts(message: _Message, parts: Iterable[Any]) -> _Message:
    """Pictures, sound and thinking are passed over."""
    texts: list[tuple[str, bool]] = []
    for part in ({"text": own} if isinstance(own, str) else _fields(own) for own in parts):
        kind = str(part.get("type", "text"))
        if kind in TEXT_PARTS:
            if not isinstance(words := part.get("text", part.get("refusal")), str):
                raise InputError('A part has no text. Write it as {"type": "text", "text": "..."}.')
            texts.append((words, bool(part.get("citations"))))
        elif kind.endswith(_RESULTS):
            call = str(part.get("tool_use_id", part.get("call_id", "")))
            message.results.append(_Result(call, part.get("content", part.get("output"))))
        elif kind.endswith(_CALLS):
            call = _add_call(message, part)
            message.results += [_Result(call, part[key]) for key in ("output", "results") if key in part]
        elif kind in DOCUMENT_PARTS:
            message.attached += document_texts(part)
        elif message.role == ASSISTANT and not any(word in kind for word in _ASIDES):
            raise InputError(f'A part of the type {kind[:40]!r} cannot be checked. Give it as {{"type": "text", ...}}.')
    # Anthropic starts a new part in the middle of a sentence, wherever a citation starts or ends.
    for (before, is_cited), (words, cites) in pairwise([("", False), *texts]):
        runs_on = is_cited or cites or not before[-1:].strip() or not words[:1].strip()
        message.text += words if runs_on else f"\n\n{words}"
    return message


def _add_call(message: _Message, call: Mapping[str, Any]) -> str:
    id, tool = str(call.get("call_id", call.get("id", ""))), _fields(call.get("function", call))
    arguments = tool.get(find_key(tool, ("arguments", "args", "input", "inputparameters")) or "")
    key = id or f" {len(message.calls)}"
    message.calls[key] = str(tool.get("name", "")), parsed(arguments)
    return key


def _evidence(chat: Sequence[_Message]) -> list[Given]:
    """A result with no id answers the earliest call that is still open."""
    asked, calls = " ".join(own.text for own in chat if own.role == USER), dict[str, tuple[str, Any]]()
    groups: list[Sequence[Given]] = []
    for message in chat:
        calls = dict(message.calls) or calls
        groups.append(message.attached)
        for result in message.results:
            name, arguments = calls.pop(result.call or next(iter(calls), ""), (result.name, None))
            id = "" if result.call.startswith(" ") else result.call
            groups.append(list(result_texts(result.content, id, name, arguments, asked)))
    return _told_apart(groups)


def _told_apart(groups: Sequence[Sequence[Given]]) -> list[Given]:
    """Calls and hits are often numbered anew each time. The last keeps its id, since the answer cites that one."""
    owners: dict[str, list[object]] = {}
    found: list[Given] = []
    for number, group in reversed(list(enumerate(groups))):
        for own in reversed(group):
            is_one_work = (own.url or not own.title) and not own.id.isdecimal()
            known, owner = owners.setdefault(own.id, []), own.url if is_one_work else number
            known += [] if owner in known else [owner]
            found.append(own._replace(id=f"{own.id}-{n + 1}") if own.id and (n := known.index(owner)) else own)
    return found[::-1]
