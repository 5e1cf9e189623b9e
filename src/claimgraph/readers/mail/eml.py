"""E-mails saved as EML, and mailboxes in the mbox format, which may be of any size."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_FILE_BYTES
from claimgraph.core.records import Document
from claimgraph.readers.file import File
from claimgraph.readers.mail.message import read_message

_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S+ +\w{3},? [\w ]{5,12} \d\d?:\d\d")
_ESCAPED = re.compile(rb">+From ")


def read(file: File) -> Iterator[Document | File]:
    if file.extension != ".mbox":
        yield from _read_one(file, file.read_bytes())
        return

    def warn(message: str) -> None:
        file.warn(message.replace(f"{file.source}#", f"{file.source}, message ", 1))

    for number, data in enumerate(_messages(file), 1):
        one = replace(file, name=f"{file.name}#{number}", source=f"{file.source}#{number}", warn=warn)
        try:
            for part in _read_one(one, data):
                yield replace(part, source=file.source) if isinstance(part, Document) else part
        except InputError as error:
            warn(str(error))


def _read_one(file: File, data: bytes) -> Iterator[Document | File]:
    try:
        yield from read_message(file, message_from_bytes(data.removeprefix(BOM_UTF8).lstrip()))
    except RecursionError:
        raise InputError(f"{file.source} has parts nested too deeply. Save its text from the mail program.") from None


def _messages(file: File) -> Iterator[bytes]:
    """The `mailbox` module needs a path, and splits at any line of prose that starts with "From"."""
    message = bytearray()
    with file.open() as stream:
        while line := stream.readline(MAX_FILE_BYTES):
            if not _SEPARATOR.match(line):
                message += line[1:] if _ESCAPED.match(line) else line
            elif message.strip():
                yield bytes(message)
                message.clear()
            if len(message) > MAX_FILE_BYTES:
                raise InputError(f"{file.source} has a message of over {MAX_FILE_BYTES >> 20} MiB. Take it out.")
    if message.strip():
        yield bytes(message)
