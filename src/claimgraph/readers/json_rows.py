"""Streams the values of a JSON file, however they are laid out: in lines, in an array, or one after another."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_JSON_CHARACTERS, MAX_JSON_DEPTH
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.file import File
from claimgraph.readers.single import open_single

_CHUNK = 65_536
_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_GAP = re.compile(r"(?:[\s,\ufeff\x00\x1a\x1e]+|(?://|#|```)[^\n]*\n)*+")
_ARRAY_OF_OBJECTS = re.compile(r"\[(?:\s|//[^\n]*+)*+\{")
_OPENS_BLOCK = re.compile(r"[^\n]*[{\[,][ \t]*\n")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|,(?=(?:\s|//[^\n]*+)*+[}\]])|//[^\n]*(?=\n)')


class JsonRow(NamedTuple):
    """A value and the line where it starts, or a message that says why none could be read there."""

    line: int
    value: Any
    error: str | None = None


def _refuse(message: str) -> None:
    raise InputError(message)


def read_json_rows(path: Path, on_broken: Callable[[str], None] = _refuse) -> Iterator[tuple[str, dict[str, Any]]]:
    """The place and content of each row of a JSON Lines file or a JSON array. By default a broken one is an error."""
    with open_single(path) as file:
        for line, value, error in scan_json(file):
            if error:
                on_broken(error)
                continue
            place = f"{file.source}, line {line}"
            for row in value if isinstance(value, list) else [value]:
                if isinstance(row, dict):
                    yield place, row
                else:
                    on_broken(f'{place}: a row must be a JSON object, such as {{"id": 1, ...}}.')


def frame_rows(value: Any) -> list[dict[str, Any]] | None:
    """The rows of a table that pandas saved by column, as it does by default, or as "columns" and "data"."""
    if not isinstance(value, dict):
        return None
    first = next(iter(value.values()), None)
    if isinstance(first, dict) and first and list(first) == [str(number) for number in range(len(first))]:
        if all(isinstance(column, dict) and column.keys() == first.keys() for column in value.values()):
            return [{name: column[key] for name, column in value.items()} for key in first]
    elif isinstance(first, list) and list(value) in (["columns", "data"], ["columns", "index", "data"]):
        rows, index = value["data"], value.get("index")
        if isinstance(rows, list) and all(isinstance(row, list) and len(row) == len(first) for row in rows):
            named = isinstance(index, list) and len(index) == len(rows) and index != list(range(len(rows)))
            return [
                ({"index": value["index"][number]} if named else {}) | dict(zip(map(str, first), row, strict=True))
                for number, row in enumerate(rows)
            ]
    return None


def scan_json(file: File) -> Iterator[JsonRow]:
    """Each top-level value, or each item of a top-level array of objects. Reading goes on after a broken one."""
    with file.open_text() as stream:
        yield from _Scanner(stream, file.source).rows()


class _Scanner:
    def __init__(self, stream: IO[str], source: str) -> None:
        self._stream = stream
        self._source = source
        self._text = ""
        self._at = 0
        self._line = 1
        self._ended = False
        self._tidied = False

    def rows(self) -> Iterator[JsonRow]:
        in_array = broken = False
        while self._skip_gap():
            character = self._text[self._at]
            if character == "[" and not in_array and _ARRAY_OF_OBJECTS.match(self._text, self._at):
                in_array = True
                self._at += 1
            elif character == "]" and in_array:
                in_array = False
                self._at += 1
            else:
                row = self._row()
                broken = row.error is not None
                yield row
        if in_array and not broken:
            yield self._broken("the file ends before its closing ]. Save or download it again")

    def _row(self) -> JsonRow:
        try:
            value, end = self._decode()
        except json.JSONDecodeError as error:
            line = self._line + self._text.count("\n", self._at, error.pos)
            where = f", noticed in line {line}" if line != self._line else ""
            cause = error.msg.removesuffix(" at").removesuffix(" starting")
            problem = f"not valid JSON ({cause}{where}). Correct or remove the row"
        except RecursionError:
            problem = f"nested more than {MAX_JSON_DEPTH} levels deep. Flatten or remove the row"
        except OverflowError:
            problem = f"longer than {MAX_JSON_CHARACTERS:,} characters. Save it as JSON Lines with shorter rows"
        except ValueError:
            problem = "a number has too many digits. Put it in quotes"
        else:
            row = JsonRow(self._line, value)
            self._advance(end)
            return row
        row = self._broken(problem)
        self._skip_row()
        return row

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                unfinished = error.msg.startswith("Unterminated") or self._text.find("\n", error.pos) < 0
                if unfinished and len(self._text) - self._at > MAX_JSON_CHARACTERS:
                    raise OverflowError from None
                if not (unfinished and self._fill()) and not self._tidy():
                    raise
                continue
            if not isinstance(value, dict | list):
                self._check_line_ends(end)
            if _SURROGATE_ESCAPE.search(self._text, self._at, end):
                value = json.loads(without_surrogates(json.dumps(value, ensure_ascii=False)))
            return value, end

    def _check_line_ends(self, end: int) -> None:
        """A line of prose may begin with a number or a quotation."""
        if self._text[end : end + 80].lstrip(" \t")[:1] not in ("", "\n", ",", "]"):
            raise json.JSONDecodeError("Extra data", self._text, end)

    def _tidy(self) -> bool:
        """Blank out trailing commas and comments, once for each reading."""
        if self._tidied:
            return False
        rest = _STRING_OR_EXTRA.sub(lambda match: match[1] or " " * len(match[0]), self._text[self._at :])
        self._text = self._text[: self._at] + rest
        self._tidied = True
        return True

    def _broken(self, problem: str) -> JsonRow:
        return JsonRow(self._line, None, f"{self._source}, line {self._line}: {problem}.")

    def _skip_row(self) -> None:
        """Go to the next line; from a row of several lines, to the next object that is indented no deeper."""
        next_row = re.compile(r"\n")
        if _OPENS_BLOCK.match(self._text, self._at):
            indent = self._at - self._text.rfind("\n", 0, self._at) - 1
            next_row = re.compile(rf"\n(?=[ \t]{{0,{min(indent, 80)}}}\{{)")
        while not (match := next_row.search(self._text, self._at)):
            self._advance(max(self._at, len(self._text) - 100))
            if not self._fill():
                self._advance(len(self._text))
                return
        self._advance(match.end())

    def _skip_gap(self) -> bool:
        if self._text.startswith("\n{", self._at):
            self._at += 1
            self._line += 1
            return True
        while True:
            gap = _GAP.match(self._text, self._at)
            assert gap is not None
            self._advance(gap.end())
            if len(self._text) - self._at > 1000 or not self._fill():
                return self._at < len(self._text)

    def _advance(self, position: int) -> None:
        self._line += self._text.count("\n", self._at, position)
        self._at = position

    def _fill(self) -> bool:
        if self._ended:
            return False
        held = len(self._text) - self._at
        more = self._stream.read(max(_CHUNK, min(held, MAX_JSON_CHARACTERS + 1 - held)))
        # The text just before the row is kept for its indentation.
        kept = min(self._at, 100)
        self._ended = not more
        self._text = self._text[self._at - kept :] + (more or "\n")
        self._at = kept
        self._tidied = False
        return True
