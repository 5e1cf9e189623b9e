"""A page's text as a document, with its headings as locations."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mwparserfromhell.parser import ParserError

from claimgraph.core.errors import UnavailableError
from claimgraph.core.records import Document
from claimgraph.readers.blocks import Block, Heading, Paragraph
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.wikitext import _article_blocks, wikitext_document
from claimgraph.wikipedia.replies import Text

_HEADING = re.compile(r"(={1,6}) ?([^=].*?) ?\1")
# An extract gives a formula as indented lines with a symbol each, and then as TeX.
_FORMULA = re.compile(r"\n  \n(?:    (?: .*)?\n)++    (\S.*)\n  (?:\n(?=[ ,.;)]))?")
_PLAIN_TEX = re.compile(r"\{\\(?:display|text)style ([^\\]*)\}")


@lru_cache(maxsize=64)
def page_document(page: Text) -> Document:
    if not page.is_wikitext:
        builder = DocumentBuilder()
        builder.add_blocks(_article_blocks(_extract_blocks(page.text)))
        return builder.build(id=page.title, title=page.title, source=page.link)
    try:
        return wikitext_document(page.text, title=page.title, source=page.link)
    except (ParserError, RecursionError) as error:
        raise UnavailableError(f"The markup of {page.link} could not be read. Mend the page.") from error


def _extract_blocks(text: str) -> Iterator[Block]:
    for line in _FORMULA.sub(_formula, text).split("\n"):
        line = " ".join(line.split())
        if heading := _HEADING.fullmatch(line):
            yield Heading(heading[2], len(heading[1]))
        elif line:
            yield Paragraph(line)


def _formula(match: re.Match[str]) -> str:
    tex = _PLAIN_TEX.fullmatch(match[1])
    return tex[1] if tex else "[formula]"
