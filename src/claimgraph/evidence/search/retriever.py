"""From a claim to candidate sentences: titles that it mentions, BM25, and a second hop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from claimgraph.core.records import Candidate, Passage
from claimgraph.evidence.search.features import TOP_SCORE, scored
from claimgraph.evidence.search.hop import second_hop
from claimgraph.evidence.search.mentions import passes_title_filter
from claimgraph.evidence.search.query import Query
from claimgraph.index.stores.protocol import Store
from claimgraph.text.context import held_terms
from claimgraph.text.terms import terms

_BM25_PASSAGES = 12
_FILTERED_PASSAGES = 24
_PASSAGES_PER_NAME = 4
_FEW_PASSAGES = 12
_FEW_SENTENCES = 60
_BRIDGES = 2
_HOPS = 2
_HOP_PLACE = 4


class Retriever:
    """`searched` says that a store, however small, holds what another search has found."""

    def __init__(self, stores: Sequence[Store], *, searched: bool = False) -> None:
        self._stores = stores
        self._searched = searched

    def retrieve(self, claim: str, depth: int = 0) -> list[Candidate]:
        """Sentences by lexical score, best first, from at least `depth` passages if that many match.

        A small store gives all its sentences, so that a paraphrase with no word in common is read too.
        """
        return list(self.best_first(claim, depth))

    def best_first(self, claim: str, depth: int = 0) -> Iterator[Candidate]:
        """As `retrieve`, but a sentence is scored only when it may be the next."""
        query = Query.parse(claim, self._stores)
        return scored(query, self.passages(query, depth))

    def is_exhaustive(self) -> bool:
        """Whether every sentence is a candidate, so that no search has picked out the ones most like the claim."""
        return not self._searched and all(passages is not None for passages in self._whole)

    def search(self, query: str, limit: int) -> list[Candidate]:
        """The sentences that share a word with the query, with the second hop's best in fifth place."""
        found = [candidate for candidate in self.retrieve(query, limit) if candidate.relevance > 0][:limit]
        found = [replace(candidate, relevance=min(1.0, max(0.0, candidate.score / TOP_SCORE))) for candidate in found]
        ahead, behind = found[:_HOP_PLACE], found[_HOP_PLACE:]
        hops = [hop for hop in self.hop(query, found) if all(hop.key != other.key for other in ahead)][:1]
        hops = [replace(hop, relevance=ahead[-1].relevance) for hop in hops]
        return [*ahead, *hops, *(other for other in behind if all(other.key != hop.key for hop in hops))][:limit]

    def hop(self, claim: str, best: Sequence[Candidate]) -> list[Candidate]:
        """Sentences about what the best sentences name, unless the very best already holds the whole claim."""
        if not best or held_terms(best[0]).issuperset(terms(claim)):
            return []
        return second_hop(Query.parse(claim, self._stores), best[:_BRIDGES], self._stores)[:_HOPS]

    def passages(self, query: Query, depth: int = 0) -> list[Passage]:
        """BM25's best, those of its next best whose titles the claim holds, and the documents that it mentions."""
        words = list(query.weights)
        found: list[Passage] = []
        for store, whole in zip(self._stores, self._whole, strict=True):
            if whole is not None:
                found += whole
                continue
            kept = max(depth, _BM25_PASSAGES)
            hits = store.search(words, max(kept, _FILTERED_PASSAGES))
            hits[kept:] = [hit for hit in hits[kept:] if passes_title_filter(hit.passage.title, query.title_stems)]
            for mention in query.mentions.values():
                if mention.capitalised or not mention.nested:
                    limit = _PASSAGES_PER_NAME if mention.capitalised and not mention.nested else 1
                    hits += store.search(words, limit, title=mention.key)
            found += [hit.passage for hit in hits]
        return list(dict.fromkeys(found))

    @cached_property
    def _whole(self) -> list[list[Passage] | None]:
        """The passages of each store that is small. Short texts that were handed over count by their sentences."""

        def if_small(store: Store) -> list[Passage] | None:
            if store.size() > _FEW_SENTENCES:
                return None
            passages = store.passages()
            are_texts = not any(passage.source for passage in passages)
            are_snippets = are_texts and sum(len(passage.sentences) for passage in passages) <= _FEW_SENTENCES
            return passages if len(passages) <= _FEW_PASSAGES or are_snippets else None

        return [if_small(store) for store in self._stores]
