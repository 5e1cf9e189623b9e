"""OpenDocument text, which is written out as HTML and read as that."""

import re
from collections.abc import Iterator

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_REPEATED_CHARACTERS
from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.office.flow import Flow
from claimgraph.readers.office.package import Element, damaged, locked, open_package, tag
from claimgraph.readers.office.styles import strike_in
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import BREAK

_UNREAD = re.compile(
    r"annotation|bibliography|binary-data|covered-table-cell|desc|forms|number|object|ruby-text|script|"
    r"table-of-content|tracked-changes|(alphabetical|illustration|object|table|user)-index|placeholder"
)
_CHARACTERS = {"s": " ", "tab": " ", "line-break": BREAK}
_RAISED = re.compile(r"super|[1-9]")
_BOLD = re.compile(r"bold|[6-9]00")

Style = dict[str, str]


def read(file: File) -> Iterator[Document]:
    with open_package(file) as package:
        if package.xml("META-INF/manifest.xml", is_optional=True).find(".//{*}encryption-data") is not None:
            raise locked(file)
        content, styles, meta = (package.xml(f"{name}.xml", is_optional=True) for name in ("content", "styles", "meta"))
        if (text := content.find("{*}body/{*}text")) is None:
            raise damaged(file)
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
            name = tag(child)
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
        name = tag(element)
        if name == "table-cell":
            html = "th" if tag(element.getparent().getparent()) == "table-header-rows" else "td"
            columns, rows = _count(element, "columns-spanned"), _count(element, "rows-spanned")
            times = _count(element, "columns-repeated")
            if not markup:
                return f"<td colspan={min(1000, max(columns, times))} rowspan={rows}></td>"
            return self._repeat(f"<{html} colspan={columns} rowspan={rows}>{markup}</{html}>", times)
        if name == "table-row":
            return self._repeat(f"<tr>{markup}</tr>", _count(element, "rows-repeated") if "<p>" in markup else 1)
        html = {"table": "table", "list-item": "li"}.get(name, "")
        return f"<{html}>{markup}</{html}>" if html else markup

    def _repeat(self, markup: str, times: int) -> str:
        self._repeated += len(markup) * (times - 1)
        if self._repeated > MAX_REPEATED_CHARACTERS:
            raise InputError(f"{self._source} has a table that repeats its cells too often. Take the table out.")
        return markup * times

    def _paragraph(self, element: Element, flow: Flow, *, in_table: bool) -> str:
        if any(_get(field, "is-hidden") == "true" for field in element.iterfind(".//{*}hidden-paragraph")):
            return ""
        style = self._style("paragraph", _get(element, "style-name"))
        self._runs(element, flow, style)
        level = _get(element, "outline-level")
        if in_table or (tag(element) == "p" and "Title" not in style):
            return flow.paragraph()
        return flow.paragraph(0 if "Title" in style else int(level) if level.isdecimal() else 1)

    def _runs(self, parent: Element, flow: Flow, style: Style) -> None:
        self._add(parent.text, flow, style)
        for child in parent:
            name = tag(child)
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
        is_struck = style.get("strike") == "solid"
        return not (self._deleting or is_struck or style.get("display") == "none")

    def _track(self, mark: Element) -> None:
        """Most deleted text is kept apart, but some stays in place between two marks."""
        if (change := _get(mark, "change-id")) in self._deletions:
            (self._deleting.add if tag(mark) == "change-start" else self._deleting.discard)(change)

    def _field(self, element: Element) -> str:
        """The value of a form's control, or of a field that came from Word."""
        if (control := self._controls.get(_get(element, "control") or "?")) is not None:
            if tag(control) not in ("checkbox", "radio"):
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
                if strike := strike_in(own):
                    own["strike"] = strike
                if font := own.get("font-name") or own.get("font-family", ""):
                    own["font"] = self._fonts.get(font) or font
                own = self._style(family, _get(element, "parent-style-name")) | own
            self._resolved[family, name] = own
        return self._resolved[family, name]


def _is_unread(element: Element) -> bool:
    name = tag(element)
    if _UNREAD.fullmatch(name) or (name == "title" and "svg" in element.tag):
        return True
    is_hidden = _get(element, "is-hidden") == "true" or (name == "section" and _get(element, "display") == "none")
    return is_hidden or _get(element, "showing-place-holder") == "true"


def _get(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith("}" + name)), "")


def _count(element: Element, name: str) -> int:
    value = _get(element, f"number-{name}")
    return max(1, int(value[:9])) if value.isdecimal() else 1
