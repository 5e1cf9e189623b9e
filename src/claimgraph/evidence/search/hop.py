"""The second hop: from a sentence that matches the claim to what the sources say of the things that it names."""

import re
from collections.abc import Iterator, Sequence

from claimgraph.core.records import Candidate, Passage
from claimgraph.evidence.search.mentions import find_mentions
from claimgraph.evidence.search.query import Query
from claimgraph.index.stores.protocol import Store
from claimgraph.text.context import held_terms, titles
from claimgraph.text.dates import without_days
from claimgraph.text.normalise import plain
from claimgraph.text.subject import subject
from claimgraph.text.terms import terms, title_key, title_stems

_NAMES_PER_BRIDGE = 10
_PASSAGES_PER_NAME = 2
_GAIN_WEIGHT = 4.0
_LATER_BRIDGE_PENALTY = 0.5
_CAPITALISED_RUN = re.compile(r"(?<=[a-z,] )[A-Z][\w'-]+(?: [A-Z][\w'-]+)*")


def second_hop(query: Query, bridges: Sequence[Candidate], stores: Sequence[Store]) -> list[Candidate]:
    """The best sentence about each thing that the bridges name, best first.

    A sentence scores by the claim's words that it adds to its bridge, and by being the one that introduces its subject.
    """
    best: dict[tuple[str, str], Candidate] = {}
    for rank, bridge in enumerate(bridges):
        known = held_terms(bridge)
        for passage, position, introduces in _sentences_about_names(query, bridge, stores):
            held = set(terms(passage.sentences[position].text))
            score = _GAIN_WEIGHT * query.coverage(held - known) + introduces - _LATER_BRIDGE_PENALTY * rank
            found = Candidate(passage, position, score, bridge.relevance / 2, bridge)
            rival = best.get(found.document_key)
            if found.key not in (bridges[0].key, bridge.key) and (rival is None or score > rival.score):
                best[found.document_key] = found
    return sorted(best.values(), key=lambda found: -found.score)


def _sentences_about_names(
    query: Query, bridge: Candidate, stores: Sequence[Store]
) -> Iterator[tuple[Passage, int, bool]]:
    """A name leads to the document with that title, or else to sentences that have it as their subject."""
    text, words = without_days(plain(bridge.sentence.text)), list(query.weights)
    own = {title_key(title_stems(title)) for title in titles(bridge.passage)}
    mentions = [mention for mention in find_mentions(text, stores) if mention.capitalised and not mention.nested]
    untitled = [name for name in _CAPITALISED_RUN.findall(text) if not any(name in m.text for m in mentions)]
    for store in stores:
        for mention in [mention for mention in mentions if mention.key not in own][:_NAMES_PER_BRIDGE]:
            for passage, _ in store.search(words, _PASSAGES_PER_NAME, title=mention.key):
                if _without_article(mention.text) in map(_without_article, titles(passage)):
                    yield from ((passage, n, sentence.number == 0) for n, sentence in enumerate(passage.sentences))
        for name in untitled[:_NAMES_PER_BRIDGE]:
            if (required := terms(name)) and not set(required) <= query.weights.keys():
                for passage, _ in store.search(words, _PASSAGES_PER_NAME, required=required):
                    about = [n for n, line in enumerate(passage.sentences) if " ".join(subject(line.text)) == name]
                    yield from ((passage, n, n == about[0]) for n in about)


def _without_article(name: str) -> str:
    return name.removeprefix("The ")
