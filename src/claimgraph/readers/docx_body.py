"""Writes the body of a Word document as simple HTML, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator
from functools import cache

from lxml import etree
from lxml.builder import E

from claimgraph.readers.docx_runs import FORMULA, Format, equation_text, is_on, run_text, value
from claimgraph.readers.html_blocks import Element
from claimgraph.readers.tables.captions import TABLE_CAPTION
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import tidy

# Fallback repeats a text box for old versions of Word.
_UNREAD = ("//tr[trPr/del]", "//del", "//moveFrom", "//Fallback", "//sdt[sdtPr/showingPlcHdr]")
_WRAPPERS = ("sdt", "sdtContent", "ins", "moveTo", "customXml")
_REFERENCES = ("footnoteReference", "endnoteReference")


class Body:
    def __init__(self, parts: Element, *, marks_notes: bool = False) -> None:
        """A note follows its paragraph or table, unless it `marks_notes` as Markdown does, with [^1]."""
        _accept_changes(parts)
        self.title = ""
        self._body, self._marks_notes = parts.find("document/body"), marks_notes
        styles = {value(style, "styleId"): style for style in parts.iterfind("styles/style")}
        self._chain = cache(lambda id: list(_style_chain(styles, id)))
        self._notes = {(f"{n.tag}Reference", value(n, "id")): n for n in parts.xpath("*/footnote | */endnote")}

    def html(self) -> Element:
        numbers: dict[Element, int] = {}
        for mark in list(self._body.iter(*_REFERENCES)) if self._marks_notes else ():
            if (note := self._notes.get((mark.tag, value(mark, "id")))) is not None:
                mark.tag, mark.text = "t", f"[^{numbers.setdefault(note, len(numbers) + 1)}]"
        html = E.body(*self._blocks(self._body))
        for note, number in numbers.items():
            html.append(E.p(f"[^{number}]: {' '.join(E.div(*self._blocks(note)).itertext())}"))
        return html

    def _blocks(self, parent: Element) -> list[Element]:
        blocks: list[Element] = []
        for element in parent.iterchildren("p", "tbl"):
            blocks += [self._table(element)] if element.tag == "tbl" else self._paragraph(element)
            for mark in element.iter(*_REFERENCES) if parent is self._body else ():
                if (note := self._notes.pop((mark.tag, value(mark, "id")), None)) is not None:
                    blocks += self._blocks(note)
        for index, table in enumerate(blocks):
            around = blocks[max(0, index - 1) : index + 2] if table.tag == "table" else []
            if (caption := next((own for own in around if own.attrib.pop("caption", "")), None)) is not None:
                table.insert(0, E.caption(caption.text))
        return blocks

    def _paragraph(self, paragraph: Element) -> list[Element]:
        """The paragraph, followed by its text boxes."""
        styles = self._chain(value(paragraph.find("pPr/pStyle")))
        runs = list(self._runs(paragraph, styles))
        text, name = "".join(text for text, _ in runs), (value(styles[0].find("name")) or "").lower() if styles else ""
        boxes = [box for box in paragraph.iter("txbxContent") if next(box.iterancestors("p")) is paragraph]
        asides = [block for box in boxes for block in self._blocks(box)]
        if (line := tidy(text)) in ("", FORMULA) or re.fullmatch(r"toc (\d|heading)|table of figures", name):
            return asides
        self.title = self.title or (line if name == "title" else "")
        levels = filter(None, (value(own.find("pPr/outlineLvl")) for own in (paragraph, *styles)))
        is_heading = next(levels, "0" if re.fullmatch(r"heading \d|title", name) else "9") != "9"
        is_in_cell = paragraph.getparent().tag == "tc"
        is_capitals = line.isupper() and line[-1].isalpha() and ":" not in line and not is_in_cell
        block = E.h1(text) if is_heading and len(line) <= 300 and not is_in_cell else E.p(text)
        if (name == "caption" and not line.startswith("Fig")) or (len(line) <= 200 and TABLE_CAPTION.match(line)):
            block.set("caption", "yes")
        elif is_heading or is_capitals or all(is_bold for text, is_bold in runs if text.strip()):
            block.set("style", "font-weight: bold")
        return [block, *asides]

    def _runs(self, parent: Element, styles: list[Element]) -> Iterator[tuple[str, bool]]:
        """The text of each, and whether it is bold."""
        for run in parent:
            if run.tag == "oMath":
                yield equation_text(run), False
            elif run.tag == "r":
                sources = (run, *self._chain(value(run.find("rPr/rStyle"))), *styles)
                format: Format = {own.tag: own for source in reversed(sources) for own in source.iterfind("rPr/*")}
                yield run_text(run, format), is_on(format.get("b"))
                yield from (own for base in run.iterfind("ruby/rubyBase") for own in self._runs(base, styles))
            elif run.tag != "pPr":
                yield from self._runs(run, styles)

    def _table(self, table: Element) -> Element:
        html = E.table()
        above: dict[int, Element] = {}
        for row in table.iterchildren("tr"):
            column = _count(row.find("trPr/gridBefore"))
            html.append(cells := E.tr(E.td(colspan=str(column))) if column else E.tr())
            for cell in row.iterchildren("tc"):
                columns = _count(cell.find("tcPr/gridSpan")) or 1
                if value(cell.find("tcPr/vMerge")) in ("", "continue") and column in above:
                    _widen(above[column], "rowspan", 1)
                elif value(cell.find("tcPr/hMerge")) in ("", "continue") and len(cells):
                    _widen(cells[-1], "colspan", columns)
                else:
                    tag = "th" if is_on(row.find("trPr/tblHeader")) else "td"
                    above[column] = E(tag, *self._blocks(cell), colspan=str(columns))
                    cells.append(above[column])
                column += columns
        return html


def _accept_changes(parts: Element) -> None:
    """Leaves paragraphs, tables, rows and cells as the direct children of what holds them."""
    for paragraph in reversed(parts.xpath("//p[pPr/rPr/del or pPr/rPr/moveFrom]")):
        # Deleting a paragraph's mark joins it to the next.
        if (following := paragraph.getnext()) is not None and following.tag == "p":
            following[:0] = paragraph.xpath("*[not(self::pPr)]")
            paragraph.getparent().remove(paragraph)
    for element in (own for path in _UNREAD for own in parts.xpath(path)):
        element.getparent().remove(element)
    for control in parts.xpath("//sdt[sdtPr/checkbox]"):
        for sign in control.xpath("(sdtContent//t | sdtContent//sym)[1]"):
            sign.tag, sign.text = "t", TICKED if is_on(control.find("sdtPr/checkbox/checked")) else UNTICKED
    etree.strip_tags(parts, *_WRAPPERS)


def _style_chain(styles: dict[str | None, Element], id: str | None) -> Iterator[Element]:
    for _ in range(20):
        if (style := styles.get(id)) is not None:
            yield style
            id = value(style.find("basedOn"))


def _count(element: Element) -> int:
    text = value(element) or ""
    return int(text) if text.isdecimal() and len(text) < 5 else 0


def _widen(cell: Element, span: str, more: int) -> None:
    cell.set(span, str(int(cell.get(span, 1)) + more))
