"""OpenDocument text, which is written out as HTML and read as that. RTF shares `Flow`, and EPUB `Package`."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

from lxml import etree

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_PACKAGE_BYTES
from claimgraph.core.records import Document
from claimgraph.readers.blocks import Paragraph, Table
from claimgraph.readers.builder import block_document
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import Element, html_blocks, parse
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import BREAK, LOWER, RAISE, in_font, stated_title, tidy

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, etree.XMLSyntaxError)
_UNREAD = re.compile(
    r"annotation|bibliography|binary-data|covered-table-cell|desc|forms|number|object|ruby-text|script|"
    r"table-of-content|tracked-changes|(alphabetical|illustration|object|table|user)-index|placeholder"
)
_CHARACTERS = {"s": " ", "tab": " ", "line-break": BREAK}
_RAISED = re.compile(r"super|[1-9]")
_BOLD = re.compile(r"bold|[6-9]00")
_MOST_REPEATED_CHARACTERS = 1_000_000

Style = dict[str, str]


class Package:
    """The parts of a zip, within one bound on what they unpack to."""

    def __init__(self, file: File, archive: zipfile.ZipFile) -> None:
        self._source, self._archive, self._left = file.source, archive, MAX_PACKAGE_BYTES

    def __contains__(self, name: str) -> bool:
        return name in self._archive.NameToInfo

    def data(self, name: str) -> bytes:
        size = self._archive.getinfo(name).file_size
        self._left -= size
        if self._left < 0:
            raise InputError(f"{self._source} unpacks to over {MAX_PACKAGE_BYTES >> 20} MiB of text. Split it.")
        with self._archive.open(name) as stream:
            return stream.read(size)

    def xml(self, name: str) -> Element:
        """An empty element if the part is absent."""
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        root = etree.fromstring(self.data(name) if name in self else b"<absent/>", parser)
        if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
            raise InputError(f"{self._source}: {name} declares entities, which are not read. Save it again.")
        return root


@contextmanager
def open_package(file: File) -> Iterator[Package]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.read_bytes())) as archive:
            yield Package(file, archive)
    except _DAMAGE:
        raise InputError(f"{file.source} is damaged or cut short. Download or save it again.") from None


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


def read(file: File) -> Iterator[Document]:
    with open_package(file) as package:
        if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            raise InputError(f"{file.source} has a password. Save it without one.")
        content, styles, meta = (package.xml(f"{name}.xml") for name in ("content", "styles", "meta"))
        if (text := content.find("{*}body/{*}text")) is None:
            raise KeyError("text")
        flow = Flow([] if file.is_draft else None)
        markup = _Body(file, content, styles).blocks(text, flow)
    yield flow.document(file, markup, meta.findtext(".//{*}title"))


class _Body:
    def __init__(self, file: File, content: Element, styles: Element) -> None:
        self._source, self._repeated, self._deleting = file.source, 0, set[str]()
        found = [*styles.iterfind("{*}styles/{*}style"), *content.iterfind("{*}automatic-styles/{*}style")]
        self._styles = {(_get(own, "family"), _get(own, "name")): own for own in found}
        self._resolved: dict[tuple[str, str], Style] = {}
        self._fonts = {_get(own, "name"): _get(own, "font-family") for own in content.iterfind(".//{*}font-face")}
        self._controls = {_get(own, "id"): own for own in content.iterfind(".//{*}form//*")}
        self._deletions = {_get(own.getparent(), "id") for own in content.iterfind(".//{*}deletion")}
        bullets = (
            (_get(own.getparent(), "name"), _get(own, "bullet-char"))
            for own in content.iter("{*}list-level-style-bullet")
        )
        self._boxes = {name: bullet for name, bullet in bullets if bullet in (TICKED, UNTICKED, "☑")}

    def blocks(self, parent: Element, flow: Flow, *, in_table: bool = False) -> str:
        parts = []
        for child in parent:
            name = _name(child)
            if _is_unread(child):
                continue
            if name in ("p", "h"):
                markup = self._paragraph(child, flow, in_table=in_table)
            elif name.startswith("change"):
                self._track(child)
                continue
            else:
                if name == "list-item" and (box := self._boxes.get(_get(parent, "style-name"))):
                    flow.add(f"{box} ")
                markup = self._framed(child, self.blocks(child, flow, in_table=in_table or name == "table"))
            parts += [markup, "" if in_table else flow.asides()]
        return "".join(parts)

    def _framed(self, element: Element, markup: str) -> str:
        name = _name(element)
        if name == "table-cell":
            tag = "th" if _name(element.getparent().getparent()) == "table-header-rows" else "td"
            columns, rows = _count(element, "columns-spanned"), _count(element, "rows-spanned")
            times = _count(element, "columns-repeated")
            if not markup:
                return f"<td colspan={min(1000, max(columns, times))} rowspan={rows}></td>"
            return self._repeat(f"<{tag} colspan={columns} rowspan={rows}>{markup}</{tag}>", times)
        if name == "table-row":
            return self._repeat(f"<tr>{markup}</tr>", _count(element, "rows-repeated") if "<p>" in markup else 1)
        tag = {"table": "table", "list-item": "li"}.get(name, "")
        return f"<{tag}>{markup}</{tag}>" if tag else markup

    def _repeat(self, markup: str, times: int) -> str:
        self._repeated += len(markup) * (times - 1)
        if self._repeated > _MOST_REPEATED_CHARACTERS:
            raise InputError(f"{self._source} has a table that repeats its cells too often. Take the table out.")
        return markup * times

    def _paragraph(self, element: Element, flow: Flow, *, in_table: bool) -> str:
        if any(_get(field, "is-hidden") == "true" for field in element.iterfind(".//{*}hidden-paragraph")):
            return ""
        style = self._style("paragraph", _get(element, "style-name"))
        self._runs(element, flow, style)
        level = _get(element, "outline-level")
        if in_table or (_name(element) == "p" and "Title" not in style):
            return flow.paragraph()
        return flow.paragraph(0 if "Title" in style else int(level) if level.isdecimal() else 1)

    def _runs(self, parent: Element, flow: Flow, style: Style) -> None:
        self._add(parent.text, flow, style)
        for child in parent:
            name = _name(child)
            if name in ("note", "text-box", "custom-shape") and self._is_shown(style):
                markup = self.blocks(child, Flow(None))
                flow.add_aside(markup, is_note=name == "note")
            elif name in _CHARACTERS or name in ("control", "fieldmark", "fieldmark-start"):
                self._add(_CHARACTERS.get(name) or self._field(child), flow, style)
            elif name.startswith("change"):
                self._track(child)
            elif not _is_unread(child):
                self._runs(child, flow, style | self._style("text", _get(child, "style-name")))
            self._add(child.tail, flow, style)

    def _add(self, text: str | None, flow: Flow, style: Style) -> None:
        if text and self._is_shown(style):
            is_bold, is_raised = (
                _BOLD.match(style.get("font-weight", "")),
                _RAISED.match(style.get("text-position", "")),
            )
            flow.add(text, font=style.get("font", ""), is_bold=bool(is_bold), is_raised=bool(is_raised))

    def _is_shown(self, style: Style) -> bool:
        is_struck = style.get("text-line-through-style", "none") != "none"
        return not (self._deleting or is_struck or style.get("display") == "none")

    def _track(self, mark: Element) -> None:
        """Most deleted text is kept apart, but some stays in place between two marks."""
        if (change := _get(mark, "change-id")) in self._deletions:
            (self._deleting.add if _name(mark) == "change-start" else self._deleting.discard)(change)

    def _field(self, element: Element) -> str:
        """The value of a form's control, or of a field that came from Word."""
        if (control := self._controls.get(_get(element, "control") or "?")) is not None:
            if _name(control) not in ("checkbox", "radio"):
                return f" {_get(control, 'current-value')} "
            is_ticked = _get(control, "current-state") == "checked" or _get(control, "current-selected") == "true"
            return f" {TICKED if is_ticked else UNTICKED} {_get(control, 'label')} "
        values = {_get(own, "name"): _get(own, "value") for own in element}
        if "CHECKBOX" in _get(element, "type"):
            return f" {TICKED if values.get('Checkbox_Checked') == 'true' else UNTICKED} "
        choices = [_get(own, "value") for own in element if _get(own, "name") == "Dropdown_ListEntry"]
        return next((own for number, own in enumerate(choices) if str(number) == values.get("Dropdown_Selected")), "")

    def _style(self, family: str, name: str) -> Style:
        """The properties of text that it sets or inherits, and "Title" if it is that style."""
        if (family, name) not in self._resolved:
            self._resolved[family, name] = {}  # A style may inherit from itself.
            own = {"Title": ""} if name == "Title" else {}
            if (element := self._styles.get((family, name))) is not None:
                for properties in element.iterfind("{*}text-properties"):
                    own |= {key.rpartition("}")[2]: value for key, value in properties.items()}
                if font := own.get("font-name") or own.get("font-family", ""):
                    own["font"] = self._fonts.get(font) or font
                own = self._style(family, _get(element, "parent-style-name")) | own
            self._resolved[family, name] = own
        return self._resolved[family, name]


def _is_unread(element: Element) -> bool:
    name = _name(element)
    if _UNREAD.fullmatch(name) or (name == "title" and "svg" in element.tag):
        return True
    is_hidden = _get(element, "is-hidden") == "true" or (name == "section" and _get(element, "display") == "none")
    return is_hidden or _get(element, "showing-place-holder") == "true"


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _get(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _count(element: Element, name: str) -> int:
    value = _get(element, f"number-{name}")
    return max(1, int(value[:9])) if value.isdecimal() else 1
