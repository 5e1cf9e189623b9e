"""Fits the weights of the lexical score, for WEIGHTS in claimgraph/evidence/search/features.py.

A softmax over each claim's candidate sentences is fitted to its gold ones. Three corpora count equally: FEVER's pages,
the same without their titles, and SciFact's abstracts. Give claims that no reported figure uses.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch

from claimgraph.core.records import Document
from claimgraph.evaluation import fever, scifact
from claimgraph.evidence.search.features import Features, sentence_features
from claimgraph.evidence.search.query import Query
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.readers.folders import find_files
from claimgraph.readers.formats import read_documents
from claimgraph.readers.json_rows import read_json_rows

Claim = tuple[str, set[tuple[str, int]]]
FEVER_CLAIMS = 2000
RIDGE = 1e-4


def documents(corpus: Path) -> Iterator[Document]:
    for path, name in find_files(corpus, sys.exit):
        yield from read_documents(path, name, sys.exit)


def fever_claims(path: Path) -> list[Claim]:
    claims = ((row["claim"], set().union(*fever.parse_gold(row).groups)) for _, row in read_json_rows(path))
    return list(islice((claim for claim in claims if claim[1]), FEVER_CLAIMS))


def scifact_claims(path: Path) -> list[Claim]:
    return [
        (row["claim"], {(id, n) for id, found in scifact.parse_gold(row).items() for r in found for n in r.sentences})
        for _, row in read_json_rows(path)
    ]


def examples(store: EmbeddedStore, claims: Sequence[Claim]) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    """Features [candidates, features] and targets [candidates] of each claim whose gold is among its candidates."""
    for claim, gold in claims:
        query = Query.parse(claim, [store])
        passages = Retriever([store]).passages(query)
        is_gold = torch.tensor([(p.document, sentence.number) in gold for p in passages for sentence in p.sentences])
        if is_gold.any():
            features = [row for passage in passages for row in sentence_features(query, passage)]
            yield torch.tensor(features), is_gold / is_gold.sum()


def fit(corpora: Sequence[Sequence[tuple[torch.Tensor, torch.Tensor]]]) -> Features:
    weights = torch.zeros(len(Features._fields), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = RIDGE * weights.square().sum()
        for corpus in corpora:
            value = value - sum((x @ weights).log_softmax(0) @ target for x, target in corpus) / len(corpus)
        value.backward()
        return value.detach()

    optimiser.step(loss)
    return Features(*(round(weight, 1) for weight in weights.tolist()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("fever_pages", "fever_claims", "scifact_corpus", "scifact_claims"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    corpora = [
        (documents(options.fever_pages), fever_claims(options.fever_claims)),
        ((replace(page, title="") for page in documents(options.fever_pages)), fever_claims(options.fever_claims)),
        (documents(options.scifact_corpus), scifact_claims(options.scifact_claims)),
    ]
    # These claims have no context, whose weight is chosen on the written documents of head/.
    print(fit([list(examples(EmbeddedStore.in_memory(corpus), claims)) for corpus, claims in corpora]))


if __name__ == "__main__":
    main()
