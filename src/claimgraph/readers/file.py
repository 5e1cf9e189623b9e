"""The file that a format's reader is given."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_FILE_BYTES
from claimgraph.readers.decoding import SAMPLE_BYTES, find_encoding, is_text, known_encoding
from claimgraph.readers.names import split_name

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


@dataclass(frozen=True)
class File:
    """A file on disk or in an archive, already decompressed.

    Attributes:
        name: Its path from the folder that was given, which is the id of the document it holds.
        source: Its path as shown in citations and messages.
        open: Opens its bytes from the start; may be called more than once.
        warn: Reports a part that was left out. The message names the file, the place and the cure.
        encoding: The encoding that the user asked for, if any.
        is_draft: Whether it is the text to be checked, whose footnotes are its citations.
        progress: Is told what slow work is in hand, such as "OCR of scan.pdf, page 2 of 9".
    """

    name: str
    source: str
    open: Callable[[], IO[bytes]]
    warn: Callable[[str], None]
    encoding: str | None = None
    is_draft: bool = False
    progress: Callable[[str], None] = lambda words: None

    @property
    def title(self) -> str:
        """The title of a document that states none."""
        return split_name(self.name)[0].replace("_", " ")

    @property
    def extension(self) -> str:
        """In lower case and without that of compression: ".csv" for "Towns.CSV.gz"."""
        return split_name(self.name)[1]

    def head(self, size: int = SAMPLE_BYTES) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def head_text(self) -> str:
        """The start of the text, for telling its format."""
        head = self.head()
        codec = self._asked() or find_encoding(head, is_cut=True) or "latin-1"
        return head.decode(codec, "replace").lstrip("\ufeff")

    def read_bytes(self) -> bytes:
        data = self.head(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(
                f"{self.source} is larger than {MAX_FILE_BYTES // 2**20} MiB. Split it into smaller files."
            )
        return data

    def read_text(self, declared: str | None = None) -> str:
        """The whole text, with its line ends unchanged. `declared` is the charset that the file itself names."""
        with self._decoding(declared) as codec:
            return self.read_bytes().decode(*codec)

    @contextmanager
    def open_text(self, *, newline: str | None = None) -> Iterator[IO[str]]:
        """The text as a stream. `newline` is as for `open`."""
        with self._decoding() as codec, io.TextIOWrapper(self.open(), *codec, newline) as stream:
            yield stream

    def unreadable(self, error: Exception) -> InputError:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        return InputError(f"{self.source} could not be read ({cause}). Save it again, or convert it to text.")

    def _asked(self) -> str | None:
        """A byte-order mark overrules it, and the byte order of "utf-16" is left to be found."""
        asked = known_encoding(self.encoding or "")
        if self.encoding and not asked:
            raise InputError(
                f"{self.source}: {self.encoding!r} is not a known encoding. Use a name such as utf-8 or cp1252."
            )
        return asked if asked not in (None, "utf-16", "utf-32") and not self.head(4).startswith(_MARKS) else None

    @contextmanager
    def _decoding(self, declared: str | None = None) -> Iterator[tuple[str, str]]:
        """The codec and its error handler."""
        if asked := self._asked():
            codec = asked, "strict"
        elif not is_text(self.head(4096)):
            raise InputError(f"{self.source} is binary, not text. Save it as text in UTF-8, or leave it out.")
        elif found := find_encoding(sample := self._sample(), declared, is_cut=len(sample) == 2 * SAMPLE_BYTES):
            codec = found, "replace"
        else:
            raise InputError(f"{self.source} is not in Unicode or Windows-1252. Name its encoding with --encoding.")
        try:
            yield codec
        except UnicodeError:
            raise InputError(
                f"{self.source} is not in {self.encoding}. Name its real encoding, or none to have it found."
            ) from None

    def _sample(self) -> bytes:
        """The first stretch that is not ASCII, however late it comes. Damage is reported when the text gets there."""
        with suppress(InputError), self.open() as stream:
            while block := stream.read(SAMPLE_BYTES):
                if not block.isascii():
                    return block + stream.read(SAMPLE_BYTES)
        return self.head(1024)
