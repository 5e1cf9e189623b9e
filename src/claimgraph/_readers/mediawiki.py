"""MediaWiki XML dumps, a page at a time."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree
from mwparserfromhell.parser import ParserError

from claimgraph._errors import InputError
from claimgraph._readers.file import File
from claimgraph._readers.wikitext import wikitext_document
from claimgraph._records import Document

_REDIRECT = re.compile(r"\s*#redirect", re.IGNORECASE)


def read(file: File) -> Iterator[Document]:
    namespaces: dict[str, str] = {}
    revision: tuple[str, str] = ("", "")
    found = False
    for element in _elements(file):
        name = etree.QName(element).localname
        if name == "namespace" and element.text:
            namespaces[element.text] = element.get("key", "")
        elif name == "revision":
            # A page with its whole history can take gigabytes, so only the newest text is held.
            stamp = element.findtext("{*}timestamp") or ""
            if stamp >= revision[0] and element.findtext("{*}model") in (None, "wikitext"):
                revision = (stamp, element.findtext("{*}text") or "")
            element.clear()
        elif name == "page":
            if _is_article(element, revision[1], namespaces):
                for document in _article(file, element, revision[1], namespaces):
                    found = True
                    yield document
            revision = ("", "")
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    if not found:
        raise InputError(f"{file.source} holds no article with text. Use a dump with 'pages-articles' in its name.")


def _elements(file: File) -> Iterator[Any]:
    """Each element as it ends."""
    not_a_dump = f"{file.source} is not a MediaWiki dump, the only XML that is read. Convert it to HTML, JSON or text."
    is_dump = False
    with file.open() as stream:
        try:
            for event, element in etree.iterparse(stream, events=("start", "end"), resolve_entities=False):
                if not is_dump and element.tag.rpartition("}")[2] != "mediawiki":
                    raise InputError(not_a_dump)
                is_dump = True
                if event == "end":
                    yield element
        except etree.XMLSyntaxError as error:
            if not is_dump:
                raise InputError(not_a_dump) from error
            raise InputError(
                f"{file.source}, line {error.lineno}: damaged or cut short ({error.msg}). Download it again."
            ) from error


def _is_article(page: Any, text: str, namespaces: dict[str, str]) -> bool:
    prefix, colon, _ = (page.findtext("{*}title") or "").partition(":")
    namespace = page.findtext("{*}ns") or (namespaces.get(prefix, "0") if colon else "0")
    return namespace.strip() == "0" and page.find("{*}redirect") is None and not _REDIRECT.match(text)


def _article(file: File, page: Any, text: str, namespaces: dict[str, str]) -> Iterator[Document]:
    title = (page.findtext("{*}title") or "").strip()
    if not title:
        file.warn(f"{file.source}, line {page.sourceline}: a page with no title was left out. Export it again.")
        return
    unshown = [name for name, key in namespaces.items() if key in ("6", "14")]
    try:
        document = wikitext_document(text, title=title, source=file.source, unshown=unshown)
    except (ParserError, RecursionError):
        file.warn(f"{file.source}, page {title!r}: its markup could not be read and it was left out. Mend the page.")
        return
    if document.sentences:
        yield document
