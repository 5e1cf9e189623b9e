"""Files of claims, or of whole texts: plain text with one a line, CSV, TSV, JSON and JSON Lines."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_ROW_CHARACTERS
from claimgraph.core.records import Given
from claimgraph.readers.delimited import SAMPLE_ROWS, Record, bounded_lines, named_header, read_records, rows_under
from claimgraph.readers.fields import field_name, filled, find_key, keyed
from claimgraph.readers.file import File
from claimgraph.readers.given import given_texts
from claimgraph.readers.json_rows import JsonRow, frame_rows, scan_json
from claimgraph.readers.names import FORMATS
from claimgraph.readers.single import open_single

_ID_NAMES = ("id", "claimid")
_EVIDENCE_NAMES = ("evidence", "evidences", "context", "contexts", "premise")
_QUESTION_NAMES = ("question", "userinput", "input", "query", "prompt")
_LABEL_NAMES = ("label", "goldlabel")
_WRAPPER_NAMES = ("claims", "texts", "testcases", "samples", "data", "rows", "records", "items")
_JSON_START = re.compile(r'\s*(?:```\w*\s*)?(?:\{\s*"|\[\s*[{"\]])')
_STRING = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")


class Kind(NamedTuple):
    """What a file's rows hold. The first of `names` is the word for it."""

    names: tuple[str, ...]
    evidence_names: tuple[str, ...]

    @property
    def noun(self) -> str:
        return self.names[0]


CLAIMS = Kind(("claim", "claims", "claimtext", "statement", "hypothesis"), _EVIDENCE_NAMES)
# With Ragas's and DeepEval's names. Where a row has both, the retrieved context is what the answer had to go by.
TEXTS = Kind(
    ("text", "response", "answer", "actualoutput", "output", "completion"),
    ("evidence", "retrievedcontexts", "retrievalcontext", *_EVIDENCE_NAMES),
)


@dataclass(frozen=True)
class ClaimRow:
    """One row of a claims file.

    Attributes:
        id: The row's own id, or else its number, from 1.
        claim: The claim, or the whole text; empty if the row is broken before it.
        evidence: The row's own evidence; None if it has no such field, or a benchmark's gold annotations there.
        label: The row's label as written, if any.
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


def read_claims(path: Path, *, encoding: str | None = None, kind: Kind = CLAIMS) -> Iterator[ClaimRow]:
    """Each row, broken ones too. "-" is standard input. Raises InputError if the file as a whole is of no use."""
    with open_single(path, encoding) as file:
        number = 0
        try:
            for number, (line, value, error) in enumerate(_raw_rows(file, kind), 1):
                place = f"{file.source}, line {line}"
                yield ClaimRow(number, "", None, None, place, error) if error else _row(value, number, place, kind)
        except InputError as damage:
            if not number:
                raise
            problem = f"{damage} {kind.noun.title()}s after row {number} are unread."
            yield ClaimRow(number + 1, "", None, None, file.source, problem)
        if not number:
            raise InputError(f"{file.source} holds no {kind.noun}s. Add a row for each {kind.noun}.")


def _raw_rows(file: File, kind: Kind) -> Iterator[JsonRow]:
    format = FORMATS.get(file.extension)
    if format == "json" or _JSON_START.match(file.head_text()):
        return _json_rows(file, kind)
    records = read_records(file, kind.names)
    top = list(islice(records, SAMPLE_ROWS))
    if (header := named_header(top, kind.names)) and (format == "table" or _is_headed(header, top)):
        return (
            JsonRow(line, _typed(header.cells, cells, kind), problem and f"{file.source}, line {line}: {problem}.")
            for line, cells, _, problem in rows_under(header, chain(top, records), kind.names)
        )
    if format == "table":
        widest = max((record.filled for record in top), key=len, default=[])
        raise _no_column(file, kind, widest)
    return _text_rows(file)


def _is_headed(header: Record, top: list[Record]) -> bool:
    """Whether a text file is a table, and not a list of claims among which one line looks like a header."""
    above = [record.filled[-1] for record in top if record.filled and record.line < header.line]
    return not above or (len(header.cells) > 1 and not any(line.endswith(".") for line in above))


def _text_rows(file: File) -> Iterator[JsonRow]:
    with file.open_text() as stream:
        for number, line in enumerate(bounded_lines(stream), 1):
            if len(line) > MAX_ROW_CHARACTERS:
                yield JsonRow(number, None, f"{file.source}, line {number}: the line is too long. Give a claim a line.")
            elif line.strip():
                yield JsonRow(number, line.strip())


def _json_rows(file: File, kind: Kind) -> Iterator[JsonRow]:
    rows = (JsonRow(line, row, error) for line, value, error in scan_json(file) for row in _unwrapped(value, kind))
    top = list(islice(rows, SAMPLE_ROWS))
    objects = [row.value for row in top if isinstance(row.value, dict)]
    if objects and not any(find_key(row, kind.names) for row in objects):
        raise _no_column(file, kind, dict.fromkeys(chain.from_iterable(objects)))
    return chain(top, rows)


def _unwrapped(value: Any, kind: Kind) -> list[Any]:
    if rows := frame_rows(value):
        return rows
    if isinstance(value, dict) and not find_key(value, [kind.noun]):
        lists = [key for key, item in value.items() if isinstance(item, list)]
        if key := find_key(lists, _WRAPPER_NAMES):
            evidence = {name: item for name, item in value.items() if field_name(name) in kind.evidence_names}
            return [
                {**evidence, **row} if isinstance(row, dict) else {**evidence, kind.noun: row} for row in value[key]
            ]
    return value if isinstance(value, list) and (not value or isinstance(value[0], str | dict)) else [value]


def _no_column(file: File, kind: Kind, columns: Iterable[str]) -> InputError:
    found = ", ".join(repr(column[:40]) for column in islice(filter(None, columns), 20)) or "none"
    return InputError(
        f"{file.source} has no {kind.noun} column; its columns are {found}. Name the column of {kind.noun}s "
        f'"{kind.noun}", or save them as a .txt file with a {kind.noun} a line.'
    )


def _typed(headers: list[str], cells: list[str], kind: Kind) -> dict[str, Any]:
    """A table's row with its evidence as JSON would hold it, and without the ".0" that pandas gives ids."""
    row: dict[str, Any] = keyed(headers, cells)
    if (key := find_key(row, _ID_NAMES)) and row[key].removesuffix(".0").isdecimal():
        row[key] = row[key].removesuffix(".0")
    if (key := _evidence_key(row, kind)) and row[key][:1] + row[key][-1:] in ("[]", "{}"):
        row[key] = _literal(row[key])
    return row


