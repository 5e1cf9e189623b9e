"""Opens gzip, bzip2 and zip, within a bound on what they unpack to."""

import bz2
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import IO, Any

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_ARCHIVE_DEPTH, MAX_EXPANSION, MAX_FILE_BYTES
from claimgraph.readers.file import File
from claimgraph.readers.names import Selection, is_clutter

_BZIP2 = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)")
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile)
# Charged for each member, so that nested archives of empty files run out of allowance too.
_MEMBER_BYTES = 1024


class TooLargeError(InputError):
    """The whole archive is given up, not only the member in hand."""


class Allowance:
    """The bytes that one file on disk may still unpack to, shared by all that is nested in it."""

    def __init__(self, source: str, size: int) -> None:
        self._source = source
        self._limit = self._left = max(MAX_FILE_BYTES, MAX_EXPANSION * size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise TooLargeError(
                f"{self._source} unpacks to more than {self._limit // 2**20:,} MiB, over {MAX_EXPANSION} times its "
                "size. If you trust it, unpack it first."
            )


def decompress(file: File, allowance: Allowance) -> File:
    """The file without its layers of gzip and bzip2, which are told by content, not by name."""
    for _ in range(MAX_ARCHIVE_DEPTH + 1):
        head = file.head(10)
        if not (head.startswith(b"\x1f\x8b") or _BZIP2.match(head)):
            return file
        unpack = gzip.open if head.startswith(b"\x1f\x8b") else bz2.open
        file = replace(file, open=_Packed(file.source, allowance, file.open, unpack).open)
    raise too_deep(file)


def too_deep(file: File) -> InputError:
    return InputError(f"{file.source} is packed more than {MAX_ARCHIVE_DEPTH} levels deep. Unpack it first.")


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(file: File, stack: ExitStack) -> zipfile.ZipFile:
    stream = stack.enter_context(file.open())
    if isinstance(getattr(stream, "raw", None), _Unpacked):
        # Zip needs random access, and each seek backwards in a compressed stream unpacks it again from the start.
        stream = io.BytesIO(file.read_bytes())
    try:
        return stack.enter_context(zipfile.ZipFile(stream))
    except (*_DAMAGE, ValueError, NotImplementedError):
        raise _damaged(file.source) from None


def members(file: File, archive: zipfile.ZipFile, allowance: Allowance) -> Iterator[File]:
    """The members worth reading, in sorted order. Nothing is written to disk, so their paths can do no harm."""
    selection = Selection(file.source, file.warn)
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        allowance.spend(_MEMBER_BYTES)
        parts = [part for part in _member_name(entry).replace("\\", "/").split("/") if part not in ("", ".", "..")]
        if not parts or entry.is_dir() or any(map(is_clutter, parts)):
            continue
        name = "/".join(parts)
        source = f"{file.source}/{name}"
        if entry.flag_bits & 0x1:
            file.warn(f"{source} is protected by a password. Unpack the archive first.")
        elif selection.accepts(name, source):
            packed = _Packed(source, allowance, partial(archive.open, entry))
            yield replace(file, name=f"{file.name}/{name}", source=source, open=packed.open)
    selection.report()


def _member_name(entry: zipfile.ZipInfo) -> str:
    """macOS and many Unix tools write UTF-8 names without setting the flag that says so."""
    try:
        return entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _damaged(source: str) -> InputError:
    return InputError(f"{source} is damaged or cut short. Download or pack it again.")


class _Packed:
    """Compressed bytes that may be opened many times, and are charged to the allowance once."""

    def __init__(
        self,
        source: str,
        allowance: Allowance,
        open: Callable[[], IO[bytes]],
        unpack: Callable[[IO[bytes]], Any] | None = None,
    ) -> None:
        self.source = source
        self._allowance = allowance
        self._open = open
        self._unpack = unpack
        self._charged = 0

    def open(self) -> IO[bytes]:
        try:
            outer = self._open()
        except NotImplementedError:
            raise InputError(f"{self.source} is packed by a method that is not read. Unpack it first.") from None
        except zipfile.BadZipFile:
            raise _damaged(self.source) from None
        return io.BufferedReader(_Unpacked(self, self._unpack(outer) if self._unpack else outer, outer))

    def reach(self, position: int) -> None:
        if position > self._charged:
            self._allowance.spend(position - self._charged)
            self._charged = position


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: _Packed, stream: Any, outer: IO[bytes]) -> None:
        self._packed = packed
        self._stream = stream
        self._outer = outer
        self._position = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read1(min(len(buffer), 2**20))
        except _DAMAGE:
            raise _damaged(self._packed.source) from None
        self._position += len(data)
        self._packed.reach(self._position)
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._stream.close()
        self._outer.close()
        super().close()
