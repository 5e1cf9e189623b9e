"""The file that a format's reader is given."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_FILE_BYTES
from claimgraph.readers.decoding import SAMPLE_BYTES, choose_codec
from claimgraph.readers.names import split_name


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
        return head.decode(choose_codec(head, self.source, self.encoding)[0], "replace").lstrip("\ufeff")

    def read_bytes(self) -> bytes:
        data = self.head(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(
                f"{self.source} is larger than {MAX_FILE_BYTES // 2**20} MiB. Split it into smaller files."
            )
        return data

    def read_text(self, declared: str | None = None) -> str:
        """The whole text, with its line ends unchanged. `declared` is the charset that the file itself names."""
        data = self.read_bytes()
        try:
            return data.decode(*choose_codec(data, self.source, self.encoding, declared))
        except UnicodeError:
            raise self._wrong_encoding() from None

    @contextmanager
    def open_text(self, *, newline: str | None = None) -> Iterator[IO[str]]:
        """The text as a stream. `newline` is as for `open`."""
        codec, errors = choose_codec(self.head(), self.source, self.encoding)
        try:
            with io.TextIOWrapper(self.open(), codec, errors, newline) as stream:
                yield stream
        except UnicodeError:
            raise self._wrong_encoding() from None

    def unreadable(self, error: Exception) -> InputError:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        return InputError(f"{self.source} could not be read ({cause}). Save it again, or convert it to text.")

    def _wrong_encoding(self) -> InputError:
        return InputError(f"{self.source} is not in {self.encoding}. Name its real encoding, or none to have it found.")
