"""Takes HTML apart into the headings, paragraphs and tables that a visitor sees."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from claimgraph.readers.blocks import INFERRED, Block, Heading, Paragraph, Table
from claimgraph.readers.tables.cells import Cell, is_layout
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import BREAK, LOWER, RAISE, looks_like_heading, tidy, tidy_lines

Element = Any

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCK = re.compile(
    r"address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|"
    r"h[1-6r]|header|hgroup|legend|li|main|menu|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_UNREAD = re.compile(
    r"annotation|audio|button|canvas|datalist|del|dialog|iframe|nav|noscript|r[pt]|s|script|strike|style|svg|"
    r"template|title|video|ix:header"
)
_FURNITURE = re.compile(
    r"(site-|main-|top-)?nav(bar|igation|box)?|breadcrumbs?|cookies?-(banner|notice|consent|bar)|skip-link|pagination|"
    r"sr-only|visually-hidden|screen-reader-text|hidden|d-none|toc|headerlink|footnote-(ref|back|backref|reference)|"
    r"mw-editsection|mw-cite-backlink|sortkey|search|menubar|doc-noteref|doc-backlink|doc-toc"
)
_SITE_FRAME = (
    "//*[self::footer or @role='contentinfo'"
    " or self::header[not(.//h1 | .//text()[normalize-space()][not(ancestor::a)])]]"
    "[not(ancestor::*[self::main or self::article or self::section or self::blockquote])]"
)
_BOLD_STYLE = re.compile(r"font-weight\s*:\s*(bold|[6-9]00)", re.IGNORECASE)
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_TABLE_ROLES = {"table": "table", "row": "tr", "columnheader": "th", "rowheader": "th", "cell": "td"}
_HIDDEN_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|line-through|font-size\s*:\s*0(?![.\d])", re.IGNORECASE
)
_SHOWN_ON_WIDE_SCREENS = re.compile(r"\b(sm|md|lg|xl)[:-](block|flex|grid|inline|table)")
_NOTE_LINK = re.compile(r"\[\w{1,3}\]|[*†‡¶↩↑^#]\ufe0e?")


def parse(markup: str, warn: Callable[[str], None] | None = None) -> Element:
    """The root element, with everything removed that is not read. `warn` is told why if the parser gave up."""
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # libxml2 drops what follows these end tags; browsers show it.
    markup = re.sub(r"(?i)</(body|html)\s*>|\x00", "", markup)
    root = etree.fromstring(markup.encode("utf-8", "replace") or b" ", parser)
    if warn and (fatal := parser.error_log.filter_from_fatals()):
        warn(f"line {fatal[0].line}")
    return etree.Element("html") if root is None else root


def html_blocks(root: Element) -> Iterator[Block]:
    for element in root.xpath("//*[@role]"):
        element.tag = _TABLE_ROLES.get(element.get("role"), element.tag)
    for element in root.xpath("//msup/*[2] | //mfrac/*[2]"):
        element.text = ("^" if element.getparent().tag == "msup" else "/") + (element.text or "")
    for element in root.xpath("//span[@style] | //font[@style]"):
        element.tag = "sup" if _RAISED_STYLE.search(element.get("style")) else element.tag
    if root.xpath("//main | //article"):
        for element in root.xpath(_SITE_FRAME):
            element.set("hidden", "")
    return _Walk(tables=True).blocks(root)


class _Walk:
    """One pass over an element. It keeps its own stack, as unclosed tags nest deeper than Python may recurse."""

    def __init__(self, *, tables: bool) -> None:
        self._tables = tables
        self._text: list[str] = []
        self._term = ""
        self._term_used = True
        self._preformatted = self._bold = self._items = 0
        self.is_bold = True

    def blocks(self, root: Element) -> Iterator[Block]:
        walk = etree.iterwalk(root, events=("start", "end"))
        skipped = None
        for event, element in walk:
            if event == "end":
                if element is not skipped:
                    yield from self._close(element)
                if element is not root:
                    self._add(element.tail)
            elif (whole := None if element is root else self._whole(element)) is not None:
                walk.skip_subtree()
                skipped = element
                if whole or _BLOCK.fullmatch(element.tag):
                    yield from self._flush()
                yield from whole
            else:
                yield from self._open(element)
        yield from self._flush()

    def _whole(self, element: Element) -> list[Block] | None:
        """The blocks of an element that is read in one piece; None for one that is walked through."""
        if _is_unread(element):
            return []
        if not self._tables:
            return None
        if element.tag in _HEADINGS and not element.xpath(".//p | .//table | .//li"):
            text = " ".join(_lines(element))
            return [Heading(text, int(element.tag[1]))] if text else []
        if element.tag == "table":
            return _table(element)
        if element.tag == "dt":
            self._term, self._term_used, unused = " ".join(_lines(element)).rstrip(":"), False, self._unused_term()
            return unused
        return None

    def _open(self, element: Element) -> Iterator[Block]:
        if _BLOCK.fullmatch(element.tag):
            yield from self._flush()
            self._preformatted += element.tag == "pre"
            self._items += element.tag in ("li", "dd", "figcaption")
        elif element.tag == "input" and element.get("type") in ("checkbox", "radio"):
            self._add(f" {UNTICKED if element.get('checked') is None else TICKED} ")
        elif element.tag == "br":
            self._text.append(BREAK)
        elif element.tag == "sup":
            self._text.append(RAISE)
        elif element.tag == "img" or _is_set_apart(element):
            self._text.append(" ")
        self._bold += _is_bold(element)
        self._add(element.text)

    def _close(self, element: Element) -> Iterator[Block]:
        self._bold -= _is_bold(element)
        if _BLOCK.fullmatch(element.tag):
            yield from self._flush()
            self._preformatted -= element.tag == "pre"
            self._items -= element.tag in ("li", "dd", "figcaption")
            if element.tag == "dl":
                yield from self._unused_term()
                self._term, self._term_used = "", True
        elif element.tag == "sup":
            self._text.append(LOWER)

    def _add(self, text: str | None) -> None:
        if text:
            self._text.append(text.replace("\n", BREAK) if self._preformatted else text)
            self.is_bold = self.is_bold and (self._bold > 0 or text.isspace())

    def _flush(self) -> Iterator[Block]:
        text, self._text = "".join(self._text), []
        if text and not text.isspace():
            for line in tidy_lines(text):
                is_heading = self._tables and self.is_bold and not self._items and looks_like_heading(line)
                yield (
                    Heading(line, INFERRED)
                    if is_heading
                    else Paragraph(f"{self._term}: {line}" if self._term else line)
                )
                self._term_used = True
        self.is_bold = self.is_bold or self._tables

    def _unused_term(self) -> list[Block]:
        return [] if self._term_used or not self._term else [Paragraph(self._term)]


def _lines(element: Element, walk: _Walk | None = None) -> list[str]:
    return [block.text for block in (walk or _Walk(tables=False)).blocks(element) if isinstance(block, Paragraph)]


def _is_bold(element: Element) -> bool:
    return element.tag in ("b", "strong") or bool(_BOLD_STYLE.search(element.get("style", "")))


def _is_unread(element: Element) -> bool:
    if element.tag == "option":
        return element.get("selected") is None
    if _UNREAD.fullmatch(element.tag):
        return not (element.tag == "button" and element.getparent().tag in _HEADINGS)
    if element.tag == "sup":
        return bool(element.xpath("(.//a | parent::a)[contains(@href, '#')]"))
    if not element.attrib:
        return False
    if element.get("hidden", "until-found") != "until-found" or _HIDDEN_STYLE.search(element.get("style", "")):
        return bool(element.tag != "body")
    if element.tag == "a" and "#" in element.get("href", "") and _NOTE_LINK.fullmatch("".join(element.itertext())):
        return True
    names = f"{element.get('class', '')} {element.get('role', '')}".lower()
    if element.get("id") in ("nav", "navigation", "navbar", "toc", "cookie-banner"):
        names += " nav"
    if element.get("aria-hidden") == "true" or any(map(_FURNITURE.fullmatch, names.split())):
        is_content = element.tag in ("body", "main", "article") or element.xpath(".//main | .//article")
        return not is_content and not _SHOWN_ON_WIDE_SCREENS.search(names)
    return False


def _is_set_apart(element: Element) -> bool:
    """Whether only a style sheet separates this from the element before: <span>Staff</span><span>40</span>."""
    previous = element.getprevious()
    if previous is None or previous.tail or {element.tag, previous.tag} & {"sub", "sup"}:
        return False
    joint = "".join(previous.itertext())[-2:] + "\0" + "".join(element.itertext())[:2]
    return bool(re.search(r"([a-z][a-z:.]|\d[:%]?)\0[A-Z]|([a-z][a-z:]|\d\d)\0(\d\d|[£$€])|[a-z][a-z:]\0\d", joint))


def _table(table: Element) -> list[Block] | None:
    """None if the table only lays out the page."""
    if table.get("role") in ("presentation", "none"):
        return None
    found = sorted(table.xpath("tr | *[not(self::table)]/tr"), key=lambda row: row.getparent().tag == "tfoot")
    elements = [
        [cell for cell in row.xpath("td | th | *[not(self::table)]/td") if _takes_room(cell)]
        for row in found
        if not _is_unread(row) and (row.getparent() is table or not _is_unread(row.getparent()))
    ]
    marked = any(cell.tag == "th" for row in elements for cell in row)
    if not marked and table.xpath(".//table | .//h1 | .//h2 | .//h3"):
        return None
    rows = [[_cell(cell) for cell in row] for row in elements]
    if is_layout(rows, trusts_marks=marked):
        return None
    captions = table.xpath("caption") or table.xpath("ancestor::figure[1]/figcaption")
    caption = " ".join(_lines(captions[0])) if captions else tidy(table.get("aria-label", ""))
    strays = table.xpath("(. | tbody)/*[self::p or self::div][not(.//tr)]")
    return [Table(rows, caption), *(Paragraph(line) for stray in strays for line in _lines(stray))]


def _takes_room(cell: Element) -> bool:
    """A cell that is only invisible still fills its column."""
    removed = {"hidden", "d-none"} & set(cell.get("class", "").split()) or "display" in cell.get("style", "").lower()
    return not (_is_unread(cell) and (removed or cell.get("hidden") is not None))


def _cell(element: Element) -> Cell:
    walk = _Walk(tables=False)
    lines = [] if _is_unread(element) else _lines(element, walk) or tidy_lines(element.xpath("string(.//img/@alt)"))
    header = element.tag == "th" or element.getparent().getparent().tag == "thead" or (bool(lines) and walk.is_bold)
    return Cell("\n".join(lines), header, _span(element.get("colspan")) or 1, _span(element.get("rowspan")) or 65534)


def _span(value: str | None) -> int:
    match = re.match(r"\s*(\d{1,5})", value or "")
    return int(match[1]) if match else 1
