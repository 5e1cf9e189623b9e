"""Markdown. The document's text is the file's, so spans point into it."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_SENTENCE_CHARACTERS
from claimgraph.core.records import Document, Sentence
from claimgraph.readers.blocks import Heading, Paragraph, Table
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import html_blocks, parse
from claimgraph.readers.tables.cells import Cell
from claimgraph.readers.tables.headers import is_key
from claimgraph.readers.tables.ragged import is_barred, ragged_rows
from claimgraph.readers.ticks import ticked
from claimgraph.readers.typography import LOWER, RAISE, runs_on, stated_title, tidy
from claimgraph.text.sentences import sentence_spans

_BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough")

_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*[\r\n]+(?=(?:#[^\r\n]*[\r\n]+)*[\w\"' -]+[:=])(.*?)[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n])",
    re.DOTALL,
)
_HASHES = re.compile(r"[ >]*#")
_TITLE = re.compile(r"(?im)^title[ \t]*[:=][ \t]*(?:[>|][+-]?\s+)?(.+)")
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->")
_CODE = r"(?<!`)(?P<code>`++)[^`]++(?P=code)"
_STRUCK = r"~~(?=[^\s~])(?:[^~]|~(?!~))++(?<=\S)~~"
_UNSHOWN = r"<(?P<tag>(?:del|s|strike)(?=[\s>])|span(?=[^<>]*(?:line-through|display: ?none|\shidden\b)))[^<>]*>"
# Struck out, commented out, or a task that is not ticked. Code is matched so that it is passed over.
_UNSTATED = re.compile(
    rf"{_COMMENT.pattern}|{_CODE}|{_STRUCK}|{_UNSHOWN}(?:(?!</?(?P=tag)\b).)*+</(?P=tag)>"
    r"|\A(?:\[ \]\s|☐)(?!.*(?:[☑☒]|\[x\])).*",
    re.IGNORECASE,
)
_SUPERSCRIPT = re.compile(r"<sup>([^<>\[]*)</sup>")
_GONE = "\ufdd4"
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_PREFIX = re.compile(r"\[[ xX]\]\s|\[\^[^\]]+\]:|\[![A-Za-z]+\]|(:::|!!!).*|: ")
_AFTER_STOP = re.compile(r"([.!?])((?:[*_]{1,3}|\[\^[^\]\s]+\]|</\w+>)+)(?=\s)")
_LINK_TARGET = re.compile(r"(?<=\]\()[^()\r\n]+(?=\))")
_HARD_BREAK = re.compile(r"(?:  |\\)(?:\r\n?|\n)|<br ?/?>", re.IGNORECASE)


class Outline(NamedTuple):
    """The parts of a text, as spans. `sentences` holds the tables' rows, but no heading and no code."""

    sentences: list[Sentence]
    rows: set[tuple[int, int]]
    headings: list[tuple[int, int]]
    code: list[tuple[int, int]]


def outline(text: str) -> Outline:
    reader, skip = _Outliner(text), 0
    # Chatbots also put rules around lines such as "Answer: ...", which are not settings.
    if (front := _FRONT_MATTER.match(text)) and not front[2][:1].isupper():
        reader.found.code.append((front.start(1), skip := front.end()))
    reader.read(skip=skip)
    reader.found.sentences.extend(reader.builder.build(id="", title="", source="").sentences)
    return reader.found


def markdown_document(text: str, id: str) -> Document:
    """Markdown or HTML that came with no file. To Markdown, a table that begins within a line would be text."""
    reader = _Reader(text)
    if re.search(r"(?im)^[^<\n]*[^<>\s][ \t]*<table[^<>]*>\s*<|\A\s*<(?:!doctype|html|body)", text):
        reader.add_html(0, len(text))
    else:
        reader.read(skip=0)
    return reader.builder.build(id=id, title="", source="")


def read(file: File) -> Iterator[Document]:
    text = file.read_text()
    front = _FRONT_MATTER.match(text)
    reader = _Reader(text)
    reader.read(skip=front.end() if front else 0)
    stated = _TITLE.search(_LINE_END.sub("\n", front[2])) if front else None
    title = stated_title(stated[1].strip().strip("\"'")) if stated else ""
    document = reader.builder.build(id=file.name, title=title or reader.title or file.title, source=file.source)
    if not document.sentences:
        raise InputError(f"{file.source} has no text. Add some, or leave the file out.")
    yield document


