"""Rich Text Format, which is written out as HTML and read as that."""

import codecs
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.office.flow import Flow
from claimgraph.readers.ticks import TICKED, UNTICKED
from claimgraph.readers.typography import BREAK, in_font

_TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\?(.)", re.DOTALL)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]")
_UNREAD = re.compile(
    r"(header|footer)[lrf]?|a?ftn(sep|sepc|cn)|colortbl|listtable|revtbl|pict|objdata|sp|shprslt|nonesttables|xe|tcn?|"
    r"annotation|pn"
)
# What follows these words is gathered, and is not the document's text.
_GATHERED = {"fonttbl", "stylesheet", "info", "title", "fldinst", "ffl", "listtext", "pntext"}
_STORIES = {"footnote", "shptxt", "dptxbxtext"}
_KNOWN = {*_GATHERED, *_STORIES, "formfield", "shpinst", "do", "nesttableprops"}
_CHARACTERS = {"line": BREAK, "tab": " ", "emspace": " ", "enspace": " ", "qmspace": " ", "~": " ", "_": "-"}
_CHARACTERS |= {"emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’"}
_CHARACTERS |= {"ldblquote": "“", "rdblquote": "”"}
_HIDING = ("v", "deleted", "mvf", "strike", "striked")
_RESETS = {
    "plain": dict.fromkeys((*_HIDING, "b", "super", "up", "f"), None),
    "pard": dict.fromkeys(("intbl", "itap", "s", "outlinelevel"), None),
    "nosupersub": {"super": None},
    "sub": {"super": None},
    "dn": {"up": None},
}
_PROPERTIES = {*_RESETS["plain"], *_RESETS["pard"], "uc"}
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CODE_PAGES |= {0: 1252, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 2: 28591}
_CODECS = {10000: "mac-roman", 28591: "latin-1", 65001: "utf-8"}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL (\d{1,5})(?:.*?\\f "?(\w+))?')
_DEEPEST_GROUP, _DEEPEST_TABLE = 1000, 20
_SLACK_TWIPS = 30


class _Edge(NamedTuple):
    """The right edge of a cell, and the words that define the cell."""

    position: int
    words: frozenset[str]


class _Row(NamedTuple):
    cells: list[str]
    edges: list[_Edge]
    left: int
    is_header: bool


@dataclass
class _Cell:
    markup: str
    columns: int
    rows: int = 1


@dataclass
class _Level:
    """The text outside tables, or a table in the making: `parts` are the paragraphs of its open cell."""

    parts: list[str] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)
    rows: list[_Row] = field(default_factory=list)


class _Story:
    """The body, a note or a text box."""

    def __init__(self, marked: list[str] | None = None) -> None:
        self.flow, self._levels = Flow(marked), [_Level()]
        self._row, self._words = _Row([], [], 0, False), set[str]()

    def end_paragraph(self, depth: int, level: int | None = None) -> _Level:
        own = self._level(depth)
        own.parts += [self.flow.paragraph(None if depth else level), "" if depth else self.flow.asides()]
        return own

    def end_cell(self, depth: int) -> None:
        own = self.end_paragraph(depth)
        own.cells.append("".join(own.parts))
        own.parts = []

    def end_row(self, depth: int) -> None:
        own = self._level(depth)
        own.rows.append(self._row._replace(cells=own.cells))
        own.cells = []

    def define_row(self, word: str, value: int) -> None:
        if word == "trowd":
            self._row, self._words = _Row([], [], 0, False), set()
        elif word == "cellx":
            self._row.edges.append(_Edge(value, frozenset(self._words)))
            self._words = set()
        elif word in ("trleft", "trhdr"):
            self._row = self._row._replace(left=value) if word == "trleft" else self._row._replace(is_header=True)
        else:
            self._words.add(word)

    def markup(self) -> str:
        return "".join(self.end_paragraph(0).parts)

    def _level(self, depth: int) -> _Level:
        depth = max(0, min(depth, _DEEPEST_TABLE))
        while len(self._levels) > depth + 1:
            inner = self._levels.pop()
            self._levels[-1].parts += [_table(inner.rows), *inner.cells, *inner.parts]
        self._levels += [_Level() for _ in range(depth + 1 - len(self._levels))]
        return self._levels[-1]


