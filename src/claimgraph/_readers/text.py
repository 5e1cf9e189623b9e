"""Plain text. The document's text is the decoded file, unchanged."""

from collections.abc import Iterator

from claimgraph._readers.builder import text_document
from claimgraph._readers.file import File
from claimgraph._records import Document


def read(file: File) -> Iterator[Document]:
    yield text_document(file.read_text(), id=file.name, title=file.title, source=file.source)
