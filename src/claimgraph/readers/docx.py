"""Word documents. Only their text, styles, notes and title are opened, and nothing that they link to."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_DOCX_PART_BYTES
from claimgraph.core.records import Document
from claimgraph.readers.builder import block_document
from claimgraph.readers.docx_body import Body
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import Element, html_blocks
from claimgraph.readers.typography import stated_title

_PART = re.compile(r"word[/\\](document|styles|footnotes|endnotes)\d*\.xml|docProps[/\\]core\.xml", re.IGNORECASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, etree.XMLSyntaxError)


def read(file: File) -> Iterator[Document]:
    parts = etree.Element("parts")
    try:
        parts.extend(list(_parts(file)))
    except _DAMAGE as error:
        raise InputError(f"{file.source} is damaged ({error}). Open it in Word and save it again.") from error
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


def _parts(file: File) -> Iterator[Element]:
    """Without the tags' namespaces, which differ between transitional and strict documents."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as archive:
        for name in filter(_PART.fullmatch, archive.NameToInfo):
            if archive.getinfo(name).file_size > MAX_DOCX_PART_BYTES:
                raise InputError(f"{file.source}: {name} unpacks to over {MAX_DOCX_PART_BYTES >> 20} MiB. Split it.")
            with archive.open(name) as stream:
                root = etree.parse(stream, parser).getroot()
            if root.getroottree().docinfo.doctype:
                raise InputError(f"{file.source}: {name} declares a DTD, which Word never does. Save it again in Word.")
            for element in root.iter():
                element.tag = element.tag.rpartition("}")[2]
            yield root