def _literal(cell: str) -> Any:
    """A list or mapping as JSON or pandas writes it; any other cell is text."""
    # A NumPy array is written without commas, and Python would run its strings together.
    listed = _STRING.sub(lambda match: match[1] + "," * bool(match[2]), cell)
    for parse in (json.loads, ast.literal_eval):
        try:
            value = parse(listed)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        with suppress(InputError):
            _evidence(value)  # Raises if it is of no shape that is read.
            return value
    return cell


def _evidence_key(row: Mapping[str, Any], kind: Kind) -> str:
    """DeepEval writes both of its columns for context, and leaves one empty."""
    return (kind is TEXTS and find_key(filled(row), kind.evidence_names)) or find_key(row, kind.evidence_names) or ""


def _row(value: Any, number: int, place: str, kind: Kind) -> ClaimRow:
    row = {kind.noun: value} if isinstance(value, str) else value
    if not isinstance(row, dict):
        cure = f'Write it as {{"{kind.noun}": "..."}}.'
        return ClaimRow(number, "", None, None, place, f"{place}: not a {kind.noun}. {cure}")
    id, claim, label = (_field(row, names) for names in (_ID_NAMES, kind.names, _LABEL_NAMES))
    evidence = problem = None
    key = _evidence_key(row, kind)
    try:
        evidence = _evidence(row[key]) if key else None
    except InputError as error:
        # Beside a claim, a field such as "context" may mean something else altogether.
        is_meant = kind is TEXTS or field_name(key) == "evidence"
        problem = str(error).replace("The", "the", 1).rstrip(".") if is_meant else None
    if kind is CLAIMS:
        claim = (isinstance(claim, str) and claim.strip().strip("\x00")) or None
    elif type(claim) in (int, float):  # An answer such as 1975.
        claim = str(claim)
    if not isinstance(claim, str):
        claim, problem = "", f'the row has no {kind.noun}. Put its text under "{kind.noun}", or remove the row'
    question = asked if isinstance(asked := _field(row, _QUESTION_NAMES), str) else None
    label = None if label in (None, "") else label if isinstance(label, str) else json.dumps(label)
    return ClaimRow(_id(id, number), claim, evidence, label, place, problem and f"{place}: {problem}.", question)


def _field(row: Mapping[str, Any], names: Iterable[str]) -> Any:
    key = find_key(row, names)
    return None if key is None else row[key]


def _id(value: Any, number: int) -> int | str:
    if value is None or value == "":
        return number
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if type(value) in (int, str) else json.dumps(value)


def _evidence(value: Any) -> tuple[Given, ...] | None:
    return None if value is None or _is_gold(value) else given_texts(value)


def _is_gold(value: Any) -> bool:
    """FEVER's groups of [annotation, evidence, page, line], or SciFact's rationales by document."""
    if isinstance(value, dict):
        return all(str(key).isdecimal() and isinstance(item, list) for key, item in value.items())
    return isinstance(value, list) and bool(value) and all(map(_is_gold_group, value))


def _is_gold_group(group: Any) -> bool:
    return isinstance(group, list) and not (group and all(isinstance(item, str) for item in group))
