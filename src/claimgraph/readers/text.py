"""Plain text. The document's text is the decoded file, unchanged."""

from collections.abc import Iterator

from claimgraph.core.records import Document
from claimgraph.readers.builder import text_document
from claimgraph.readers.file import File


def read(file: File) -> Iterator[Document]:
    yield text_document(file.read_text(), id=file.name, title=file.title, source=file.source)
