"""One row of a file of claims or of whole texts, whatever its fields are called."""

import ast
import json
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.records import Given
from claimgraph.readers.chats import Answer, is_message, read_chat
from claimgraph.readers.exports import own_contexts
from claimgraph.readers.fields import field_name, filled, find_key, keyed
from claimgraph.readers.given import given_texts
from claimgraph.readers.judgements import FAULTY_NAMES, is_faulty

SOUND, FAULTY = "sound", "faulty"

_ID_NAMES = ("id", "claimid")
_EVIDENCE_NAMES = ("evidence", "evidences", "context", "contexts", "premise")
_QUESTION_NAMES = ("question", "userinput", "input", "query", "prompt")
_CHAT_NAMES = ("messages", "turns", "conversation", "chat")
_LABEL_NAMES = ("label", "goldlabel")
_LIST_NAMES = (*_CHAT_NAMES, "retrievedcontextids", "toolscalled", *FAULTY_NAMES)
_STRING = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")


class Kind(NamedTuple):
    """What a file's rows hold. The first of `names` is the word for it. A row may have a chat in its place."""

    names: tuple[str, ...]
    evidence_names: tuple[str, ...]
    chat_names: tuple[str, ...] = ()
    is_labelled: bool = False

    @property
    def noun(self) -> str:
        return self.names[0]


CLAIMS = Kind(("claim", "claims", "claimtext", "statement", "hypothesis"), _EVIDENCE_NAMES)
# With Ragas's and DeepEval's names. Where a row has both, the retrieved context is what the answer had to go by.
TEXTS = Kind(
    ("text", "response", "answer", "actualoutput", "output", "completion"),
    ("evidence", "retrievedcontexts", "retrievalcontext", *_EVIDENCE_NAMES),
    (*_CHAT_NAMES, "userinput"),
)
LABELLED_TEXTS = TEXTS._replace(is_labelled=True)


@dataclass(frozen=True)
class ClaimRow:
    """One row of a claims file.

    Attributes:
        id: The row's own id, or else its number, from 1.
        claim: The claim, or the whole text; empty if the row is broken before it.
        evidence: The row's own evidence; None if it has no such field, or a benchmark's gold annotations there.
        label: A claim's label as written, if any. A labelled text's is SOUND or FAULTY.
        place: The file and line, for messages.
        error: What is wrong with the row, with its place and the cure.
        question: What a text answers.
    """

    id: int | str
    claim: str
    evidence: tuple[Given, ...] | None
    label: str | None
    place: str
    error: str | None
    question: str | None = None


def read_row(value: Any, number: int, place: str, kind: Kind) -> ClaimRow:
    """A string is the claim or the text by itself, and a list is a chat."""
    if kind.chat_names and isinstance(value, list):
        value = {"messages": value}
    if not isinstance(row := {kind.noun: value} if isinstance(value, str) else value, Mapping):
        cure = f'Write it as {{"{kind.noun}": "..."}}.'
        return ClaimRow(number, "", None, None, place, f"{place}: not a {kind.noun}. {cure}")
    row = {str(key): _plain(item) for key, item in row.items()}
    text = _field(row, kind.names)
    known = ClaimRow(
        _id(_field(row, _ID_NAMES), number), text if isinstance(text, str) else "", None, None, place, None
    )
    try:
        if not kind.chat_names:
            known = replace(known, claim=known.claim.strip().strip("\x00"), label=_label(row))
            return replace(known, evidence=_claim_evidence(row, known.claim))
        text, evidence, question = _answer(row, kind)
        label = (FAULTY if is_faulty(row) else SOUND) if kind.is_labelled else None
        return replace(known, claim=text, evidence=evidence, question=question, label=label)
    except InputError as error:
        return replace(known, error=f"{place}: {str(error)[0].lower()}{str(error)[1:]}")


