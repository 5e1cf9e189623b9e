"""All the evidence that a claim is checked against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.sources import as_texts, text_store
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.index.stores.protocol import Store
from claimgraph.index.stores.without import without_file

if TYPE_CHECKING:
    from claimgraph.wikipedia.site import Wikipedia


@dataclass(frozen=True)
class Corpus:
    """`unread` tells of the sources that could not be read. `texts` counts those given directly, to number the next."""

    stores: Sequence[Store] = ()
    wikipedia: "Wikipedia | None" = None
    unread: Sequence[str] = ()
    texts: int = 0

    def __bool__(self) -> bool:
        return bool(self.stores or self.wikipedia)

    def with_texts(self, evidence: object) -> "Corpus":
        """`evidence` is a text, a list of them, or None."""
        if evidence is None:
            return self
        texts = as_texts(evidence)
        stores = [*self.stores, text_store(texts, first=self.texts + 1)]
        return replace(self, stores=stores, texts=self.texts + len(texts))

    def without(self, file: Path) -> "Corpus":
        return replace(self, stores=without_file(self.stores, file))

    def retriever(self, claim: str) -> Retriever:
        """It may wait for Wikipedia."""
        pages = [EmbeddedStore.in_memory(self.wikipedia.documents(claim))] if self.wikipedia else []
        return Retriever([*self.stores, *pages])