def _table(rows: list[_Row]) -> str:
    """RTF has no columns. Where rows differ in their number of cells, the cells' edges show what each spans."""
    grid: list[int] = []
    is_even = len({len(row.cells) for row in rows}) == 1
    for position in sorted({edge.position for row in rows for edge in row.edges[: len(row.cells)]}):
        grid += [position] if not grid or position > grid[-1] + _SLACK_TWIPS else []
    lines, above = [], dict[int, _Cell]()
    for row in rows:
        column = 0 if is_even else bisect_right(grid, row.left + _SLACK_TWIPS)
        line, placed, is_continued = [_Cell("", column)] if column else [], {}, False
        for number, markup in enumerate(row.cells):
            position, words = row.edges[number] if number < len(row.edges) else _Edge(0, frozenset())
            width = 1 if is_even else max(1, bisect_right(grid, position) - column)
            if "clmrg" in words and number:
                if not is_continued:
                    line[-1].columns += width
            elif is_continued := "clvmrg" in words and column in above:
                placed[column] = above[column]
                placed[column].rows += 1
            else:
                line.append(placed.setdefault(column, _Cell(markup, width)))
            column += width
        lines.append(("th" if row.is_header else "td", line))
        above = placed
    return "<table>" + "".join(_row(tag, line) for tag, line in lines) + "</table>"


def _row(tag: str, cells: list[_Cell]) -> str:
    return "<tr>" + "".join(f"<{tag} colspan={own.columns} rowspan={own.rows}>{own.markup}</{tag}>" for own in cells)


def read(file: File) -> Iterator[Document]:
    body = _Story([] if file.is_draft else None)
    parser = _Parser(body)
    if not parser.parse(file.read_bytes()):
        raise InputError(f"{file.source} is damaged, cut short or not RTF. Open it and save it again, or as DOCX.")
    yield body.flow.document(file, body.markup(), "".join(parser.gathered["title", None]))


