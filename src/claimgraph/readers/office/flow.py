"""Writes runs of styled text out as HTML, and reads that."""

from html import escape

from claimgraph.core.records import Document
from claimgraph.readers.blocks import Paragraph, Table
from claimgraph.readers.builder import block_document
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import html_blocks, parse
from claimgraph.readers.typography import LOWER, RAISE, in_font, stated_title, tidy


class Flow:
    """Gathers runs of text into paragraphs of HTML. `marked` collects the notes of a draft, and is otherwise None."""

    def __init__(self, marked: list[str] | None) -> None:
        self.marked, self.title = marked, ""
        self._runs, self._asides, self._is_bold = list[str](), list[str](), True

    def add(self, text: str, *, font: str = "", is_bold: bool = False, is_raised: bool = False) -> None:
        if font.strip("'\"") in ("Symbol", "SymbolMT", "Symbol MT") or "Wingdings" in font:
            text = "".join(_symbol(character, font) for character in text)
        self._runs.append(RAISE + text + LOWER if is_raised else text)
        self._is_bold = self._is_bold and (is_bold or not text.strip())

    def add_aside(self, markup: str, *, is_note: bool) -> None:
        if is_note and self.marked is not None:
            self.marked.append(markup)
            self._runs.append(f"[^{len(self.marked)}]")
        else:
            self._asides.append(markup)

    def paragraph(self, level: int | None = None) -> str:
        """Ends the paragraph. A heading has a level, which is 0 for the title."""
        # RTF gives each half of a surrogate pair on its own.
        text = "".join(self._runs).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        markup = f"<b>{escape(text)}</b>" if self._is_bold else escape(text)
        self._runs, self._is_bold, self.title = [], True, self.title or (tidy(text) if level == 0 else "")
        tag = "p" if level is None else f"h{min(6, max(1, level))}"
        return f"<{tag}>{markup}</{tag}>" if text else ""

    def asides(self) -> str:
        """The notes and text boxes since the last call."""
        markup, self._asides = "".join(self._asides), []
        return markup

    def document(self, file: File, markup: str, title: str) -> Document:
        blocks = list(html_blocks(parse(markup)))
        for number, note in enumerate(self.marked or (), 1):
            lines = (block.text for block in html_blocks(parse(note)) if not isinstance(block, Table))
            blocks.append(Paragraph(f"[^{number}]: {' '.join(lines)}"))
        return block_document(file, blocks, self.title or stated_title(title))


def _symbol(character: str, font: str) -> str:
    """A font of symbols is indexed from U+F000, or from 0. A picture that is not known gives a space."""
    index = ord(character) - 0xF000 if "\uf000" <= character <= "\uf0ff" else ord(character)
    if index > 0xFF:
        return character
    if not "\uf000" <= (shown := in_font(chr(0xF000 + index), font)) <= "\uf0ff":
        return shown
    return chr(index) if "Symbol" in font and (index < 0x40 or character == "µ") else " "
