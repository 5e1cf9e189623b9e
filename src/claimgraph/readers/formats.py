"""Tells a file's format and runs its reader. Whatever goes wrong with a file becomes a warning."""

import re
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_ARCHIVE_DEPTH
from claimgraph.core.records import Document
from claimgraph.readers.archives import Allowance, TooLargeError, decompress, is_zip, members, open_zip, too_deep
from claimgraph.readers.decoding import is_text, without_surrogates
from claimgraph.readers.file import File
from claimgraph.readers.folders import cannot_open
from claimgraph.readers.names import CURES, FORMATS, not_read, printable
from claimgraph.readers.own import is_own_report

_MODULES = {"json": "json_documents"}
_MARKUP_START = r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
_HTML = re.compile(_MARKUP_START + r"<(?:!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)
_MEDIAWIKI = re.compile(_MARKUP_START + r"<mediawiki\b", re.DOTALL)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_SIGNATURES = {b"\xd0\xcf\x11\xe0": ".doc", b"{\\rtf": ".rtf", b"\xfd7zXZ": ".xz", b"7z\xbc\xaf": ".7z"}
_ZIP_MARKERS = {"xl/workbook.xml": ".xlsx", "ppt/presentation.xml": ".pptx", "META-INF/manifest.xml": ".odt"}


def read_documents(
    path: Path, name: str, warn: Callable[[str], None], *, encoding: str | None = None
) -> Iterator[Document]:
    """The documents in a file. What cannot be read is reported to `warn`, with its place and cure, and left out."""
    source = printable(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{source} is not a regular file. Save its content to a file and give that.")
        path.open("rb").close()
        file = File(printable(name), source, lambda: path.open("rb"), warn, encoding)
    except FileNotFoundError:
        warn(f"{source} does not exist. Check the path.")
    except OSError as error:
        warn(cannot_open(path, error))
    except InputError as error:
        warn(str(error))
    else:
        yield from read_file(file, Allowance(source, status.st_size))


def dump_file(path: Path, name: str, warn: Callable[[str], None]) -> File | None:
    """The unpacked file if it is a MediaWiki dump. What is wrong with any other is for `read_documents` to tell."""
    with suppress(OSError, InputError):
        if path.is_file():
            file = File(printable(name), printable(path), lambda: path.open("rb"), warn, None)
            file = decompress(file, Allowance(file.source, path.stat().st_size))
            head = file.head(1024)
            return file if not is_zip(head) and _format(file, head) == "mediawiki" else None
    return None


def plain_text(file: File) -> str | None:
    """The text of a file of plain text or Markdown; None for any other format."""
    head = file.head(1024)
    return file.read_text() if not is_zip(head) and _format(file, head) in ("text", "markdown") else None


def read_file(file: File, allowance: Allowance, depth: int = 0) -> Iterator[Document]:
    """The file's documents that have sentences; if there are none, exactly one reason is given."""
    is_accounted_for = False

    def warn(message: str) -> None:
        nonlocal is_accounted_for
        is_accounted_for = True
        file.warn(without_surrogates(message))

    try:
        for document in _read(replace(file, warn=warn), allowance, depth):
            if document.sentences:
                is_accounted_for = True
                yield document
    except InputError as error:
        if depth and isinstance(error, TooLargeError):
            raise
        warn(str(error))
    except Exception as error:  # Parsers raise all sorts on damaged input.
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        warn(f"{file.source} could not be read ({cause}). Save it again, or convert it to text.")
    if not is_accounted_for:
        warn(f"{file.source} holds no text. Check that it is the right file, or leave it out.")


def _read(file: File, allowance: Allowance, depth: int) -> Iterator[Document]:
    file = decompress(file, allowance)
    head = file.head(1024)
    if not head:
        raise InputError(f"{file.source} is empty. Check that it was saved, or leave it out.")
    if is_zip(head):
        yield from _read_zip(file, allowance, depth)
    else:
        yield from _read_format(file, _format(file, head))


def _read_zip(file: File, allowance: Allowance, depth: int) -> Iterator[Document]:
    with ExitStack() as stack:
        archive = open_zip(file, stack)
        names = set(archive.namelist())
        if FORMATS.get(file.extension) == "docx" or {"word/document.xml", "[Content_Types].xml"} <= names:
            yield from _read_format(file, "docx")
            return
        kind = next((extension for marker, extension in _ZIP_MARKERS.items() if marker in names), None)
        if kind := file.extension if file.extension in CURES else kind:
            raise InputError(not_read(file.source, kind))
        if depth >= MAX_ARCHIVE_DEPTH:
            raise too_deep(file)
        for member in members(file, archive, allowance):
            yield from read_file(member, allowance, depth + 1)


def _read_format(file: File, format: str) -> Iterator[Document]:
    if format in ("html", "json", "markdown", "table", "text") and is_own_report(file.head_text()):
        raise InputError(f"{file.source} holds claimgraph's own verdicts, which are not evidence. Keep it elsewhere.")
    # Imported here because some readers load large libraries.
    documents: Iterator[Document] = import_module(f"claimgraph.readers.{_MODULES.get(format, format)}").read(file)
    return documents if format in ("json", "table", "text") else map(scrubbed, documents)


def _format(file: File, head: bytes) -> str:
    """Content decides where it leaves no doubt, and the extension elsewhere."""
    named = FORMATS.get(file.extension)
    if head.lstrip().startswith(b"%PDF-") or (named == "pdf" and b"%PDF-" in head):
        return "pdf"
    if named == "docx" and not head.startswith(b"{\\rtf") and not is_text(head):
        return "docx"
    kind = next((extension for signature, extension in _SIGNATURES.items() if head.startswith(signature)), None)
    if not kind and (is_text(head) or file.encoding) and (sniffed := _sniffed(file, named)):
        return sniffed
    if kind := file.extension if file.extension in CURES else kind:
        raise InputError(not_read(file.source, kind))
    if named == "zip":
        raise InputError(f"{file.source} is damaged or is not a zip archive. Download or pack it again.")
    if named == "xml":
        raise InputError(f"{file.source} is XML but not a MediaWiki dump. Convert it to text, HTML or JSON.")
    return named or "text"


def _sniffed(file: File, named: str | None) -> str | None:
    text = file.head_text()
    if _MEDIAWIKI.match(text):
        return "mediawiki"
    if _HTML.match(text):
        return "html"
    return "json" if named in (None, "text", "table") and _JSON.match(text) and _parses(text) else None


def _parses(text: str) -> bool:
    """Whether text that begins like JSON is not prose below a quoted object."""
    return all(line.lstrip()[:1] in '{}[]"-0123456789' or line.startswith((" ", "\t")) for line in text.splitlines())


def scrubbed(document: Document) -> Document:
    clean = without_surrogates
    sentences = tuple(
        sentence._replace(text=clean(sentence.text), heading=clean(sentence.heading), location=clean(sentence.location))
        for sentence in document.sentences
    )
    return Document(clean(document.id), clean(document.title), document.source, sentences)
