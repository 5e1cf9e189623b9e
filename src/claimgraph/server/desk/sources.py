"""A review's uploaded sources: adding, reading and removing them, and the evidence that they make."""

import re
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal

from starlette.exceptions import HTTPException

from claimgraph.core.errors import InputError
from claimgraph.core.files import digest
from claimgraph.core.records import Document
from claimgraph.corpus import Corpus
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.readers.archives import Allowance
from claimgraph.readers.file import File
from claimgraph.readers.formats import read_file
from claimgraph.readers.names import CURES, FORMATS, is_clutter, not_read, split_name
from claimgraph.server import limits
from claimgraph.server.desk.changes import fingerprint
from claimgraph.server.desk.database import Database
from claimgraph.server.desk.records import Snapshot, Source
from claimgraph.server.uploads import Upload, counts_as_file, unused_name

Clash = Literal["ask", "replace", "keep both", "skip"]

_NAME_CHARACTERS = 300


def add_source(database: Database, path: str, data: bytes, clash: Clash) -> None:
    """`path` is the file's from the folder that was picked, and is only ever shown."""
    parts = [part for part in re.split(r"[/\\]", path) if part]
    if not parts or any(map(is_clutter, parts)):
        return
    source = Source("/".join(parts)[-_NAME_CHARACTERS:], len(data), fingerprint(data))
    with database.change():
        held = {own.name: own for own in database.sources()}
        if source.name in held and (clash == "skip" or held[source.name].fingerprint == source.fingerprint):
            return
        if source.name in held and clash == "ask":
            raise HTTPException(409, f"Another {source.name} is already among the sources.")
        if clash == "replace":
            remove_source(database, source.name)
            held.pop(source.name, None)
        source = _with_state(source._replace(name=unused_name(source.name, held)))
        cure = "Remove some, or start the server with them as a --source."
        files = sum(map(counts_as_file, [*held, source.name]))
        limits.check_limit(files, limits.MAX_REVIEW_FILES, "The review", "files", cure)
        size = sum(own.size for own in (*held.values(), source) if own.state in ("waiting", "read"))
        limits.check_limit(size >> 20, limits.MAX_REVIEW_BYTES >> 20, "The review", "MiB of files", cure)
        database.put_source(source, data if source.state == "waiting" else None)


def _with_state(source: Source) -> Source:
    extension = split_name(source.name)[1]
    if not extension or extension in FORMATS:
        return source
    note = not_read(source.name, extension) if extension in CURES else f"{source.name} is of a kind that is not read."
    return source._replace(state="not read", notes=(note,))


def is_from(source: str, name: str) -> bool:
    """Whether a cited source is the upload of that name, or a file inside it."""
    return source == name or source.startswith(f"{name}/")


def remove_source(database: Database, name: str) -> None:
    """What was quoted from it goes too."""
    with database.change():
        database.remove_source(name)
        for entry in database.snapshot().entries:
            kept = replace(entry, attached=tuple(own for own in entry.attached if not is_from(own.source, name)))
            if entry.verdict and any(is_from(own.source, name) for own in entry.verdict.evidence):
                kept = replace(kept, verdict=None, checked_as="")
            if kept != entry:
                database.put_entry(kept)


def read_source(database: Database, source: Source, on_step: Callable[[str], None]) -> None:
    def progress(words: str) -> None:
        if source not in database.sources():
            raise InputError(f"{source.name} was removed.")
        on_step(words)

    data, notes = database.data(source.name) or b"", list[str]()
    file = replace(Upload(source.name, data).file(notes.append), progress=progress)
    documents = _within_limit(read_file(file, Allowance(source.name, len(data))), file)
    done = source._replace(state="read" if documents else "not read" if notes else "no text", notes=tuple(notes))
    with database.change():
        if source in database.sources():
            database.put_source(done, data if documents else None, documents)


def _within_limit(documents: Iterator[Document], file: File) -> list[Document]:
    """All of them or none, since a part of a table would give a wrong total."""
    kept, characters = [], 0
    for document in documents:
        characters += sum(len(sentence.text) for sentence in document.sentences)
        if characters > limits.MAX_SOURCE_CHARACTERS:
            cure = "Start the server with it as a --source."
            file.warn(f"{file.source} has over {limits.MAX_SOURCE_CHARACTERS:,} characters. {cure}")
            return []
        kept.append(document)
    return kept


class ServerEvidence:
    """What the server was started with."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @cached_property
    def _stamps(self) -> list[str]:
        return [store.stamp() for store in self.corpus.stores]

    def fingerprint(self, snapshot: Snapshot) -> str:
        """Of all that the review is checked against."""
        review, files = snapshot.review, [(own.name, own.fingerprint) for own in snapshot.read_sources]
        has_wikipedia = review.use_wikipedia and self.corpus.wikipedia is not None
        return digest([files, review.evidence.strip(), self._stamps if review.use_sources else [], has_wikipedia])

    def unread(self, snapshot: Snapshot) -> list[str]:
        notes = list(self.corpus.unread) if snapshot.review.use_sources else []
        for own in snapshot.sources:
            if own.fingerprint == snapshot.review.file:
                notes.append(f"{own.name} is the text itself, so it is left out of the evidence.")
            else:
                notes += [f"{own.name} has not been read yet."] if own.state == "waiting" else own.notes
        return notes


class ReviewIndex:
    """The index of one review's sources, in memory. It grows as they are read."""

    def __init__(self, database: Database, server: ServerEvidence) -> None:
        self._database, self._server = database, server
        self._store, self._held = EmbeddedStore.in_memory([]), set[Source]()
        self._made: tuple[str, Corpus] | None = None
        self._lock = threading.Lock()

    def corpus(self, snapshot: Snapshot) -> Corpus:
        with self._lock:
            key = self._server.fingerprint(snapshot)
            if self._made is None or self._made[0] != key:
                self._made = key, self._corpus(snapshot)
            return self._made[1]

    def _corpus(self, snapshot: Snapshot) -> Corpus:
        review, own, wanted = snapshot.review, self._server.corpus, snapshot.read_sources
        if not self._held.issubset(wanted):
            self._store, self._held = EmbeddedStore.in_memory([]), set()
        with self._store.write() as writer:
            for source in wanted:
                for document in () if source in self._held else self._database.documents(source.name):
                    writer.add(document, file=source.name)
        self._held = set(wanted)
        stores = [*(own.stores if review.use_sources else ()), *([self._store] if wanted else ())]
        corpus = replace(own, stores=stores, wikipedia=own.wikipedia if review.use_wikipedia else None)
        return corpus.with_texts(review.evidence if review.evidence.strip() else None)
