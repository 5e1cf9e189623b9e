"""One MIME message as a document, and the files that are attached to it."""

import io
import mimetypes
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from email import policy
from email.errors import CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect
from email.message import Message
from functools import partial

from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.blocks import Paragraph, Place
from claimgraph.readers.builder import block_document
from claimgraph.readers.file import File
from claimgraph.readers.mail.envelope import Envelope
from claimgraph.readers.mail.lines import Line, flowed_lines, html_lines, plain_lines
from claimgraph.readers.mail.thread import thread_blocks
from claimgraph.readers.names import Selection
from claimgraph.readers.typography import tidy

_ENCRYPTED = re.compile(r"multipart/encrypted|application/(x-)?pkcs7-mime")
_TRAPPINGS = re.compile(r".*(-signature|pgp-keys|vcard|calendar|/ics|-status|-notification|rfc822-headers)")
_CUT = (CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect)
_LONGEST_HEADER = 2000


def read_message(file: File, message: Message) -> Iterator[Document | File]:
    envelope = Envelope(*(_header(file, message, name) for name in ("from", "date", "to", "cc", "subject")))
    if envelope == Envelope() and "content-type" not in message:
        raise InputError(f"{file.source} is damaged or is not an e-mail. Save it again from the mail program.")
    if _ENCRYPTED.fullmatch(message.get_content_type()):
        raise InputError(f"{file.source} is encrypted or sealed. Open it in the mail program and save its text.")
    if any(isinstance(defect, _CUT) for defect in message.defects):
        raise InputError(f"{file.source} is cut short. Save it again from the mail program.")
    parts = list(_parts(file, message))
    attached = [] if file.is_draft else [(_name(file, part), part) for part in parts if isinstance(part, Message)]
    blocks = list(thread_blocks([part for part in parts if isinstance(part, Line)], envelope))
    if not file.is_draft:
        about = [envelope.sentence(), *(f'The file "{name}" is attached to the e-mail.' for name, _ in attached)]
        blocks[:0] = [Paragraph(text, [(0, Place(envelope.location))], envelope.speaker) for text in about]
    document = block_document(file, blocks, envelope.subject)
    # A table has no speaker of its own.
    speakers = {block.places[0][1].location: block.speaker for block in blocks if isinstance(block, Paragraph)}
    sentences = (own._replace(speaker=speakers.get(own.location, "")) for own in document.sentences)
    yield replace(document, sentences=tuple(sentences))
    yield from _files(file, attached)


def _parts(file: File, part: Message) -> Iterator[Line | Message]:
    """The lines of the body, and the attachments."""
    kind, is_attached = part.get_content_type(), part.get_content_disposition() == "attachment"
    if kind.startswith("multipart/") and part.is_multipart():
        children = [child for child in part.get_payload() if isinstance(child, Message)]
        if kind == "multipart/alternative":
            yield from _richest(file, children)
        else:
            yield from (found for child in children for found in _parts(file, child))
    elif kind in ("text/plain", "text/html") and not is_attached and not part.get_filename():
        text, options = _text(file, part), {key: str(value).lower() for key, value in part.get_params([])}
        if kind == "text/html":
            warning = f"{file.source}: the markup is broken, so the rest was left out. Save it as text."
            yield from html_lines(text, lambda place: file.warn(warning))
        elif options.get("format") == "flowed":
            yield from flowed_lines(text, deletes_space=options.get("delsp") == "yes")
        else:
            yield from plain_lines(text)
        yield Line(0, "")
    elif not _TRAPPINGS.fullmatch(kind) and (is_attached or not (kind.startswith("image/") and "content-id" in part)):
        yield part


def _richest(file: File, alternatives: list[Message]) -> list[Line | Message]:
    """HTML shows tables and what is struck out, so it is read if it has any text."""
    parts: list[Line | Message] = []
    for alternative in sorted(alternatives, key=lambda own: own.get_content_type() == "text/plain"):
        parts = list(_parts(file, alternative))
        if any(isinstance(part, Line) and (part.text or part.table) for part in parts):
            break
    return parts


def _files(file: File, attached: list[tuple[str, Message]]) -> Iterator[File]:
    selection, seen = Selection(file.source, file.warn), Counter[str]()
    for name, part in attached:
        seen[name] += 1
        path = name if seen[name] == 1 else f"{seen[name]}/{name}"
        if selection.accepts(path, source := f"{file.source}/{path}"):
            yield replace(file, name=f"{file.name}/{path}", source=source, open=partial(io.BytesIO, _content(part)))
    selection.report()


def _name(file: File, part: Message) -> str:
    name = re.split(r"[/\\]", _decoded(file, part.get_filename(""), part))[-1].strip(". ")
    if part.get_content_type() == "message/rfc822":
        return name if name.lower().endswith(".eml") else f"{name or 'message'}.eml"
    return name or "attachment" + (mimetypes.guess_extension(part.get_content_type()) or "")


def _content(part: Message) -> bytes:
    inner = part.get_payload(0) if part.is_multipart() else part.get_payload(decode=True)
    if isinstance(inner, Message):
        return inner.as_bytes(policy=policy.compat32.clone(max_line_length=None))
    return inner if isinstance(inner, bytes) else b""


def _text(file: File, part: Message) -> str:
    data = _content(part)
    return replace(file, open=partial(io.BytesIO, data)).read_text(part.get_content_charset()) if data else ""


def _header(file: File, message: Message, name: str) -> str:
    return _decoded(file, next((value for key, value in message.raw_items() if key.lower() == name), ""), message)


def _decoded(file: File, value: str, part: Message) -> str:
    """A header may hold encoded words, or bare bytes in the charset of the body."""
    value = " ".join(value[:_LONGEST_HEADER].split())
    if re.search("[\udc80-\udcff]", value):
        data = value.encode("utf-8", "surrogateescape")
        value = replace(file, open=partial(io.BytesIO, data)).read_text(part.get_content_charset())
    return tidy(str(policy.default.header_factory("subject", value)) if "=?" in value else value)
