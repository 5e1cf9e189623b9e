"""Word documents, read from their XML."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from lxml import etree

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_DOCX_PART_BYTES
from claimgraph.core.records import Document
from claimgraph.readers.blocks import Heading
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.docx_body import Body
from claimgraph.readers.file import File
from claimgraph.readers.typography import stated_title

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, etree.XMLSyntaxError)


def read(file: File) -> Iterator[Document]:
    data = file.read_bytes()
    if data.startswith(_OLE_SIGNATURE):
        raise InputError(f"{file.source} has a password or is an old .doc file. Save it as .docx without a password.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            package = _Package(archive, file.source)
            top = package.related("")
            main = top.get("officeDocument", "word/document.xml")
            root = package.part(main)
            if root is None or root.find("{*}body") is None:
                raise InputError(f"{file.source} is not a Word document. Give it the extension of its real format.")
            related = package.related(main)
            styles, *notes = (package.part(related.get(kind, "")) for kind in ("styles", "footnotes", "endnotes"))
            properties = package.part(top.get("core-properties", ""))
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{file.source} is damaged ({error}). Open it in Word and save it again.") from error

    if root.find(".//{*}altChunk") is not None:
        file.warn(f"{file.source}: an embedded file was left out. Open the document in Word and save it again.")
    body = Body(styles, notes, marks_notes=file.is_draft)
    blocks = [*body.blocks(root.find("{*}body")), *body.marked_notes()]
    builder = DocumentBuilder()
    builder.add_blocks(blocks)
    headings = [block for block in blocks if isinstance(block, Heading)]
    title = (
        next((heading.text for heading in headings if heading.level == 0), "")
        or (stated_title(properties.findtext("{*}title")) if properties is not None else "")
        or (headings[0].text if headings else file.title)
    )
    document = builder.build(id=file.name, title=title, source=file.source)
    if not document.sentences:
        raise InputError(f"{file.source} has no text. If it holds scanned pages, run OCR on them first.")
    yield document


class _Package:
    def __init__(self, archive: zipfile.ZipFile, source: str) -> None:
        self._archive, self._source = archive, source
        self._members = {info.filename.replace("\\", "/").lower(): info for info in archive.infolist()}

    def part(self, name: str) -> Any:
        """The root element of a part; None if the package lacks it."""
        if (info := self._members.get(name.lower())) is None:
            return None
        if info.file_size > MAX_DOCX_PART_BYTES:
            raise InputError(
                f"{self._source}: {name} unpacks to over {MAX_DOCX_PART_BYTES >> 20} MiB. Split the document."
            )
        with self._archive.open(info) as stream:
            data = stream.read(MAX_DOCX_PART_BYTES)
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        root = etree.fromstring(data, parser)
        if root.getroottree().docinfo.doctype:
            raise InputError(f"{self._source}: {name} declares a DTD, which Word never does. Save it again in Word.")
        return root

    def related(self, name: str) -> dict[str, str]:
        """The names of the parts that a part refers to, by their kind."""
        folder, base = posixpath.split(name)
        links = self.part(posixpath.join(folder, "_rels", base + ".rels"))
        return {
            posixpath.basename(link.get("Type", "")): posixpath.normpath(
                posixpath.join(folder, link.get("Target", ""))
            ).lstrip("/")
            for link in (() if links is None else links)
        }
