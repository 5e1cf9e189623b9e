"""The XML parts of an Office, OpenDocument or EPUB file."""

import io
import posixpath
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_PACKAGE_BYTES, MAX_XML_TREE_BYTES
from claimgraph.readers.file import File

Element = Any

_MEDIA = re.compile(r"\.(png|jpe?g|gif|tiff?|bmp|[ew]mf|mp[34]|mov|wav|bin|[ot]tf)$", re.IGNORECASE)
_PARSING: dict[str, Any] = {"resolve_entities": False, "no_network": True, "remove_comments": True, "remove_pis": True}


class Package:
    """Pictures and other media are not among its parts, and do not count towards its size."""

    def __init__(self, source: str, archive: ZipFile) -> None:
        self._source, self._archive = source, archive
        entries = (own for own in archive.infolist() if not _MEDIA.search(own.filename))
        self._entries = {_key(own.filename): own for own in entries}
        if sum(own.file_size for own in self._entries.values()) > MAX_PACKAGE_BYTES:
            raise InputError(f"{source} unpacks to over {MAX_PACKAGE_BYTES >> 20} MiB of text. Split it.")

    def __contains__(self, part: str) -> bool:
        return _key(part) in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def open(self, part: str) -> IO[bytes]:
        return self._archive.open(self._entries[_key(part)])

    def xml(self, part: str, *, is_optional: bool = False) -> Element:
        """An optional part that is absent is an empty element."""
        if is_optional and part not in self:
            return etree.Element("absent")
        if self._entries[_key(part)].file_size > MAX_XML_TREE_BYTES:
            raise InputError(f"{self._source}: {part} unpacks to over {MAX_XML_TREE_BYTES >> 20} MiB. Split it.")
        with self.open(part) as stream:
            tree = etree.parse(stream, etree.XMLParser(**_PARSING))
        if (declared := tree.docinfo.internalDTD) is not None and declared.entities():
            raise InputError(f"{self._source}: {part} declares entities, which are not read. Save it again.")
        return tree.getroot()

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """The elements with these local names, as each ends. Each is emptied once the next is asked for."""
        with self.open(part) as stream:
            names = [f"{{*}}{tag}" for tag in tags]
            for _, element in etree.iterparse(stream, tag=names, **_PARSING):
                yield element
                element.clear()

    def count(self, part: str, *marks: bytes) -> int:
        """About how often the marks occur. It is far quicker than parsing."""
        with self.open(part) as stream:
            return sum(chunk.count(mark) for chunk in iter(lambda: stream.read(2**20), b"") for mark in marks)

    def links(self, part: str) -> dict[str, str]:
        """The parts that this one refers to, by id and also by kind, such as "styles"."""
        folder, name = posixpath.split(part)
        found = {}
        for link in self.xml(f"{folder}/_rels/{name}.rels", is_optional=True):
            target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/")
            found[link.get("Id")] = found[link.get("Type", "").rpartition("/")[2]] = target
        return found


def _key(part: str) -> str:
    return unquote(part).replace("\\", "/").lower()


@contextmanager
def open_package(file: File) -> Iterator[Package]:
    try:
        with ZipFile(io.BytesIO(file.read_bytes())) as archive:
            yield Package(file.source, archive)
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, etree.XMLSyntaxError, LookupError, RuntimeError, ValueError):
        raise damaged(file) from None


def damaged(file: File) -> InputError:
    return InputError(f"{file.source} is damaged. Open it and save it again, or download it again.")


def locked(file: File) -> InputError:
    return InputError(f"{file.source} has a password. Save a copy without one.")


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def link_id(element: Element, name: str = "id") -> str:
    """Its attribute "r:id", whose namespace differs between the strict and the usual format."""
    return next((str(value) for key, value in element.items() if key.endswith("relationships}" + name)), "")


def is_on(value: str | None) -> bool:
    return value in ("1", "true")
