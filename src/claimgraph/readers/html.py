"""HTML pages."""

import re
from collections.abc import Iterator

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.blocks import Heading
from claimgraph.readers.builder import block_document
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import html_blocks, parse
from claimgraph.readers.typography import stated_title

_CHARSET = re.compile(rb"""(?:<meta\s[^<>]*?charset|<\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)


def read(file: File) -> Iterator[Document]:
    def warn(place: str) -> None:
        file.warn(f"{file.source}, {place}: the markup is broken, so the rest was left out. Save it from a browser.")

    root = parse(file.read_text(declared=_declared_charset(file)), warn)
    blocks = list(html_blocks(root))
    title = stated_title(root.xpath("string(//title[not(ancestor::svg)])"))
    heading = next((block.text for block in blocks if isinstance(block, Heading) and block.level == 1), "")
    # <title> is often the heading followed by the site's name.
    if not title or (heading and re.match(rf"{re.escape(heading)} ?[|–—·-] ", title)):
        title = heading
    document = block_document(file, blocks, title or file.title)
    if not document.sentences:
        raise InputError(f"{file.source} has no text. If scripts draw the page, save it from a browser once loaded.")
    yield document


def _declared_charset(file: File) -> str | None:
    match = _CHARSET.search(re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", file.head()))
    return match[1].decode() if match else None
