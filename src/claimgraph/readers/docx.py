"""Word documents. Only their text, styles, notes and title are opened, and nothing that they link to."""

import re
from collections.abc import Iterator

from lxml import etree

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.builder import block_document
from claimgraph.readers.docx_body import Body
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import html_blocks
from claimgraph.readers.office.package import open_package, tag
from claimgraph.readers.typography import stated_title

_PART = re.compile(r"word/(document|styles|footnotes|endnotes)\d*\.xml|docprops/core\.xml")


def read(file: File) -> Iterator[Document]:
    parts = etree.Element("parts")
    with open_package(file) as package:
        parts.extend([package.xml(name) for name in package if _PART.fullmatch(name)])
    for element in parts.iter("{*}*"):  # The namespaces differ between transitional and strict documents.
        element.tag = tag(element)
    if parts.find("document/body") is None:
        raise InputError(f"{file.source} is not a Word document. Give it the extension of its real format.")
    if parts.find(".//altChunk") is not None:
        file.warn(f"{file.source}: an embedded file was left out. Open the document in Word and save it again.")
    body = Body(parts, marks_notes=file.is_draft)
    blocks = list(html_blocks(body.html()))
    document = block_document(file, blocks, body.title or stated_title(parts.findtext("coreProperties/title")))
    if not document.sentences:
        raise InputError(f"{file.source} has no text. If it holds scanned pages, save it as PDF.")
    yield document