class _Parser:
    """Each group in braces has its own copy of the state: the value of each property, and where text goes."""

    def __init__(self, body: _Story) -> None:
        self._state: dict[str, Any] = {"story": body, "uc": 1}
        self._stack: list[dict[str, Any]] = []
        self._skip, self._is_starred = 0, False
        self._pages: dict[int | None, int] = {None: 1252}
        self._default_font = 0
        self.gathered: dict[tuple[str, int | None], list[str]] = defaultdict(list)

    def parse(self, data: bytes) -> bool:
        """Whether the file is whole."""
        position = data.find(b"{\\rtf", 0, 1024)
        while position >= 0 and len(self._stack) <= _DEEPEST_GROUP and (token := _TOKEN.match(data, position)):
            word, value, text, mark = token.groups()
            position = token.end() + (max(0, int(value or 0)) if word == b"bin" else 0)
            if token[0] == b"{":
                self._stack.append(self._state)
                self._state, self._skip = dict(self._state), 0
            elif token[0] == b"}":
                if len(self._stack) == 1:
                    return True
                self._close()
            elif self._state.get("unread"):
                continue
            elif text:
                self._text(text)
            else:
                self._word((word or mark).decode("latin-1"), int(value or 1))
        return False

    def _close(self) -> None:
        inner, self._state, self._skip = self._state, self._stack.pop(), 0
        if inner["story"] is not self._state["story"]:
            self._state["story"].flow.add_aside(inner["story"].markup(), is_note=inner["is_note"])
        elif (own := inner.get("field")) is not self._state.get("field") and own and "has_result" not in own:
            self._end_field(own)

    def _end_field(self, own: dict[str, Any]) -> None:
        """Symbols, check boxes and drop-down lists have no result to read."""
        chosen = own.get("ffdefres", 0) if own.get("ffres", 25) == 25 else own["ffres"]
        code = "".join(own["fldinst"])
        if symbol := _SYMBOL_FIELD.match(code[:200]):
            self._add(chr(int(symbol[1])), symbol[2])
        elif "FORMCHECKBOX" in code:
            self._add(f" {TICKED if chosen else UNTICKED} ")
        elif "FORMDROPDOWN" in code:
            self._add("".join(own["ffl"][chosen : chosen + 1]))

    def _word(self, word: str, value: int) -> None:
        state, is_starred, self._is_starred = self._state, self._is_starred, word == "*"
        if (is_starred and word not in _KNOWN) or _UNREAD.fullmatch(word):
            state["unread"] = True
        elif word in _PROPERTIES:
            state[word] = value
        elif word in _RESETS:
            state |= _RESETS[word]
        elif word == "u":
            self._add(chr(value % 0x10000))
            self._skip = max(0, state["uc"])
        elif word in _CHARACTERS:
            self._add(_CHARACTERS[word], "")
        elif word in _GATHERED:
            state["into"] = word
        elif word in _STORIES and self._is_hidden():
            state["unread"] = True
        elif word in _STORIES:
            state |= {"story": _Story(), "is_note": word == "footnote", "super": None, **_RESETS["pard"]}
        elif not self._setting(word, value) and not state.get("into"):
            self._layout(word, value)

    def _setting(self, word: str, value: int) -> bool:
        if word in ("ansicpg", "mac", "pc", "pca"):
            self._pages[None] = {"mac": 10000, "pc": 437, "pca": 850}.get(word, value)
        elif word == "fcharset" and value in _CODE_PAGES:
            self._pages[self._state.get("f")] = _CODE_PAGES[value]
        elif word == "deff":
            self._default_font = value
        elif word == "field":
            self._state["field"] = {"fldinst": [], "ffl": []}
        elif word in ("ffres", "ffdefres") and "field" in self._state:
            self._state["field"][word] = value
        else:
            return False
        return True

    def _layout(self, word: str, value: int) -> None:
        story, depth = self._state["story"], self._state.get("itap") or self._state.get("intbl") or 0
        if word in ("par", "sect", "\n", "\r") and not self._state.get("deleted"):
            story.end_paragraph(depth, self._heading_level())
        elif word in ("page", "column"):
            self._add(" ")
        elif word in ("cell", "nestcell"):
            story.end_cell(1 if word == "cell" else max(2, depth))
        elif word in ("row", "nestrow"):
            story.end_row(1 if word == "row" else max(2, depth))
        elif word in ("trowd", "trleft", "trhdr", "cellx", "clmrg", "clvmrg"):
            story.define_row(word, value)

    def _heading_level(self) -> int | None:
        name, outline = self._name("stylesheet", self._state.get("s") or 0).lower(), self._state.get("outlinelevel")
        if named := re.fullmatch(r"heading (\d)|title", name):
            return int(named[1] or 0)
        return outline + 1 if outline is not None and outline < 9 else None

    def _name(self, table: str, number: int | None) -> str:
        return "".join(self.gathered.get((table, number), [])[:20]).partition(";")[0].strip()

    def _font(self) -> int:
        font: int | None = self._state.get("f")
        return self._default_font if font is None else font

    def _text(self, written: bytes) -> None:
        data = _ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()) if match[1] else match[2] or b"", written)
        data, self._skip = data[self._skip :], max(0, self._skip - len(data))
        page = self._pages.get(self._font(), self._pages[None])
        try:
            codec = codecs.lookup(_CODECS.get(page, f"cp{page}")).name
        except LookupError:
            codec = "cp1252"
        if data:
            self._add(data.decode(codec, "replace"))

    def _add(self, text: str, font: str | None = None) -> None:
        state, into = self._state, self._state.get("into")
        if into in ("fldinst", "ffl"):
            state.get("field", {}).get(into, []).append(text)
        elif into in ("listtext", "pntext"):  # Of the bullets, only a check box says something.
            shown = in_font(text, self._name("fonttbl", self._font()))
            state["story"].flow.add("".join(re.findall("[☐☑☒]", shown)))
        elif into:
            self.gathered[into, state.get({"fonttbl": "f", "stylesheet": "s"}.get(into, ""))].append(text)
        elif text and not self._is_hidden():
            if text.strip() and "field" in state:
                state["field"]["has_result"] = True
            font = self._name("fonttbl", self._font()) if font is None else font
            is_raised = bool(state.get("super") or state.get("up"))
            state["story"].flow.add(text, font=font, is_bold=bool(state.get("b")), is_raised=is_raised)

    def _is_hidden(self) -> bool:
        return any(map(self._state.get, _HIDING))
