"""The file that a format's reader is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import IO


@dataclass(frozen=True)
class File:
    """A file on disk or in an archive, already decompressed.

    Attributes:
        name: Its path from the folder that was given, which is the id of the document it holds.
        source: Its path as shown in citations and messages.
        open: Opens its bytes from the start; may be called more than once.
        warn: Reports a part that was left out. The message names the file, the place and the cure.
        encoding: The encoding that the user asked for, if any.
    """

    name: str
    source: str
    open: Callable[[], IO[bytes]]
    warn: Callable[[str], None]
    encoding: str | None = None

    @property
    def title(self) -> str:
        """The title of a document that states none."""
        return PurePosixPath(self.name).stem.replace("_", " ")

    def read_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def read_text(self, declared: str | None = None) -> str:
        """The whole text, with its line ends unchanged. `declared` is the charset that the file itself names."""
        return self.read_bytes().decode(self.encoding or declared or "utf-8-sig")
