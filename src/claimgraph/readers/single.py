"""Opens an input that must be one file: a text to check, claims, gold answers or predictions."""

import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_PIPED_BYTES
from claimgraph.readers.archives import Allowance, decompress, is_zip, members, open_zip
from claimgraph.readers.file import File
from claimgraph.readers.folders import cannot_open
from claimgraph.readers.names import printable


@contextmanager
def open_stored(path: Path, encoding: str | None = None) -> Iterator[tuple[File, Allowance]]:
    """The file, decompressed, and what more it may unpack to. "-" is standard input."""
    with ExitStack() as stack:
        source = "standard input" if path == Path("-") else printable(path)
        try:
            stored = _stored(path, source, stack)
            allowance = Allowance(source, stored.stat().st_size)
            file = File(printable(path.name), source, lambda: stored.open("rb"), _ignore, encoding)
            file = decompress(file, allowance)
        except FileNotFoundError:
            raise InputError(f"{source} does not exist. Check the path.") from None
        except OSError as error:
            raise InputError(cannot_open(path, error)) from None
        yield file, allowance


@contextmanager
def open_single(path: Path, encoding: str | None = None) -> Iterator[File]:
    """As `open_stored`, but it raises InputError if the file is empty or not text."""
    with open_stored(path, encoding) as (file, allowance), ExitStack() as stack:
        source = file.source
        if file.extension in (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".odt", ".rtf", ".pdf", ".parquet"):
            raise InputError(f"{source} is in a format that is not read here. Save it as CSV, JSON Lines or text.")
        if is_zip(file.head(4)):
            inside = list(members(file, open_zip(file, stack), allowance))
            if len(inside) != 1:
                raise InputError(f"{source} holds {len(inside)} readable files, not one. Unpack it and give one.")
            file = decompress(inside[0], allowance)
        if not file.head_text().strip():
            raise InputError(f"{file.source} is empty. Give a file with at least one row.")
        yield file


def _ignore(message: str) -> None:
    """Other members of a zip are of no interest."""


def _stored(path: Path, source: str, stack: ExitStack) -> Path:
    """A path that can be opened more than once: a pipe is copied to a temporary file."""
    if path == Path("-"):
        return _copied(sys.stdin.buffer, source, stack)
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        raise InputError(f"{source} is a folder. Give one of its files.")
    return _copied(stack.enter_context(path.open("rb")), source, stack) if stat.S_ISFIFO(mode) else path


def _copied(pipe: IO[bytes], source: str, stack: ExitStack) -> Path:
    path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="claimgraph-")), "input")
    with path.open("wb") as copy:
        while block := pipe.read(2**20):
            copy.write(block)
            if copy.tell() > MAX_PIPED_BYTES:
                raise InputError(f"{source} is larger than {MAX_PIPED_BYTES // 2**30} GiB. Save it and give its path.")
    return path
