"""All the evidence that a claim is checked against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.records import Evidence, Given
from claimgraph.evidence.catalogue import Catalogue
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.index.stores.languages import foreign_languages
from claimgraph.index.stores.protocol import Store
from claimgraph.index.stores.without import without_file
from claimgraph.readers.given import given_documents, given_texts, with_ids
from claimgraph.text.language import ENGLISH, KNOWN, language_of, looks_foreign

if TYPE_CHECKING:
    from claimgraph.wikipedia.site import Wikipedia


@dataclass(frozen=True)
class Corpus:
    """`unread` tells of the sources that could not be read. `given` has the texts that were handed over.

    `sources` are the files and folders that the user named.
    """

    stores: Sequence[Store] = ()
    wikipedia: "Wikipedia | None" = None
    unread: Sequence[str] = ()
    given: Sequence[Given] = ()
    sources: Sequence[Path] = ()

    def __bool__(self) -> bool:
        return bool(self.stores or self.wikipedia)

    def with_texts(self, evidence: object) -> "Corpus":
        """`evidence` is a string, an object with a text, a list of these, or None."""
        if evidence is None:
            return self
        named = with_ids(given_texts(evidence), len(self.given) + 1)
        stores = [*self.stores, EmbeddedStore.in_memory(given_documents(named))]
        return replace(self, stores=stores, given=[*self.given, *named])

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue(self.stores, self.given)

    @property
    def languages(self) -> list[str]:
        """Those other than English that it has passages in."""
        return list(dict.fromkeys(own for store in self.stores for own in foreign_languages(store)))

    @property
    def names(self) -> set[str]:
        """What a writer may call the texts that were handed over."""
        return {name.casefold() for own in self.given for name in (own.id, own.title) if name}

    def without(self, file: Path) -> "Corpus":
        return replace(self, stores=without_file(self.stores, file))

    def search(self, query: str, k: int) -> list[Evidence]:
        if k < 1:
            raise InputError(f"{k} sentences were asked for. Ask for 1 or more.")
        if not isinstance(query, str):
            raise InputError(f"A query must be a string, not {type(query).__name__}.")
        if len(query) > MAX_CLAIM_CHARACTERS:
            raise InputError(f"The query is past the limit of {MAX_CLAIM_CHARACTERS:,} characters. Shorten it.")
        language = language_of(query, self.languages) if self.languages or looks_foreign(query) else ENGLISH
        retriever = self.retriever(query, language=language)
        if language == ENGLISH or language not in KNOWN:
            return [found.cite() for found in retriever.search(query, k)]
        from claimgraph.evidence.languages.view import search_in  # Imports Babel.

        return search_in(language, retriever.stores, query, k)

    def retriever(self, claim: str, cited: Sequence[Store] = (), language: str = ENGLISH) -> Retriever:
        """It may wait for Wikipedia. `cited` holds sources that are looked at however many others match better."""
        site = self.wikipedia if language in KNOWN else None
        pages = [EmbeddedStore.in_memory(site.documents(claim, language))] if site else []
        return Retriever([*self.stores, *pages], cited)
