"""Which sentences become a graph's nodes, and the text of each."""

import re
from collections.abc import Sequence

from claimgraph.core.records import MAX_EVIDENCE, Candidate, distinct
from claimgraph.models.nodes import Node
from claimgraph.text.context import labelled
from claimgraph.text.normalise import plain
from claimgraph.verdict.papers.architecture import Architecture

_DOCUMENTS = 3
_ASIDE = re.compile(r" ?\[[^\[\]]*\]")
_EMPTY_BRACKETS = re.compile(r" ?\([ ;,]*\)")


def top_five(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best distinct sentences, with the last place kept for the second hop."""
    ranked = [candidate for candidate in candidates if not candidate.bridge]
    hops = [candidate for candidate in candidates if candidate.bridge]
    return distinct([*ranked[: MAX_EVIDENCE - 1], *hops[:1], *ranked, *hops])[:MAX_EVIDENCE]


def top_documents(candidates: Sequence[Candidate]) -> list[list[Candidate]]:
    """The best sentences of each of the best documents."""
    documents: dict[tuple[str, str], list[Candidate]] = {}
    for candidate in candidates:
        if not candidate.bridge:
            documents.setdefault(candidate.document_key, []).append(candidate)
    return [document[:MAX_EVIDENCE] for document in documents.values()][:_DOCUMENTS]


def graph_nodes(claim: str, sentences: Sequence[Candidate], architecture: Architecture) -> list[Node]:
    """A node for each sentence; but BERT-Pair reads only the first, and BERT-Concat reads all as one."""
    nodes = [Node(plain(claim), plain(found.passage.title), _text(found, architecture)) for found in sentences]
    if architecture.model == "concat":
        titled = architecture.layout != "gear"
        texts = [labelled([node.title] if titled and node.title else [], node.text or "") for node in nodes]
        return [Node(plain(claim), "", " ".join(texts))]
    return nodes[:1] if architecture.model == "pair" else nodes


def _text(candidate: Candidate, architecture: Architecture) -> str:
    text = plain(candidate.sentence.text)
    return _EMPTY_BRACKETS.sub("", _ASIDE.sub("", text)) if architecture.layout == "kgat" else text
