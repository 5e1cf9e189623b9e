"""A message's body as lines, each with the depth to which it is quoted."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lxml import etree

from claimgraph.readers.blocks import Table
from claimgraph.readers.html_blocks import Element, html_blocks, parse

_QUOTED = re.compile(r"(?: {0,3}>)* ?")
# ">50% agree" is no quotation, unless the writer sets every quotation so tight.
_QUOTED_LOOSELY = re.compile(r"(?: {0,3}>(?![=£$€]?\d))* ?")
_TIGHT = re.compile(r"^[> ]*>[^\W\d]", re.MULTILINE)
_IN, _OUT = "\ufdd3", "\ufdd4"
_HEADER_TABLES = "//table[(tr | tbody/tr)/*[1][normalize-space(translate(., '\xa0', ' ')) = 'From:']]"


class Line(NamedTuple):
    depth: int
    text: str
    table: Table | None = None
    is_paragraph: bool = False


def plain_lines(text: str) -> Iterator[Line]:
    marks = _QUOTED if _TIGHT.search(text) else _QUOTED_LOOSELY
    above = Line(0, "")
    for written in text.splitlines():
        line = _unquoted(written, marks)
        # Some programs wrap a quoted line and put no mark before its end.
        if line.depth < above.depth and line.text[:1].islower() and len(above.text) > 60 and above.text[-1].isalnum():
            line = line._replace(depth=above.depth)
        yield (above := line)


def flowed_lines(text: str, *, deletes_space: bool) -> Iterator[Line]:
    """RFC 3676: a line that ends in a space goes on in the next."""
    held, depth = list[str](), 0
    for written in text.splitlines():
        rest = written.lstrip(">")
        if held and depth != len(written) - len(rest):
            yield Line(depth, "".join(held))
            held = []
        depth, rest = len(written) - len(rest), rest.removeprefix(" ")
        flows = rest.endswith(" ") and rest != "-- " and not rest.isspace()
        held.append(rest[:-1] if flows and deletes_space else rest)
        if not flows:
            yield Line(depth, "".join(held))
            held = []
    yield Line(depth, "".join(held))


def html_lines(markup: str, warn: Callable[[str], None]) -> Iterator[Line]:
    root, depth = parse(markup, warn), 0
    _mark_quotations(root)
    for block in html_blocks(root):
        if isinstance(block, Table):
            yield Line(depth, "", block)
        elif block.text.endswith((_IN, _OUT)):
            depth += 1 if block.text.endswith(_IN) else -1
        else:
            for text in re.split(r" (?=>+(?: |$))", block.text) if block.text.startswith(">") else [block.text]:
                line = _unquoted(text.replace(_IN, "").replace(_OUT, ""), _QUOTED_LOOSELY)
                yield Line(max(0, depth) + line.depth, line.text, is_paragraph=not line.depth)


def _unquoted(text: str, marks: re.Pattern[str]) -> Line:
    prefix = match[0] if (match := marks.match(text)) and ">" in match[0] else ""
    return Line(prefix.count(">"), text[len(prefix) :].rstrip())


def _mark_quotations(root: Element) -> None:
    for quotation in list(root.iter("blockquote")):
        if re.search(r"40px; ?border: ?none", quotation.get("style", "")):  # Gmail's indent.
            continue
        quotation.addprevious(etree.XML(f"<p>{_IN}</p>"))
        end = etree.XML(f"<p>{_OUT}</p>")
        end.tail, quotation.tail = quotation.tail, None
        quotation.addnext(end)
        for table in quotation.iterancestors("table"):
            table.set("role", "presentation")
    for table in root.xpath(_HEADER_TABLES):
        if re.search("Subject:|Sent:", "".join(table.itertext())):
            for element in list(table.iter("table", "tr", "th", "td")):
                element.tag = "span" if element.tag in ("th", "td") else "div"
    for block in root.xpath("//div[contains(@id, 'divRplyFwdMsg') or contains(@class, 'yahoo_quoted')]"):
        block.addprevious(etree.XML("<p>--- Original Message ---</p>"))