class _Reader:
    is_evidence = True

    def __init__(self, text: str) -> None:
        self.builder = DocumentBuilder()
        self.title = ""
        self.rows: set[tuple[int, int]] = set()
        self._text = text
        self._starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
        self._done, self._unclosed = 0, set[str]()

    def read(self, *, skip: int) -> None:
        tokens = _BLOCKS.parse(re.sub(r"[^\r\n]", " ", self._text[:skip]) + self._text[skip:])
        for index, token in enumerate(tokens):
            if not token.map or self._starts[token.map[0]] < self._done:
                continue
            if token.type == "heading_open":
                self._add_heading(tokens[index + 1])
            elif token.type == "paragraph_open":
                self._add_paragraph(tokens[index + 1], in_list=index > 0 and tokens[index - 1].tag == "li")
            elif token.type == "table_open":
                self._add_table(tokens, index)
            elif token.type == "html_block":
                self.add_html(self._starts[token.map[0]], self._starts[token.map[1]])
            elif token.type == "list_item_open" and token.info:
                self._add_number(token, is_alone=tokens[index + 1].type == "list_item_close")
            elif token.type == "code_block" and _is_prose(token.content):
                self._add_paragraph(token, in_list=False)
            elif token.type in ("fence", "code_block"):
                self._add_code(token)

    def _add_number(self, item: Token, *, is_alone: bool) -> None:
        """Markdown takes the answer "1975." for the number of an item."""
        if item.map and (is_alone or len(item.info) > 3):
            start = self._text.index(item.info, max(self._starts[item.map[0]], self.builder.offset - 2))
            self.builder.add_sentence(item.info + item.markup, start=start)

    def _add_code(self, token: Token) -> None:
        for start, end in self._lines(token):
            line = self._text[start:end]
            for first, last in sentence_spans(line) if len(line) > MAX_SENTENCE_CHARACTERS else [(0, len(line))]:
                if any(map(str.isalnum, line[first:last])):
                    self.builder.add_sentence(line[first:last], start=start + first)

    def _lines(self, token: Token) -> list[tuple[int, int]]:
        """The span of each line of a token, without the bullets and quote marks before it."""
        first, last = token.map or (0, 0)
        spans = []
        for number, content in zip(
            range(first + (token.type == "fence"), last), token.content.split("\n"), strict=False
        ):
            if content := content.strip():
                line = self._text[self._starts[number] : self._starts[number + 1]].replace("\0", "\ufffd")
                start = self._starts[number] + max(0, line.rfind(content))
                spans.append((start, start + len(content)))
        return spans

    def _add_heading(self, inline: Token) -> None:
        lines = self._lines(inline)
        if lines and (heading := re.sub(r"\s*\{#[^{}]*\}$", "", _plain(inline.content))):
            self.title = self.title or heading
            self.builder.add_heading(
                Heading(heading), written=self._text[lines[0][0] : lines[-1][1]], start=lines[0][0]
            )

    def _add_paragraph(self, inline: Token, *, in_list: bool) -> None:
        if not (lines := self._lines(inline)):
            return
        if self.is_evidence and is_barred(texts := [self._text[start:end] for start, end in lines]):
            self.builder.add_table(Table(ragged_rows(list(map(_plain, texts)))), lines)
            return
        offset = lines[0][0]
        written = self._text[offset : lines[-1][1]]
        pieces, position = [], offset
        for start, end in lines:
            pieces += [self._text[position:start].replace(">", " "), self._text[start:end]]
            position = end
        shown = "".join(pieces)
        if self.is_evidence:
            written, shown = _stated(written), _stated(shown)
        for begin, part in _parts(shown.replace(_GONE, "\xa0")):
            for start, end in sentence_spans(part):
                sentence = re.sub(f"{_GONE}+ ?", "", written[begin + start : begin + end])
                if self.is_evidence:
                    marked = _SUPERSCRIPT.sub(rf"{RAISE}\1{LOWER}", sentence)
                    sentence = ticked(sentence if marked == sentence else tidy(marked))
                if any(map(str.isalnum, _plain(sentence) if sentence[:1] in "![<" else sentence)):
                    self.builder.add_sentence(sentence, start=offset + begin + start, end=offset + begin + end)
        self.builder.above = (
            [above] if len(written) < 2000 and not in_list and (above := _plain(inline.content)) else []
        )

    def _add_table(self, tokens: list[Token], index: int) -> None:
        rows: list[list[Cell]] = []
        spans = []
        while (token := tokens[index]).type != "table_close":
            if token.type == "tr_open" and token.map:
                start = self._starts[token.map[0]]
                line = self._text[start : self._starts[token.map[1]]].rstrip()
                spans.append((start + len(line) - len(line.lstrip("> \t")), start + len(line)))
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(Cell(_plain(token.content), header=len(rows) == 1))
            index += 1
        # Markdown demands a header, so people put the first pair of a key-value table there.
        if len(rows[0]) == 2 and is_key(rows[0][0].text) and rows[0][1].text[:1].isdigit():
            rows[0][1].header = False
        below = "".join(token.content for token in tokens[index + 2 : index + 3] if token.type == "inline")
        caption = re.fullmatch(r"(?:Table)?: (.+)", below)
        self.builder.add_table(Table(rows, _plain(caption[1]) if caption else ""), spans)
        self.rows.update(spans)

    def add_html(self, start: int, end: int) -> None:
        # A blank line ends an HTML block, but not its table or its striking out.
        opened = self._text[start:end].lower()
        for name in ("table", "del", "strike", "s") if self.is_evidence else ("table",):
            if len(re.findall(rf"<{name}\b", opened)) > opened.count(f"</{name}>") and name not in self._unclosed:
                if closing := re.compile(rf"(?i)</{name}\s*>").search(self._text, end):
                    end = self._done = closing.end()
                    break
                self._unclosed.add(name)
        markup = re.sub(r"(?m)^[ \t]*(>[ >]*|[-*+] (?=<))", _blank, self._text[start:end])
        words = _WordFinder(_TAG.sub(_blank, _COMMENT.sub(_blank, markup)), start)
        for block in html_blocks(parse(markup)):
            if isinstance(block, Heading):
                self.title = self.title or block.text
                self.builder.add_heading(block, start=words.span(block.text)[0])
            elif isinstance(block, Paragraph):
                for span in sentence_spans(block.text):
                    sentence = block.text[slice(*span)]
                    first, last = words.span(sentence)
                    self.builder.add_sentence(sentence, start=first, end=last)
                self.builder.above = [block.text]
            else:
                words.span(block.caption)
                spans = [words.span(" ".join(cell.text for cell in row)) for row in block.rows]
                self.builder.add_table(block, spans)


