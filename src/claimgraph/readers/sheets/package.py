"""The XML parts of an Office or OpenDocument file."""

import io
import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from claimgraph.core.errors import InputError
from claimgraph.readers.file import File

Element = Any


class Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._names = {unquote(name).lower(): name for name in archive.namelist()}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._names

    def root(self, part: str) -> Element:
        with self._archive.open(self._names[part.lower()]) as stream:
            return etree.parse(stream, etree.XMLParser(resolve_entities=False, remove_comments=True)).getroot()

    def stream(self, part: str, *tags: str) -> Iterator[Element]:
        """The elements with these local names, as each ends. Each is emptied once the next is asked for."""
        with self._archive.open(self._names[part.lower()]) as stream:
            names = [f"{{*}}{tag}" for tag in tags]
            for _, element in etree.iterparse(stream, tag=names, resolve_entities=False, remove_comments=True):
                yield element
                element.clear()

    def count(self, part: str, *marks: bytes) -> int:
        """About how often the marks occur. It is far quicker than parsing."""
        with self._archive.open(self._names[part.lower()]) as stream:
            return sum(chunk.count(mark) for chunk in iter(lambda: stream.read(2**20), b"") for mark in marks)

    def links(self, part: str) -> dict[str, str]:
        """The parts that this one refers to, by id and also by kind, such as "styles"."""
        folder, name = posixpath.split(part)
        found = {}
        for link in self.root(own) if (own := f"{folder}/_rels/{name}.rels") in self else ():
            target = posixpath.normpath(posixpath.join(folder, unquote(link.get("Target", "")))).lstrip("/")
            found[link.get("Id")] = found[link.get("Type", "").rpartition("/")[2]] = target
        return found


@contextmanager
def open_package(file: File) -> Iterator[Package]:
    try:
        with ZipFile(io.BytesIO(file.read_bytes())) as archive:
            yield Package(archive)
    except InputError:
        raise
    except (BadZipFile, zlib.error, EOFError, etree.XMLSyntaxError, LookupError, ValueError):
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
