"""Evidence that is not kept in an index: files named for one run, and text given directly."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from claimgraph.core.errors import InputError
from claimgraph.core.listener import Listener
from claimgraph.core.records import Document
from claimgraph.index.cache import source_store
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.readers.builder import DocumentBuilder, text_document
from claimgraph.readers.decoding import without_surrogates
from claimgraph.readers.flatten import flatten
from claimgraph.readers.names import printable

_JSON_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"')


def source_stores(
    sources: Sequence[Path],
    listener: Listener,
    *,
    encoding: str | None = None,
    leave_out: Collection[Path] = (),
    required: bool = True,
) -> list[EmbeddedStore]:
    """A store for each file or folder.

    An empty folder is evidence that says nothing. Files of which none can be read are an error if they are
    `required`, since "could not check" must not pass for "not enough info".
    """
    problems: list[str] = []
    stores = [
        source_store(source, listener.keeping(problems), encoding=encoding, leave_out=leave_out)
        for source in dict.fromkeys(sources)
    ]
    if stores and not any(store.size() for store in stores):
        names = ", ".join(map(printable, sources))
        if problems and required:
            raise InputError(f"No document could be read from {names}. {problems[0]}")
        listener.warn(f"There are no documents in {names}. Check the path.")
    return stores


def as_texts(evidence: object) -> list[str]:
    if isinstance(evidence, str):
        return [evidence]
    texts = list(evidence) if isinstance(evidence, Iterable) and not isinstance(evidence, Mapping) else [None]
    if not all(isinstance(text, str) for text in texts):
        raise InputError("Evidence must be a string or a list of strings. For files, use `Checker.from_sources`.")
    return [str(text) for text in texts]


def text_store(texts: Sequence[str], *, first: int = 1) -> EmbeddedStore:
    """Each text is a document, with the ids "evidence-1", "evidence-2" and so on."""
    return EmbeddedStore.in_memory(given_document(text, f"evidence-{n}") for n, text in enumerate(texts, start=first))


def given_document(text: str, id: str) -> Document:
    """A JSON object, such as a tool's output, is read by its keys, like a JSON file."""
    builder = DocumentBuilder()
    with suppress(ValueError, RecursionError):
        if _JSON_OBJECT.match(text):
            for sentence, path in list(flatten(json.loads(text), [], "$")):
                builder.add_sentence(without_surrogates(sentence), location=without_surrogates(path))
    document = builder.build(id=id, title="", source="")
    return document if document.sentences else text_document(without_surrogates(text), id=id)
