"""Reads uploaded files in a process of their own.

There a parser cannot crash the server or keep the interpreter's lock from the models, and it can be stopped.
"""

import asyncio
import io
import pickle
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from claimgraph.claims.draft import Draft, read_draft
from claimgraph.core.errors import InputError
from claimgraph.core.records import Document
from claimgraph.readers.archives import Allowance, decompress, is_zip, open_zip
from claimgraph.readers.file import File
from claimgraph.readers.formats import plain_text, read_file
from claimgraph.readers.names import FORMATS, split_name
from claimgraph.server import limits
from claimgraph.server.limits import LimitError


class Upload(NamedTuple):
    name: str
    data: bytes

    def file(self, warn: Callable[[str], None] = lambda message: None) -> File:
        return File(self.name, self.name, lambda: io.BytesIO(self.data), warn)


class Read(NamedTuple):
    """`unread` tells of the evidence that could not be read."""

    draft: Draft | None = None
    documents: Sequence[Document] = ()
    unread: Sequence[str] = ()


def unused_name(name: str, taken: Collection[str]) -> str:
    """A second "report.txt" is "report (2).txt"."""
    folder, slash, own = name.rpartition("/")
    stem = split_name(own)[0]
    others = (f"{folder}{slash}{stem} ({n}){own[len(stem) :]}" for n in count(2))
    return next(one for one in chain([name], others) if one not in taken)


def counts_as_file(name: str) -> bool:
    """Most pictures in a folder are not documents."""
    return FORMATS.get(split_name(name)[1]) != "image"


async def read_uploads(text: Upload | None, evidence: Sequence[Upload]) -> Read:
    """The file to check as a draft, and the others as documents."""
    names = ", ".join(upload.name for upload in filter(None, [text, *evidence]))
    with TemporaryDirectory(prefix="claimgraph-") as folder:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", f"from {__name__} import main; main()", folder),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            start_new_session=True,  # Ctrl-C asks the server to finish its requests, and must not end their readers.
        )
        try:
            async with asyncio.timeout(limits.MAX_READING_SECONDS):
                output, _ = await process.communicate(pickle.dumps((text, evidence)))
        except TimeoutError:
            raise LimitError(
                f"Reading {names} took over {limits.MAX_READING_SECONDS} seconds. Send fewer or smaller files."
            ) from None
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode:
        raise InputError(f"The reader broke down on {names}. Save the files again, or convert them to text.")
    result: Read | InputError = pickle.loads(output)
    if isinstance(result, InputError):
        raise result
    return result


def main() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    text, evidence = pickle.load(sys.stdin.buffer)
    result: Read | InputError
    try:
        result = _read(text, evidence, Path(sys.argv[1]))
    except InputError as error:
        result = error
    pickle.dump(result, output)
    output.flush()


def _read(text: Upload | None, evidence: Sequence[Upload], folder: Path) -> Read:
    _measure([*filter(None, [text]), *evidence])
    unread: list[str] = []
    documents: list[Document] = []
    allowance, characters = _Allowance(), 0
    for upload in evidence:
        if text and upload.data == text.data:
            unread.append(f"{upload.name} is the text itself, so it is left out of the evidence.")
            continue
        for document in read_file(upload.file(unread.append), allowance):
            characters += sum(len(sentence.text) for sentence in document.sentences)
            limits.check_evidence(characters)
            documents.append(document)
        allowance.spend(0)  # The readers make a warning of any error, and this one must end the request.
    if text is None:
        return Read(None, documents, unread)
    (folder / "text").write_bytes(text.data)
    draft = read_draft(folder / "text", name=text.name)
    limits.check_text(draft.text)
    return Read(draft, documents, unread)


def _measure(uploads: Sequence[Upload]) -> None:
    """Refuse what is plainly too large before any of it is parsed. Other faults are for the readers to name."""
    allowance = _Allowance()
    for upload in uploads:
        text = None
        with suppress(InputError), ExitStack() as stack:
            file = decompress(upload.file(), allowance)
            if is_zip(file.read_bytes()):
                allowance.spend(sum(entry.file_size for entry in open_zip(file, stack).infolist()))
            text = plain_text(file)
        allowance.spend(0)
        if text and len(text) > limits.MAX_EVIDENCE_CHARACTERS:
            raise LimitError(f"{upload.name} holds {len(text):,} characters, too many for one request. Send a part.")


class _Allowance(Allowance):
    """What all the files of a request may unpack to."""

    def __init__(self) -> None:
        self._left = limits.MAX_UNPACKED_BYTES

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise LimitError(
                f"The files unpack to more than {limits.MAX_UNPACKED_BYTES // 2**20} MiB. "
                "Send less, or start the server with them as a --source."
            )