def _plain(value: Any) -> Any:
    """pandas has NaN for an empty cell, and NumPy's arrays for lists."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return None if isinstance(value, float) and math.isnan(value) else value


def _claim_evidence(row: Mapping[str, Any], claim: str) -> tuple[Given, ...] | None:
    if not claim:
        raise InputError('The row has no claim. Put its text under "claim", or remove the row.')
    key = _evidence_key(row, CLAIMS)
    try:
        return _evidence(row.get(key))
    except InputError:
        if field_name(key) == "evidence":
            raise
        return None  # Beside a claim, a field such as "context" may mean something else altogether.


def _label(row: Mapping[str, Any]) -> str | None:
    label = _field(row, _LABEL_NAMES)
    return None if label in (None, "") else label if isinstance(label, str) else json.dumps(label)


def _answer(row: Mapping[str, Any], kind: Kind) -> Answer:
    text, asked = _field(row, kind.names), _field(row, _QUESTION_NAMES)
    text = str(text) if type(text) in (int, float) else text  # An answer such as 1975.
    key, question = _evidence_key(row, kind), asked if isinstance(asked, str) else None
    chats = (row[own] for own in row if field_name(own) in (*_CHAT_NAMES, *_QUESTION_NAMES, "context", "history"))
    messages = next(filter(_is_chat, chats), None) or _field(filled(row), ["messages"] if text is None else [])
    evidence = None if messages and row.get(key) in (messages, "") else _evidence(own_contexts(row, row.get(key)))
    if _is_chat(said := text if isinstance(text, list) else [text]):
        messages, text = [*(messages or ()), *said], None
    if isinstance(calls := _field(row, ["toolscalled"]), list) and isinstance(text, str):
        calls = [own for own in calls if not isinstance(own, str)]
        messages = [*(messages or ()), {"role": "assistant", "content": "", "tools_called": calls}]
    if messages and (text is None or isinstance(text, str)):
        answer = read_chat(messages, text, evidence)
        return answer._replace(question=answer.question or question)
    if not isinstance(text, str):
        raise InputError('The row has no text. Put it under "text", or a chat under "messages", or remove the row.')
    return Answer(text, evidence, question)


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and any(map(is_message, value))


def typed_row(headers: list[str], cells: list[str], kind: Kind) -> dict[str, Any]:
    """A table's row with its lists as JSON would hold them, and without the ".0" that pandas gives ids."""
    row: dict[str, Any] = keyed(headers, cells)
    if (key := find_key(row, _ID_NAMES)) and row[key].removesuffix(".0").isdecimal():
        row[key] = row[key].removesuffix(".0")
    if key := _evidence_key(row, kind):
        with suppress(InputError):
            _evidence(value := _literal(row[key]))  # Raises if it is of no shape that is read.
            row[key] = value
    for key in row if kind.chat_names else ():
        if isinstance(row[key], str) and (field_name(key) in _LIST_NAMES or _is_chat(_literal(row[key]))):
            row[key] = _literal(row[key])
    return row


def _literal(cell: str) -> Any:
    """A list or mapping as JSON or pandas writes it; any other cell is text."""
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        # A NumPy array is written without commas, and Python would run its strings together.
        listed = _STRING.sub(lambda match: match[1] + "," * bool(match[2]), cell)
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(listed)
    return cell


def _evidence_key(row: Mapping[str, Any], kind: Kind) -> str:
    """DeepEval writes both of its columns for context, and leaves one empty. An empty list is an empty search."""
    given = (key for key, value in row.items() if value not in (None, ""))
    key = find_key(given, kind.evidence_names) if kind.chat_names else None
    return key or find_key(row, kind.evidence_names) or ""


def _field(row: Mapping[str, Any], names: Iterable[str]) -> Any:
    key = find_key(row, names)
    return None if key is None else row[key]


def _id(value: Any, number: int) -> int | str:
    if value is None or value == "":
        return number
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) in (int, str) else json.dumps(value, default=str).strip('"')


def _evidence(value: Any) -> tuple[Given, ...] | None:
    return None if value is None or _is_gold(value) else given_texts(value)


def _is_gold(value: Any) -> bool:
    """FEVER's groups of [annotation, evidence, page, line], or SciFact's rationales by document."""
    if isinstance(value, dict):
        return all(str(key).isdecimal() and isinstance(item, list) for key, item in value.items())
    return isinstance(value, list) and bool(value) and all(map(_is_gold_group, value))


def _is_gold_group(group: Any) -> bool:
    return isinstance(group, list) and not (group and all(isinstance(item, str) for item in group))
