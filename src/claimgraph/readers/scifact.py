"""SciFact's corpus format: an abstract that is already split into sentences."""

from collections.abc import Mapping
from typing import Any

from claimgraph.core.records import Document, Sentence


def is_scifact_abstract(row: Mapping[str, Any]) -> bool:
    abstract = row.get("abstract")
    return "doc_id" in row and isinstance(abstract, list) and all(isinstance(line, str) for line in abstract)


def scifact_abstract(row: Mapping[str, Any], source: str) -> Document:
    """The abstract, with SciFact's own sentence numbers. Its text is its sentences joined by spaces."""
    sentences = []
    start = 0
    for number, line in enumerate(row["abstract"]):
        if text := line.strip():
            sentences.append(Sentence(number, text, start, start + len(text)))
            start += len(text) + 1
    return Document(str(row["doc_id"]), str(row.get("title") or ""), source, tuple(sentences))
