"""EPUB books. The chapters are joined to one page of HTML, and read as that."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from lxml import etree

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.builder import block_document
from claimgraph.readers.file import File
from claimgraph.readers.html_blocks import Element, html_blocks, parse
from claimgraph.readers.office.package import Package, damaged, open_package
from claimgraph.readers.typography import stated_title

_ENCODING = re.compile(rb"""<\?xml[^<>]*?encoding=["']([\w.:-]+)""")
_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]++)([^<>]*)/>")
_UNREAD = {"toc", "landmarks", "page-list", "loi", "lot", "index", "pagebreak", "pagenum", "backlink", "bibliography"}
_CONTENTS = re.compile(r"((table|list) of )?(contents|illustrations|figures|plates)\W*", re.IGNORECASE)
_NOTES = {"footnote", "endnote", "rearnote"}
_FOR_PRINT = re.compile(
    r"/\*.*?(?:\*/|\Z)|@media[^{}@]{0,200}?(?:print|amzn|width)[^{}@]*+\{(?:[^{}]*+\{[^{}]*+\})*+", re.DOTALL
)
_SELECTOR = re.compile(r"\w*\.[\w-]+")
_TELLING = ("display", "visibility", "text-decoration", "text-decoration-line", "vertical-align", "font-weight")

_Rules = dict[str, dict[str, str]]


def read(file: File) -> Iterator[Document]:
    with open_package(file) as package:
        path = "".join(package.xml("META-INF/container.xml").xpath("(//@full-path)[1]"))
        contents = package.xml(path)
        names = _spine(contents, path)
        locked = package.xml("META-INF/encryption.xml", is_optional=True).xpath(
            "//*[local-name() = 'CipherReference']/@URI"
        )
        if {unquote(name) for name in locked} & set(names):
            raise InputError(f"{file.source} is locked by DRM. Use a copy of the book that has none.")
        if not names:
            raise damaged(file)
        if missing := [name for name in names if name not in package]:
            file.warn(f"{file.source} lacks {len(missing)} of its parts, such as {missing[0]}. Download it again.")
        book = _Book(file, package)
        for name in filter(package.__contains__, names):
            book.add(name)
    yield block_document(file, html_blocks(book.page()), stated_title(contents.findtext(".//{*}title")))


def _spine(contents: Element, path: str) -> list[str]:
    """The chapters in reading order, each once."""
    items = {
        item.get("id"): _resolved(path, item.get("href", ""))
        for item in contents.iterfind(".//{*}item")
        if "nav" not in item.get("properties", "").split() and not item.get("media-type", "").startswith("image/")
    }
    tables = {_resolved(path, own.get("href", "")) for own in contents.iterfind(".//{*}reference[@type='toc']")}
    names = list(dict.fromkeys(filter(None, (items.get(own.get("idref")) for own in contents.iter("{*}itemref")))))
    return [name for name in names if name not in tables] or names


def _resolved(base: str, link: str) -> str:
    return base + link if link.startswith("#") else posixpath.normpath(posixpath.join(base, "..", unquote(link)))


class _Book:
    def __init__(self, file: File, package: Package) -> None:
        self._file, self._package, self._root = file, package, etree.Element("html")
        self._sheets: dict[str, _Rules] = {}
        self._notes: dict[str, Element] = {}
        self._references: list[tuple[Element, str]] = []

    def add(self, name: str) -> None:
        text = self._text(name)
        markup = _SELF_CLOSED.sub(r"<\1\2></\1>", text[max(0, text.find("<html")) :])
        warning = f"{self._file.source}: {name} is broken, so its end was left out. Download the book again."
        root = parse(markup, lambda place: self._file.warn(warning))
        sheets = [self._sheet(_resolved(name, link)) for link in dict.fromkeys(root.xpath("//link/@href")[:20])]
        sheets.append(_rules("".join(root.xpath("//style/text()"))))
        for element in root.iter("*"):
            kinds = f"{element.get('epub:type', '')} {element.get('role', '')}".replace("doc-", "").split()
            _apply(sheets, element)
            if _UNREAD.intersection(kinds) or "pagenum" in element.get("class", "").split():
                element.set("hidden", "")
            elif _NOTES.intersection(kinds):
                self._notes[f"{name}#{element.get('id')}"] = element
            elif "noteref" in kinds:
                self._references.append((element, _resolved(name, element.get("href", ""))))
        for table in root.xpath("//table[.//a[@href]]"):
            if _CONTENTS.fullmatch(table.xpath("normalize-space(preceding-sibling::*[1])")):
                table.set("hidden", "")
        for body in root.findall("body"):
            body.tag = "section"
            self._root.append(body)

    def page(self) -> Element:
        """The whole book, with each note after the paragraph that first refers to it, or at the end of a draft."""
        last, numbers = dict[Element, Element](), dict[Element, int]()
        for reference, target in self._references:
            note, around = self._notes.get(target), list(reference.iterancestors())
            holders = [own for own in around if own.tag == "table"][-1:]
            holders += [own for own in around if re.fullmatch(r"p|li|div|h\d", own.tag)]
            reference.clear(keep_tail=True)
            reference.tag = "span"
            if note is None or not holders or note in around:
                continue
            is_new, number = note not in numbers, numbers.setdefault(note, len(numbers) + 1)
            if self._file.is_draft:
                reference.text = f"[^{number}]"
                reference.getparent().tag = re.sub("^sup$", "span", reference.getparent().tag)
            if is_new:
                moved = etree.Element("div")
                moved.text = f"[^{number}]: " * self._file.is_draft + (note.text or "")
                moved.extend(note)
                note.text = None
                if self._file.is_draft:
                    etree.strip_tags(moved, "p")
                    self._root.append(moved)
                else:
                    last.get(holders[0], holders[0]).addnext(moved)
                    last[holders[0]] = moved
        return self._root

    def _text(self, name: str) -> str:
        with self._package.open(name) as stream:
            data = stream.read()
        declared = match[1].decode() if (match := _ENCODING.search(data[:200])) else "utf-8"
        return replace(self._file, open=partial(io.BytesIO, data), encoding=None).read_text(declared) if data else ""

    def _sheet(self, name: str) -> _Rules:
        if name not in self._sheets:
            self._sheets[name] = _rules(self._text(name)) if name.endswith(".css") and name in self._package else {}
        return self._sheets[name]


def _rules(sheet: str) -> _Rules:
    """Books hide, strike and raise text by its class. Other selectors are not followed."""
    rules: _Rules = {}
    for rule in _FOR_PRINT.sub("", sheet).split("}"):
        selectors, _, declarations = rule.rpartition("{")
        pairs = (part.partition(":") for part in declarations.lower().split(";"))
        telling = {key.strip(): value.strip()[:40] for key, _, value in pairs if key.strip() in _TELLING}
        for selector in map(str.strip, re.split("[{;]", selectors)[-1].split(",")):
            if telling and _SELECTOR.fullmatch(selector):
                rules.setdefault(selector, {}).update(telling)
    return rules


def _apply(sheets: list[_Rules], element: Element) -> None:
    names = [f"{tag}.{name}" for tag in ("", element.tag) for name in element.get("class", "").split()]
    style = {key: value for name in names for rules in sheets for key, value in rules.get(name, {}).items()}
    if element.tag == "span" and style.get("display") == "block":
        element.text = f" {element.text or ''}"
    if style := {key: value for key, value in style.items() if key != "display" or value.startswith("none")}:
        element.set("style", "".join(f"{key}:{value};" for key, value in style.items()) + element.get("style", ""))
