"""CSV and TSV: a document for each row if there is a column of text, and otherwise a sentence for each row."""

from collections.abc import Iterator

from claimgraph.core.records import Document
from claimgraph.readers.delimited import read_table
from claimgraph.readers.fields import find_key, keyed
from claimgraph.readers.file import File
from claimgraph.readers.flatten import field_sentences
from claimgraph.readers.rows import TEXT_NAMES, RowDocuments


def read(file: File) -> Iterator[Document]:
    table = read_table(file, TEXT_NAMES)
    has_text = find_key(table.headers, TEXT_NAMES) is not None
    caption = table.title or file.title
    documents = RowDocuments(file, caption)
    for note in [] if has_text else table.notes:
        yield from documents.add((text, "") for text in field_sentences(caption, [""], [note]))
    for number, (line, cells, problem) in enumerate(table.rows, 1):
        if problem:
            file.warn(f"{file.source}, line {line}: {problem}.")
        elif has_text:
            yield documents.of_row(keyed(table.headers, cells), number)
        else:
            yield from documents.add((text, f"row {number}") for text in field_sentences(caption, table.headers, cells))
    yield from documents.finish()
