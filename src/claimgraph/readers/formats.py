"""Tells a file's format and runs its reader. Whatever goes wrong with a file becomes a warning."""

import re
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_ARCHIVE_DEPTH
from claimgraph.core.records import Document
from claimgraph.readers.archives import Allowance, TooLargeError, decompress, is_zip, members, open_zip, too_deep
from claimgraph.readers.bibliography import without_bibliography
from claimgraph.readers.decoding import is_text, without_surrogates
from claimgraph.readers.file import File
from claimgraph.readers.folders import cannot_open
from claimgraph.readers.names import CURES, FORMATS, not_read, printable
from claimgraph.readers.own import is_own_report
from claimgraph.readers.worker import read_apart

_MODULES = {
    "json": "json_documents",
    "pdf": "pdf.reader",
    "image": "scans.image",
    "xlsx": "sheets.xlsx",
    "xls": "sheets.xls",
    "ods": "sheets.ods",
    "mail": "mail.eml",
    "msg": "mail.msg",
}
_PACKAGES = {"docx", "xlsx", "pptx", "odt", "ods", "epub"}
_READ_APART = {*_PACKAGES, "pdf", "image", "xls", "rtf"}
_MOST_WARNINGS = 5
_ROWS = {"json", "table"}
_MARKUP_START = r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+"
_HTML = re.compile(_MARKUP_START + r"<(?:!doctype\s+html|html)\b", re.IGNORECASE | re.DOTALL)
_MEDIAWIKI = re.compile(_MARKUP_START + r"<mediawiki\b", re.DOTALL)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_OLE = b"\xd0\xcf\x11\xe0"
_SIGNATURES = {b"%PDF-": "pdf", b"{\\rtf": "rtf", b"\x89PNG": "image", b"\xff\xd8\xff": "image", b"WEBVTT": "subtitles"}
_REFUSED = {_OLE: ".doc", b"\xfd7zXZ": ".xz", b"7z\xbc\xaf": ".7z"}
_PARTS = {"word/document.xml": "docx", "xl/workbook.xml": "xlsx", "ppt/presentation.xml": "pptx"}
_MEDIA_TYPES = {b"opendocument.text": "odt", b"opendocument.spreadsheet": "ods", b"application/epub": "epub"}


def read_documents(
    path: Path,
    name: str,
    warn: Callable[[str], None],
    *,
    encoding: str | None = None,
    progress: Callable[[str], None] = lambda words: None,
) -> Iterator[Document]:
    """The documents in a file. What cannot be read is reported to `warn`, with its place and cure, and left out."""
    source = printable(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{source} is not a regular file. Save its content to a file and give that.")
        path.open("rb").close()
        file = File(printable(name), source, lambda: path.open("rb"), warn, encoding, progress=progress)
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
    is_read, problems = False, 0

    def warn(message: str) -> None:
        """What is said of a member or an attachment has been counted for that file."""
        nonlocal is_read, problems
        is_read = True
        problems += not message.startswith(f"{file.source}/")
        if problems <= _MOST_WARNINGS or not message.startswith(f"{file.source}, "):
            file.warn(without_surrogates(message))

    try:
        for document in _read(replace(file, warn=warn), allowance, depth):
            if document.sentences:
                is_read = True
                yield document
        if problems > _MOST_WARNINGS:
            file.warn(f"{file.source} has {problems:,} such problems in all. Mend the first, and the next are shown.")
    except InputError as error:
        if depth and isinstance(error, TooLargeError):
            raise
        warn(str(error))
    except Exception as error:  # Parsers raise all sorts on damaged input.
        warn(str(file.unreadable(error)))
    if not is_read and (file.is_draft or FORMATS.get(file.extension) != "image"):  # Most pictures are not documents.
        warn(f"{file.source} holds no text. Check that it is the right file, or leave it out.")


def _read(file: File, allowance: Allowance, depth: int) -> Iterator[Document]:
    file = decompress(file, allowance)
    head = file.head(1024)
    if not head:
        raise InputError(f"{file.source} is empty. Check that it was saved, or leave it out.")
    with ExitStack() as stack:
        archive = open_zip(file, stack) if is_zip(head) else None
        format = _package_format(file, archive, head) if archive else _format(file, head)
        for part in members(file, archive, allowance) if archive and format == "zip" else _read_format(file, format):
            if isinstance(part, Document):
                yield part
            elif depth >= MAX_ARCHIVE_DEPTH:
                raise too_deep(file)
            else:
                yield from read_file(part, allowance, depth + 1)


def _read_format(file: File, format: str) -> Iterator[Document | File]:
    """Its documents, and the files that are attached to it."""
    if format in ("html", "json", "markdown", "table", "text") and is_own_report(file.head_text()):
        raise InputError(f"{file.source} holds claimgraph's own verdicts, which are not evidence. Keep it elsewhere.")
    # Named and not imported, because some readers load large libraries.
    module = f"claimgraph.readers.{_MODULES.get(format, format)}"
    for part in read_apart(module, file) if format in _READ_APART else import_module(module).read(file):
        if isinstance(part, File) or format in _ROWS:
            yield part
        else:
            yield scrubbed(part if file.is_draft or format == "mediawiki" else without_bibliography(part))


def _package_format(file: File, archive: ZipFile, head: bytes) -> str:
    """Office files and books are zips too."""
    found = [format for part, format in _PARTS.items() if part in archive.NameToInfo]
    found += [format for kind, format in _MEDIA_TYPES.items() if kind in head[:100] and b"mimetype" in head[:40]]
    if not found and file.extension in CURES:
        raise InputError(not_read(file.source, file.extension))
    format = found[0] if found else FORMATS.get(file.extension, "")
    return format if format in _PACKAGES else "zip"


def _format(file: File, head: bytes) -> str:
    """Content decides where it leaves no doubt, and the extension elsewhere."""
    named = FORMATS.get(file.extension)
    if signed := next((format for mark, format in _SIGNATURES.items() if head.lstrip().startswith(mark)), None):
        return signed
    if (named == "pdf" and b"%PDF-" in head) or (named in ("xls", "msg") and head.startswith(_OLE)):
        return named
    if named in _PACKAGES and head.startswith(_OLE):
        raise InputError(f"{file.source} has a password, or an old format. Save it as .{named} without a password.")
    kind = next((extension for mark, extension in _REFUSED.items() if head.startswith(mark)), None)
    is_written = not kind and (is_text(head) or bool(file.encoding and named not in _READ_APART))
    if is_written and (sniffed := _sniffed(file, named)):
        return sniffed
    if kind := file.extension if file.extension in CURES else kind:
        raise InputError(not_read(file.source, kind))
    if named == "xml":
        raise InputError(f"{file.source} is XML but not a MediaWiki dump. Convert it to text, HTML or JSON.")
    if named in ("xls", "xlsx") and is_written and not file.head_text().startswith("<"):  # As many programs export.
        return "table"
    if named in (*_PACKAGES, "zip", "msg"):
        raise InputError(f"{file.source} is damaged or is not a {file.extension} file. Download or save it again.")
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
    """The document with U+FFFD for each lone surrogate."""
    id, title, sentences = _scrubbed((document.id, document.title, document.sentences))
    return replace(document, id=id, title=title, sentences=sentences)


def _scrubbed(value: Any) -> Any:
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_scrubbed, value))
    return without_surrogates(value) if isinstance(value, str) else value
