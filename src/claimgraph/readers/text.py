"""Plain text. The document's text is the decoded file, unchanged."""

import re
from collections.abc import Iterator
from dataclasses import replace

from claimgraph.core.records import Document
from claimgraph.readers.builder import text_document
from claimgraph.readers.file import File

_MAIL = re.compile(r"\s*From: .*\n(?:Sent|Date|To|Cc|Subject): ")


def read(file: File) -> Iterator[Document]:
    yield plain_document(file.read_text(), id=file.name, title=file.title, source=file.source)


def plain_document(text: str, *, id: str, title: str = "", source: str = "") -> Document:
    """In a pasted e-mail, each sentence has its sender for a speaker."""
    document = text_document(text, id=id, title=title, source=source)
    if not _MAIL.match(text):
        return document
    from claimgraph.readers.mail.thread import speakers_at  # Imports lxml.

    speakers = speakers_at(text, [own.start for own in document.sentences])
    sentences = (own._replace(speaker=speaker) for own, speaker in zip(document.sentences, speakers, strict=True))
    return replace(document, sentences=tuple(sentences))
