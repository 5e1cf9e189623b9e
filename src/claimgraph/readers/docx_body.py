"""Takes the body of a Word document apart, as it reads with every tracked change accepted."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from claimgraph.readers.blocks import Block, Heading, Paragraph, Table
from claimgraph.readers.tables.captions import TABLE_CAPTION
from claimgraph.readers.tables.cells import Cell, is_layout
from claimgraph.readers.typography import BREAK, LOWER, RAISE, join_lines, tidy, tidy_lines

Element = Any

# Fallback repeats a text box for old versions of Word.
_UNREAD = {"del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt"}
_NOTE_REFERENCES = ("footnoteReference", "endnoteReference")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": BREAK, "cr": BREAK, "noBreakHyphen": "-"}
# Insert > Symbol stores a position in the Symbol font, not a character.
_SYMBOL_FONT = dict(
    zip(
        "abcdefghiklmnpqrstuwxyzDFGLPQSWY-<=>+%£³±´¸°»¹®¥¢²",
        "αβχδεφγηικλμνπθρστυωξψζΔΦΓΛΠΘΣΩΨ−<=>+%≤≥±×÷°≈≠→∞′″",
        strict=True,
    )
)


class Body:
    def __init__(self, styles: Element, notes: Sequence[Element], *, marks_notes: bool = False) -> None:
        """A note follows its paragraph, unless it `marks_notes` as Markdown does, with [^1]."""
        self._marks_notes, self._marked = marks_notes, list[Element]()
        self._styles = {_value(style, ".", "styleId"): style for style in _children(styles, "style")}
        self._notes = {
            (_name(note) + "Reference", _value(note, ".", "id")): note
            for part in notes
            for note in _children(part, "footnote", "endnote")
        }

    def blocks(self, parent: Element) -> list[Block]:
        elements = [
            element
            for element in _children(parent, "p", "tbl")
            if _name(element) == "tbl" or len(element.findall("{*}pPr")) < len(element)
        ]
        blocks: list[Block] = []
        carried = ""
        claimed = None
        for index, element in enumerate(elements):
            if _name(element) == "tbl":
                around = [*elements[max(0, index - 1) : index], *elements[index + 1 : index + 2]]
                captions = [other for other in around if other is not claimed and self._is_caption(other)]
                claimed = captions[0] if captions else None
                blocks += self._table(element, tidy(self._text(claimed, [])) if captions else "")
                continue
            asides: list[Element] = []
            carried += self._text(element, asides)
            # Deleting a paragraph's mark joins it to the next.
            if element.find("{*}pPr/{*}rPr/{*}del") is None or element is elements[-1]:
                blocks += self._paragraph(element, carried)
                carried = ""
            blocks += self._asides(asides)
        return blocks

    def marked_notes(self) -> Iterator[Block]:
        for number, note in enumerate(list(self._marked), 1):
            yield Paragraph(f"[^{number}]: {' '.join(_lines(self.blocks(note)))}")

    def _mark(self, reference: Element) -> str:
        if (note := self._notes.get((_name(reference), _value(reference, ".", "id")))) is None:
            return ""
        if note not in self._marked:
            self._marked.append(note)
        return f"[^{self._marked.index(note) + 1}]"

    def _asides(self, asides: list[Element]) -> list[Block]:
        """Text boxes, and each note the first time that it is referred to."""
        blocks = []
        for aside in asides:
            key = (_name(aside), _value(aside, ".", "id"))
            blocks += self.blocks(aside if _name(aside) == "txbxContent" else self._notes.pop(key, None))
        return blocks

    def _paragraph(self, paragraph: Element, text: str) -> list[Block]:
        styles = self._style_chain(_value(paragraph, "pPr/pStyle"))
        names = [(_value(style, "name") or "").lower() for style in styles]
        if not tidy(text) or (names and re.fullmatch(r"toc (\d|heading)|table of figures", names[0])):
            return []
        levels = (_value(element, "pPr/outlineLvl") for element in (paragraph, *styles))
        outline = next((level for level in levels if level is not None), None)
        if names[:1] == ["title"]:
            return [Heading(tidy(text), 0)]
        is_heading = outline != "9" if outline else any(re.fullmatch(r"heading \d", name) for name in names)
        if is_heading and len(text) <= 300:
            return [Heading(tidy(text))]
        return [Paragraph(line) for line in tidy_lines(text)]

    def _is_caption(self, element: Element) -> bool:
        if _name(element) != "p":
            return False
        text = tidy(self._text(element, []))
        styles = self._style_chain(_value(element, "pPr/pStyle"))
        if any((_value(style, "name") or "").lower() == "caption" for style in styles):
            return bool(text) and not text.startswith("Fig")
        return len(text) <= 200 and bool(TABLE_CAPTION.match(text))

    def _style_chain(self, style_id: str | None) -> list[Element]:
        chain: list[Element] = []
        while style_id and (style := self._styles.get(style_id)) is not None and len(chain) < 20:
            chain.append(style)
            style_id = _value(style, "basedOn")
        return chain

    def _text(self, parent: Element, asides: list[Element]) -> str:
        """The text in a paragraph. Its text boxes and references to notes are added to `asides`."""
        pieces = []
        for child in parent:
            name = _name(child)
            if name == "t":
                pieces.append(child.text or "")
            elif name in _CHARACTERS:
                pieces.append(_CHARACTERS[name])
            elif name == "sym":
                pieces.append(_symbol(child))
            elif name in _NOTE_REFERENCES and self._marks_notes:
                pieces.append(self._mark(child))
            elif name in ("txbxContent", *_NOTE_REFERENCES):
                asides.append(child)
            elif name == "r":
                pieces.append(self._run(child, asides))
            elif name == "sup":
                pieces.append("^" + self._text(child, asides))
            elif name == "den":
                pieces.append("/" + self._text(child, asides))
            elif not _is_unread(child):
                pieces.append(self._text(child, asides))
        return "".join(pieces)

    def _run(self, run: Element, asides: list[Element]) -> str:
        if run.find("{*}rPr") is None:
            return self._text(run, asides)
        formats = [run, *self._style_chain(_value(run, "rPr/rStyle"))]
        if any(_is_on(element, f"rPr/{flag}") for element in formats for flag in ("vanish", "strike", "dstrike")):
            return ""
        text = self._text(run, asides)
        raised = next(filter(None, (_value(element, "rPr/vertAlign") for element in formats)), "") == "superscript"
        return RAISE + text + LOWER if raised and text and not text.startswith("[^") else text

    def _table(self, table: Element, caption: str) -> list[Block]:
        rows: list[list[Cell]] = []
        contents: list[Block] = []
        notes: list[Element] = []
        above: dict[int, Cell] = {}
        for row in _children(table, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            column = _count(row, "trPr/gridBefore")
            cells = [Cell("", columns=column)] if column else []
            for element in _children(row, "tc"):
                columns = _count(element, "tcPr/gridSpan") or 1
                notes += self._take_notes(element)
                blocks = self.blocks(element)
                contents += blocks
                if _continues(element, "tcPr/vMerge") and column in above:
                    above[column].rows += 1
                elif _continues(element, "tcPr/hMerge") and cells:
                    cells[-1].columns += columns
                else:
                    header = _is_on(row, "trPr/tblHeader") or (not rows and _is_bold(row))
                    above[column] = Cell(join_lines(list(_lines(blocks))), header, columns)
                    cells.append(above[column])
                column += columns
            rows.append(cells)
        marked = any(cell.header for row in rows for cell in row)
        if is_layout(rows) or (not marked and any(isinstance(block, Table) for block in contents)):
            return [*contents, *self._asides(notes)]
        return [Table(rows, caption), *self._asides(notes)]

    def _take_notes(self, cell: Element) -> list[Element]:
        """Remove a cell's references to notes, which are read after the table and not as part of a value."""
        found: list[Element] = []
        self._text(cell, found)
        references = [element for element in found if _name(element) != "txbxContent"]
        for reference in references:
            reference.getparent().remove(reference)
        return references


