"""Wikitext. It is rendered as simple HTML, which gives it the HTML reader's tables and superscripts."""

import html
import re
from collections.abc import Iterable, Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.blocks import Block, Heading, Paragraph
from claimgraph.readers.builder import DocumentBuilder
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import html_blocks, parse
from claimgraph.readers.wiki_templates import renderer

_ITEM = "\ufdd3"
_UNSHOWN_TAGS = "ref|references|gallery|timeline|imagemap|score|graph|mapframe|templatestyles|includeonly|inputbox"
# Cut before parsing: references are half of a page, and a fault in one spoils the parse of all round it.
_UNSHOWN = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?:{_UNSHOWN_TAGS})\b[^<>]*/\s*>|<({_UNSHOWN_TAGS})\b[^<>]*>(?:(?!<\1\b).)*?</\1\s*>|"
    r"__[A-Z]+__",
    re.DOTALL | re.IGNORECASE,
)
_TOKEN = re.compile(
    r"<(?P<raw>nowiki|math|pre|chem|ce|source|syntaxhighlight)\b[^<>]*>(?:(?!<(?P=raw)\b).)*?</(?P=raw)\s*>|"
    r'<(?P<slash>/?)(?P<tag>[^\W\d_][\w:-]*+)(?=[\s/>])(?:[^<>=]++|=\s*+(?:"[^"<]*+"|\'[^\'<]*+\'|(?!["\'])))*+>|'
    r"(?:^[ \t]*+(?=\{\||\|\})|(?!\{\||\|\}))(?P<mark>\{\{|\}\}|\[\[|\]\]|\{\||\|\}(?!\}))|"
    r"(?P<stub><(?=[^\s/])|\[(?=(?:\w{2,12}:|//)(?!(?:[^\[\]\n]++|\[\[[^\[\]\n]*+\]\])*+\](?!\](?!\]))))|"
    r"""(?<==)(?:"(?![^"\n]*+")|'(?![^'\n]*+')))""",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
# A template such as {{yes}} brings the bar that ends its cell's attributes.
_OPEN_ATTRIBUTES = re.compile(
    r'(?m)((?:^|\|)\| *(?:(?:colspan|rowspan|bgcolor|style)=(?:"[^"\n]*"|[\w#]+) *)++)(?=\{\{)'
)
_OPENERS = {"}}": "{{", "]]": "[[", "|}": "{|"}
_DEEPEST = 20
_STRAY_BREAK = re.compile(r"</?(?:br|li|p|div)\b[^<>]*>", re.IGNORECASE)
_STRAY_TAG = re.compile(r"</?[a-z]{2,}\b[^<>]*>|</?[biu]>", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_APPENDIX = re.compile(r"references|external links|see also|further reading|bibliography", re.IGNORECASE)
_BROKEN_MARKUP = re.compile(r"\{\{[^{}]*(\}\}|$)|^\s*(\{\||\|).*|\[\[(?:[^\[\]|]*\|)?|\]\]|\}\}|\|\}")


def read(file: File) -> Iterator[Document]:
    document = wikitext_document(file.read_text(), title=file.title, source=file.source)
    if not document.sentences:
        raise InputError(f"{file.source} has no text. Add some, or leave the file out.")
    yield Document(file.name, document.title, document.source, document.sentences)


def wikitext_document(text: str, *, title: str, source: str, unshown: Iterable[str] = ()) -> Document:
    """A page as a document. `unshown` are the wiki's own names for the File and Category namespaces."""
    text = _UNSHOWN.sub("", re.sub(r"\r\n?", "\n", text))
    text = _without_unclosed(re.sub(r"(?m)^:+ *(?=\{\|)", "", _OPEN_ATTRIBUTES.sub(r"\1|", text)))
    markup = _Renderer(title, unshown).render(mwparserfromhell.parse(text, skip_style_tags=True))
    markup = re.sub(r"\n\s*\n", "\n<hr>", re.sub(f"{_ITEM}(.*)", r"<hr>\1<hr>", markup).replace(_ITEM, "<hr>"))
    builder = DocumentBuilder()
    builder.add_blocks(_article_blocks(html_blocks(parse("<body>" + markup))))
    return builder.build(id=title, title=title, source=source)


def _without_unclosed(text: str) -> str:
    """For each template, link, table or tag that is never closed, the parser reads the whole rest of the page."""
    opened: list[tuple[str, re.Match[str]]] = []
    unclosed: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        name = (token["tag"] or token["mark"] or "").lower()
        if token["stub"]:
            unclosed.append(token)
        elif token["slash"] or name in _OPENERS:
            name, kinds = _OPENERS.get(name, name), [kind for kind, _ in reversed(opened)]
            # Nothing inside a template closes what is outside it.
            if name in kinds and "{{" not in kinds[: kinds.index(name)]:
                unclosed += [opened.pop()[1] for _ in range(kinds.index(name))]
                opened.pop()
        elif name and name not in ("br", "hr", "td", "th", "tr") and not token[0].endswith("/>"):
            opened.append((name, token))
            unclosed += [opened.pop(0)[1]] if len(opened) > _DEEPEST else []
    pieces, at = [], 0
    for token in sorted([*unclosed, *(token for _, token in opened)], key=re.Match.start):
        is_break = (token["tag"] or "").lower() in ("p", "div", "li")
        pieces += [text[at : token.start()], "<br>" * is_break if token["tag"] else _as_text(token[0])]
        at = token.end()
    return "".join(pieces) + text[at:]


def _as_text(markup: str) -> str:
    return re.sub(r"[<\[{\"']", lambda match: f"&#{ord(match[0])};", markup)


class _Renderer:
    def __init__(self, title: str, unshown: Iterable[str]) -> None:
        self._title = title
        self._unshown = {name.lower() for name in ("File", "Image", "Category", *unshown)}

    def render(self, code: Wikicode | None) -> str:
        return "" if code is None else "".join(map(self._node, code.nodes))

    def _node(self, node: nodes.Node) -> str:
        if isinstance(node, nodes.Text):
            text = re.sub(r"'{2,}", lambda match: "'" * (len(match[0]) == 4), node.value)
            return "<br>".join(html.escape(_STRAY_TAG.sub("", part), quote=False) for part in _STRAY_BREAK.split(text))
        if isinstance(node, nodes.Wikilink):
            return self._link(node)
        if isinstance(node, nodes.Template):
            return self._template(node)
        if isinstance(node, nodes.Tag):
            return self._tag(node)
        if isinstance(node, nodes.Heading):
            return f"<h{node.level}>{self.render(node.title)}</h{node.level}>"
        if isinstance(node, nodes.ExternalLink):
            return self.render(node.title if node.brackets else node.url)
        return html.escape(node.normalize()) if isinstance(node, nodes.HTMLEntity) else ""

    def _link(self, link: nodes.Wikilink) -> str:
        prefix, colon, _ = str(link.title).strip().partition(":")
        if colon and (prefix.strip().lower() in self._unshown or (link.text is None and _LANGUAGE.fullmatch(prefix))):
            return ""
        return self.render(link.text) or self.render(link.title).lstrip(":")

    def _template(self, template: nodes.Template) -> str:
        name, colon, first = self.render(template.name).strip().partition(":")
        if name == "PAGENAME":
            return html.escape(self._title)
        if name.lower() == "template":
            name, colon = first, ""
        if (render := renderer(" ".join(name.replace("_", " ").lower().split()))) is None:
            return ""
        arguments = {str(item.name).strip(): self.render(item.value).strip() for item in template.params}
        values = [first.strip()] if colon else []
        for number in range(1, len(arguments) + 1):
            values += [arguments.pop(str(number))] if str(number) in arguments else []
        return render(values, arguments)

    def _tag(self, tag: nodes.Tag) -> str:
        name = str(tag.tag).strip().lower()
        if tag.wiki_markup and name in ("li", "dt", "dd"):
            return _ITEM
        if name in ("nowiki", "math", "chem", "ce"):
            text = str(tag.contents or "")
            return "" if "\\" in text else html.escape(text)
        if name in ("source", "syntaxhighlight", "poem"):
            return f"<pre>{self.render(tag.contents)}</pre>"
        if name == "table" and tag.wiki_markup:
            return self._table(tag)
        attributes = "".join(
            f' {key}="{html.escape(str(item.value))}"'
            for item in reversed(tag.attributes)  # Of a repeated one, MediaWiki takes the last and HTML the first.
            if (key := str(item.name).strip().lower()) in ("colspan", "rowspan", "style", "class")
        )
        return f"<{name}>" if name in ("br", "hr") else f"<{name}{attributes}>{self.render(tag.contents)}</{name}>"

    def _table(self, table: nodes.Tag) -> str:
        """The parser takes a caption for a cell, and gives the first row no element unless it begins with "|-"."""
        caption, first, rows = "", "", ""
        for node in table.contents.nodes:
            if not isinstance(node, nodes.Tag):
                continue
            if str(node).startswith("|+"):
                caption = self.render(node.contents).removeprefix("+")
            elif node.tag == "tr":
                rows += self._tag(node)
            else:
                first += self._tag(node)
        return f"<table><caption>{caption}</caption><tr>{first}</tr>{rows}</table>"


def _article_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks without the lists of sources and links, and without the gaps that dropped markup leaves."""
    appendix = None
    for block in blocks:
        if isinstance(block, Heading) and (appendix is None or block.level <= appendix):
            appendix = block.level if _APPENDIX.fullmatch(block.text) else None
        if appendix is not None:
            continue
        if not isinstance(block, Paragraph):
            yield block
            continue
        text = re.sub(r"(?<=\()[ ,;]+|(?<![ ,;])[ ,;]++(?=\))", "", _BROKEN_MARKUP.sub("", block.text))
        text = re.sub(r" ?\(\)|(?<! ) ++(?=[,;.](?: |$))", "", text).strip()
        if any(map(str.isalnum, text)):
            yield Paragraph(text)