class _Outliner(_Reader):
    is_evidence = False

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.found = Outline([], self.rows, [], [])

    def _add_code(self, token: Token) -> None:
        if token.type == "fence" and token.info in ("", "text") and _is_prose(token.content):
            self._add_paragraph(token, in_list=False)
        elif lines := self._lines(token):
            self.found.code.append((lines[0][0], lines[-1][1]))

    def _add_heading(self, inline: Token) -> None:
        is_underlined = inline.map and not _HASHES.match(self._text, self._starts[inline.map[0]])
        if is_underlined and inline.content.endswith("."):  # A paragraph with a rule straight below it.
            self._add_paragraph(inline, in_list=False)
        elif lines := self._lines(inline):
            self.builder.heading, self.builder.above = _plain(inline.content), []
            self.found.headings.append((lines[0][0], lines[-1][1]))


class _WordFinder:
    """Finds text that was read from HTML in its source, moving forward."""

    def __init__(self, source: str, offset: int) -> None:
        self._source, self._offset, self._position = source, offset, 0

    def span(self, text: str) -> tuple[int, int]:
        start = None
        for word in re.findall(r"\w+|\S", text):
            reach = 2000 if word.isalnum() or start is None else 16
            if (found := self._source.find(word, self._position, self._position + reach + len(word))) >= 0:
                start = found if start is None else start
                self._position = found + len(word)
        return self._offset + (self._position if start is None else start), self._offset + self._position


def _is_prose(indented: str) -> bool:
    return indented.rstrip().endswith(".") and not set("={}$") & set(indented)


def _stated(markup: str) -> str:
    return _UNSTATED.sub(lambda match: match[0] if match["code"] else _GONE * len(match[0]), markup)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _parts(paragraph: str) -> Iterator[tuple[int, str]]:
    """Stand-ins of the same length for the paragraph's parts, in which markup neither hides nor fakes a full stop."""
    if prefix := _PREFIX.match(paragraph):
        paragraph = _blank(prefix) + paragraph[prefix.end() :]
    paragraph = _COMMENT.sub(lambda match: "\xa0" * len(match[0]), paragraph)
    paragraph = _LINK_TARGET.sub(lambda match: "x" * len(match[0]), paragraph).replace("![", "x[")
    paragraph = _AFTER_STOP.sub(lambda match: "x" * len(match[2]) + match[1], paragraph)
    start = 0
    for match in _HARD_BREAK.finditer(paragraph):
        line = paragraph[start : match.start()]
        if not runs_on(line.strip(), paragraph[match.end() : match.end() + 80].strip()):
            yield start, line
            start = match.end()
    yield start, paragraph[start:]


def _plain(markup: str) -> str:
    """Inline Markdown as it is shown."""
    if not re.search(r"[*_`\[<&\\~]", markup):
        return tidy(markup)
    markup = re.sub(rf"{_CODE}|\[\^[^\]\s]+\]|{_STRUCK}", lambda match: match[0] if match["code"] else "", markup)
    tokens = _INLINE.parseInline(markup)[0].children or []
    shown = "".join(
        token.content
        if token.type == "html_inline"
        else html.escape(token.content) + " " * token.type.endswith("break")
        for token in tokens
        if token.type != "image"
    )
    if "<" not in shown:
        return tidy(html.unescape(shown))
    return " ".join(block.text for block in html_blocks(parse(shown)) if isinstance(block, Paragraph))
