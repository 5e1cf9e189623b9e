"""A row as a sentence that can be read alone: "Population. Town: Venn; 2022: 410; 2023: 520"."""

from collections.abc import Iterator

from claimgraph.core.limits import MAX_SENTENCE_CHARACTERS
from claimgraph.core.records import Row
from claimgraph.readers.fields import find_key
from claimgraph.text.sentences import sentence_spans

NAMING = ("name", "title", "fullname", "displayname", "heading", "label")

_GROUP_CHARACTERS, _CONTEXT_CHARACTERS = 400, 200


def row_sentences(row: Row) -> Iterator[tuple[str, Row]]:
    """One sentence, or if that is too long, several that each repeat the cell that names the row, with their cells."""
    if len(text := row.text) <= MAX_SENTENCE_CHARACTERS:
        yield text, row
        return
    fields = list(zip(row.headers, row.cells, row.columns, strict=True))
    naming = find_key(row.headers, NAMING)
    first = next((field for field in fields if field[0] == naming), fields[0])
    lead = [first] if len(fields) > 1 and len(first[0]) + len(first[1]) <= _CONTEXT_CHARACTERS else []
    for group in _groups([field for field in fields if field not in lead]):
        headers, cells, columns = zip(*lead, *group, strict=True)
        part = row._replace(caption=row.caption[-_CONTEXT_CHARACTERS:], headers=headers, cells=cells, columns=columns)
        yield part.text, part


def _groups(fields: list[tuple[str, str, int]]) -> Iterator[list[tuple[str, str, int]]]:
    group: list[tuple[str, str, int]] = []
    size = 0
    for header, cell, column in fields:
        if group and size + len(header) + len(cell) > _GROUP_CHARACTERS:
            yield group
            group, size = [], 0
        if len(cell) > _GROUP_CHARACTERS:
            yield from ([(header[:_CONTEXT_CHARACTERS], cell[slice(*span)], column)] for span in sentence_spans(cell))
        else:
            group.append((header, cell, column))
            size += len(header) + len(cell) + 4
    if group:
        yield group
