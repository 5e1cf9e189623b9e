"""MediaWiki XML dumps, a page at a time."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from lxml import etree
from mwparserfromhell.parser import ParserError

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.wikitext import wikitext_document

_REDIRECT = re.compile(r"\s*#redirect", re.IGNORECASE)


class Page(NamedTuple):
    """An article before its wikitext is rendered. `unshown` are the wiki's names for files and categories."""

    title: str
    text: str
    source: str
    unshown: list[str]


def read(file: File) -> Iterator[Document]:
    found = False
    for page in pages(file):
        if document := render(page, file.warn):
            found = True
            yield document
    if not found:
        raise InputError(f"{file.source} holds no article with text. Use a dump with 'pages-articles' in its name.")


def render(page: Page, warn: Callable[[str], None]) -> Document | None:
    try:
        document = wikitext_document(page.text, title=page.title, source=page.source, unshown=page.unshown)
    except (ParserError, RecursionError):
        warn(f"{page.source}, page {page.title!r}: its markup could not be read and it was left out. Mend the page.")
        return None
    return document if document.sentences else None


def pages(file: File) -> Iterator[Page]:
    namespaces: dict[str, str] = {}
    revision: tuple[str, str] = ("", "")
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
                yield from _article(file, element, revision[1], namespaces)
            revision = ("", "")
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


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


def _article(file: File, page: Any, text: str, namespaces: dict[str, str]) -> Iterator[Page]:
    title = (page.findtext("{*}title") or "").strip()
    if not title:
        file.warn(f"{file.source}, line {page.sourceline}: a page with no title was left out. Export it again.")
        return
    yield Page(title, text, file.source, [name for name, key in namespaces.items() if key in ("6", "14")])
