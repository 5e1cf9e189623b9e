"""Outlook's MSG files ([MS-OXMSG]), which are turned into MIME messages."""

import io
import struct
from base64 import encodebytes
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from email.header import Header
from email.message import Message
from email.mime.message import MIMEMessage
from email.mime.multipart import MIMEMultipart
from email.parser import HeaderParser
from functools import partial
from typing import Any

from olefile import OleFileIO

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_MSG_ENTRIES
from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.mail.message import read_message

_SUBJECT, _SENT, _AUTHOR, _HEADERS, _SENDER, _ADDRESS = 0x0037, 0x0039, 0x0042, 0x007D, 0x0C1A, 0x5D02
_CLASS, _CC, _TO, _BODY, _RTF, _HTML = 0x001A, 0x0E03, 0x0E04, 0x1000, 0x1009, 0x1013
_DATA, _SHORT_NAME, _NAME, _CONTENT_ID, _HTML_CODE_PAGE, _CODE_PAGE = 0x3701, 0x3704, 0x3707, 0x3712, 0x3FDE, 0x3FFD
_CHARSETS = {65001: "utf-8", 20127: "ascii", 20866: "koi8-r", 50220: "iso2022-jp", 51932: "euc-jp", 54936: "gb18030"}
_CHARSETS |= {28590 + part: f"iso8859-{part}" for part in range(1, 16)}


def read(file: File) -> Iterator[Document | File]:
    data = file.read_bytes()
    try:
        with OleFileIO(io.BytesIO(data)) as ole:
            sizes = [entry.size for entry in ole.direntries[1:] if entry]
            if sum(sizes) > len(data) or len(sizes) > MAX_MSG_ENTRIES:  # Streams can be made to share their bytes.
                raise ValueError
            message = _message(_Storage(file, ole, ole.root, [], 32))
    except InputError:
        raise
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error):
        raise InputError(f"{file.source} is damaged or is not an Outlook message. Save it again, or as EML.") from None
    yield from read_message(file, message)


class _Storage:
    """The properties of a message or an attachment. Those of fixed size follow a header of `offset` bytes."""

    def __init__(self, file: File, ole: Any, entry: Any, path: list[str], offset: int) -> None:
        self.file, self._ole, self._path = file, ole, path
        self.entries = {kid.name: kid for kid in entry.kids}
        table = ole.openstream([*path, "__properties_version1.0"]).read()[offset:]
        rows = struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16])
        self.numbers: dict[int, int] = dict(rows)

    def child(self, name: str, offset: int) -> "_Storage":
        return _Storage(self.file, self._ole, self.entries[name], [*self._path, name], offset)

    def data(self, key: int, kind: str = "0102") -> bytes:
        name = f"__substg1.0_{key:04X}{kind}"
        data: bytes = self._ole.openstream([*self._path, name]).read() if name in self.entries else b""
        if name in self.entries and len(data) < self.entries[name].size:
            raise ValueError("cut short")
        return data

    def text(self, key: int) -> str:
        if narrow := self.data(key, "001E").rstrip(b"\0"):
            return replace(self.file, open=partial(io.BytesIO, narrow)).read_text(self.charset(_CODE_PAGE))
        return self.data(key, "001F").decode("utf-16-le", "replace").rstrip("\0")

    def charset(self, key: int) -> str:
        page = self.numbers.get(key, 1252) & 0xFFFF
        return _CHARSETS.get(page, f"cp{page}")


def _message(storage: _Storage) -> Message:
    message, body = MIMEMultipart(), MIMEMultipart("alternative")
    received = HeaderParser().parsestr(storage.text(_HEADERS))
    sent = datetime(1601, 1, 1) + timedelta(microseconds=storage.numbers.get(_SENT, 0) // 10)
    own = {
        "From": f"{storage.text(_AUTHOR) or storage.text(_SENDER)} <{storage.text(_ADDRESS)}>",
        "Date": sent.isoformat() if _SENT in storage.numbers else "",
        "To": storage.text(_TO),
        "Cc": storage.text(_CC),
    }
    for name, value in own.items():
        message[name] = received[name] or Header(value, "utf-8").encode()
    message["Subject"] = Header(storage.text(_SUBJECT), "utf-8").encode()
    plain, html = storage.text(_BODY), storage.text(_HTML).encode()
    body.attach(_part("text/plain", plain.encode(), charset="utf-8"))
    charset = "utf-8" if html else storage.charset(_HTML_CODE_PAGE)
    body.attach(_part("text/html", html := html or storage.data(_HTML), charset=charset))
    if not plain and not html and (storage.data(_RTF) or ".SMIME" in storage.text(_CLASS)):
        storage.file.warn(
            f"{storage.file.source}: its text is in rich or sealed form, and was left out. Save it as EML."
        )
    message.attach(body)
    for name in sorted(storage.entries):
        if name.startswith("__attach_"):
            message.attach(_attachment(storage.child(name, 8)))
    return message


def _attachment(storage: _Storage) -> Message:
    inner = f"__substg1.0_{_DATA:04X}000D"
    if inner in storage.entries and "__properties_version1.0" in storage.entries[inner].kids_dict:
        return MIMEMessage(_message(storage.child(inner, 24)))
    name = storage.text(_NAME) or storage.text(_SHORT_NAME)
    is_picture = name.lower().endswith((".png", ".jpg", ".jpeg", ".gif"))
    part = _part("image/png" if is_picture else "application/octet-stream", storage.data(_DATA), name=name)
    if storage.text(_CONTENT_ID):
        part["Content-ID"] = "<inline>"
    return part


def _part(kind: str, data: bytes, **options: str) -> Message:
    part = Message()
    part.add_header("Content-Type", kind, **options)
    part["Content-Transfer-Encoding"] = "base64"
    part.set_payload(encodebytes(data).decode())
    return part
