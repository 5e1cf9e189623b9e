"""From a claim to candidate sentences: titles that it mentions, BM25, and a second hop."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from claimgraph.core.records import Candidate, Passage
from claimgraph.evidence.search.features import TOP_SCORE, scored
from claimgraph.evidence.search.hop import second_hop
from claimgraph.evidence.search.mentions import Mention, passes_title_filter
from claimgraph.evidence.search.query import Query
from claimgraph.index.stores.protocol import Store
from claimgraph.text.context import held_terms
from claimgraph.text.terms import terms

_BM25_PASSAGES = 12
_FILTERED_PASSAGES = 24
_CONTEXT_PASSAGES = 6
_CITED_PASSAGES = 3
_PASSAGES_PER_NAME = 4
_NAMESAKES = 64
_BRIDGES = 2
_HOPS = 2
_HOP_PLACE = 4


class Retriever:
    def __init__(self, stores: Sequence[Store], cited: Sequence[Store] = ()) -> None:
        """`cited` holds parts of the stores, which are searched by themselves too."""
        self.stores, self.cited = stores, cited

    def retrieve(self, claim: str, depth: int = 0) -> list[Candidate]:
        """Sentences by lexical score, best first, from at least `depth` passages if that many match."""
        return list(self.best_first(claim, depth=depth))

    def best_first(self, claim: str, context: str = "", depth: int = 0) -> Iterator[Candidate]:
        """As `retrieve`, but a sentence is scored only when it may be the next. `context` steers the search."""
        query = Query.parse(claim, self.stores, context)
        return scored(query, self.passages(query, depth))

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
        return second_hop(Query.parse(claim, self.stores), best[:_BRIDGES], self.stores)[:_HOPS]

    def passages(self, query: Query, depth: int = 0) -> list[Passage]:
        found = dict.fromkeys(own for store in self.stores for own in _passages(store, query, depth))
        seen = {(own.source, own.document, sentence.number) for own in found for sentence in own.sentences[:1]}
        cited = (hit.passage for store in self.cited for hit in store.search(list(query.weights), _CITED_PASSAGES))
        return [*found, *(own for own in cited if (own.source, own.document, own.sentences[0].number) not in seen)]


def _passages(store: Store, query: Query, depth: int) -> Iterator[Passage]:
    """BM25's best, those of its next best whose titles the claim holds, and the documents that it mentions."""
    words, kept = list(query.weights), max(depth, _BM25_PASSAGES)
    if store.size() <= kept:  # They are all among the best, even a paraphrase with no word in common.
        yield from store.passages()
        return
    for place, (passage, _) in enumerate(store.search(words, max(kept, _FILTERED_PASSAGES))):
        if place < kept or passes_title_filter(passage.title, query.title_stems):
            yield passage
    if query.context:
        yield from (hit.passage for hit in store.search([*words, *query.context], _CONTEXT_PASSAGES))
    for mention in query.mentions.values():
        if mention.capitalised and not mention.nested:
            yield from _named(store, words, mention)
        elif mention.capitalised or not mention.nested:
            yield from (hit.passage for hit in store.search(words, 1, title=mention.key))


def _named(store: Store, words: Sequence[str], mention: Mention) -> Iterator[Passage]:
    """The best passages under a name, and one of each further document, so that many alike cannot hide one."""
    documents = set()
    for place, (passage, _) in enumerate(store.search(words, _NAMESAKES, title=mention.key)):
        if place < _PASSAGES_PER_NAME or (passage.source, passage.document) not in documents:
            yield passage
        documents.add((passage.source, passage.document))
