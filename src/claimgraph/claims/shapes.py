"""What a chatbot's answer has besides Markdown: its reasoning, JSON, and lists within a line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claimgraph.readers.fields import field_name

BLANK = "\xa0"  # Spaces would indent a line, and so make it code.

_OPENS_REASONING = re.compile(r"<(think|thinking|thoughts?|reasoning|scratchpad|reflection)>", re.IGNORECASE)
_FENCED_JSON = re.compile(r"```(?:json)?[ \t]*[\r\n]+(?=\s*[{\[])([^`]+)```", re.IGNORECASE)
_OPENS_JSON = re.compile(r'^ *(?:\{|\[\s{0,40}[{"])', re.MULTILINE)
_ANSWER_TAG = re.compile(r"</?(?:answer|final_answer|response|output)>", re.IGNORECASE)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"(?P<key>\s*:)?|[{}\[\]]|[^\s,{}\[\]]+')
_ITEM_NUMBER = re.compile(r"(?:^|(?<=[:.;,!] )|(?<=\band )|(?<=\bthen ))\(?(\d{1,2})[.)](?= +[^\W\d])", re.MULTILINE)
_NAMING = ("name", "title", "product", "item")


class Value(NamedTuple):
    """A string's span is inside its quotation marks. `owner` is the name of the object that holds it, if it has one."""

    start: int
    end: int
    keys: tuple[str, ...]
    owner: str


def blanked(text: str, spans: Iterable[tuple[int, int]], fill: str = BLANK) -> str:
    """Text of the same length, without what is in the spans. Line ends stay."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], re.sub(r"[^\r\n]", fill, text[max(done, start) : end])]
            done = end
    return "".join([*parts, text[done:]])


def reasoning(text: str) -> Iterator[tuple[int, int]]:
    """A block that is never closed may hold the answer, and so is none. Some servers leave out the opening tag."""
    done, unclosed = 0, set()
    if (end := text.find("</think>")) >= 0 and not _OPENS_REASONING.search(text, 0, end):
        yield len(text) - len(text.lstrip()), (done := end + len("</think>"))
    for opening in _OPENS_REASONING.finditer(text):
        if opening.start() >= done and (tag := f"</{opening[1]}>") not in unclosed:
            if (end := text.find(tag, opening.end())) < 0:
                unclosed.add(tag)
            else:
                yield opening.start(), (done := end + len(tag))


def unclosed_reasoning(text: str) -> int | None:
    """Where a block starts that may yet be closed."""
    openings = _OPENS_REASONING.finditer(text)
    return next((own.start() for own in openings if text.find(f"</{own[1]}>", own.end()) < 0), None)


def answer_tags(text: str) -> Iterator[tuple[int, int]]:
    return (tag.span() for tag in _ANSWER_TAG.finditer(text))


def json_blocks(text: str) -> Iterator[tuple[tuple[int, int], list[Value]]]:
    """The span and the values of each fenced block that is JSON, or else of the JSON that ends the text."""
    blocks = [(own.span(), own.span(1)) for own in _FENCED_JSON.finditer(text)]
    if (opening := _OPENS_JSON.search(text)) and _is_json(text[opening.start() :]):
        blocks = [((opening.start(), len(text)),) * 2]
    for span, (start, end) in blocks:
        if _is_json(text[start:end]):
            values = list(_values(text, start, end))
            owners = {own.owner for own in values}  # A name is checked with the values that it owns.
            yield span, [own for own in values if own.owner or text[own.start : own.end] not in owners]


def _is_json(text: str) -> bool:
    try:
        json.loads(text.strip(), strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _values(text: str, start: int, end: int) -> Iterator[Value]:
    keys, owners = [""], [""]
    for token in _JSON_TOKEN.finditer(text, start, end):
        if token["key"]:
            keys[-1] = json.loads(text[token.start() : token.start("key")], strict=False)
        elif token[0] in "{[":
            keys.append("")
            owners.append(owners[-1])
        elif token[0] in "}]":
            del keys[-1], owners[-1]
        elif token[0] not in ("null", '""'):
            is_string = token[0][0] == '"'
            span = token.start() + is_string, token.end() - is_string
            is_name = is_string and field_name(keys[-1]).endswith(_NAMING)
            yield Value(*span, tuple(filter(None, keys)), "" if is_name else owners[-1])
            owners[-1] = json.loads(token[0], strict=False) if is_name else owners[-1]


def inline_numbers(text: str) -> Iterator[tuple[int, int]]:
    """The numbers of a list that runs on in one line. One that opens the line is Markdown's to read."""
    run: list[re.Match[str]] = []
    for number in [*_ITEM_NUMBER.finditer(text), None]:
        if number and run and int(number[1]) == len(run) + 1 and text.find("\n", run[-1].end(), number.start()) < 0:
            run.append(number)
            continue
        if len(run) > 1:
            yield from (own.span() for own in run if own.start() and text[own.start() - 1] != "\n")
        run = [number] if number and number[1] == "1" else []