def _lines(blocks: list[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Table):
            yield from filter(None, (" ".join(cell.text for cell in row).strip() for row in block.rows))
        else:
            yield block.text


def _symbol(element: Element) -> str:
    """A space for a picture from any other font, so that the numbers round it do not run together."""
    code = int(_value(element, ".", "char") or "0", 16) & 0xFF
    return _SYMBOL_FONT.get(chr(code), " ") if _value(element, ".", "font") == "Symbol" else " "


def _name(element: Element) -> str:
    """The tag without its namespace, which differs between transitional and strict documents."""
    return str(element.tag).rpartition("}")[2]


def _children(parent: Element, *names: str) -> Iterator[Element]:
    """The children with these names, also where a content control or a tracked insertion wraps them."""
    for child in () if parent is None else parent:
        if _name(child) in names:
            yield child
        elif not _is_unread(child):
            yield from _children(child, *names)


def _is_unread(element: Element) -> bool:
    name = _name(element)
    return name in _UNREAD or (name == "sdt" and _is_on(element, "sdtPr/showingPlcHdr"))


def _value(element: Element, path: str, attribute: str = "val") -> str | None:
    """An attribute of the element at `path`: empty if it lacks the attribute, None if there is no such element."""
    found = element if path == "." else element.find("{*}" + path.replace("/", "/{*}"))
    if found is None:
        return None
    return str(found.get(found.tag[: found.tag.find("}") + 1] + attribute, ""))


def _is_on(element: Element, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false", "off")


def _count(element: Element, path: str) -> int:
    value = _value(element, path) or ""
    return int(value) if value.isdecimal() and len(value) < 5 else 0


def _continues(cell: Element, path: str) -> bool:
    return _value(cell, path) in ("", "continue")


def _is_bold(row: Element) -> bool:
    runs = [run for run in row.iter("{*}r") if (run.findtext("{*}t") or "").strip()]
    return bool(runs) and all(_is_on(run, "rPr/b") for run in runs)
