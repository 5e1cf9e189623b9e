"""Runs the checker that users run on a benchmark's claims. It is shown the claims alone, never the answers."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any, Protocol

from claimgraph._batch.run import verify_rows
from claimgraph._checker import Checker
from claimgraph._encoders.hub import describe
from claimgraph._errors import InputError
from claimgraph._evaluation import fever, given, scifact
from claimgraph._evaluation.rows import parsed
from claimgraph._readers.claims import ClaimRow, read_claims
from claimgraph._readers.json_rows import read_json_rows
from claimgraph._records import Verdict
from claimgraph._retrieval.retriever import Retriever
from claimgraph._settings import model_names
from claimgraph._version import __version__


class Benchmark(Protocol):
    def has_gold(self, row: Mapping[str, Any]) -> bool: ...
    def parse_gold(self, row: Mapping[str, Any]) -> Any: ...
    def prediction_row(self, verdict: Verdict) -> dict[str, Any]: ...
    def parse_prediction(self, row: Mapping[str, Any]) -> Any: ...
    def score(self, pairs: Sequence[tuple[Any, Any]]) -> dict[str, float]: ...


BENCHMARKS: Mapping[str, Benchmark] = {"fever": fever, "scifact": scifact, "given": given}


@dataclass(frozen=True)
class Example:
    """`gold` is None in a blind test set. `cited` lists SciFact's relevant documents."""

    row: ClaimRow
    gold: Any
    cited: frozenset[str]


def read_examples(name: str, path: Path, limit: int | None, on_broken: Callable[[str], None]) -> list[Example]:
    def examples() -> Iterator[Example]:
        for row, answers in _given_rows(path) if name == "given" else _official_rows(path, on_broken):
            try:
                if row.error:
                    raise InputError(row.error)
                benchmark = BENCHMARKS[name]
                gold = parsed((row.place, answers), benchmark.parse_gold) if benchmark.has_gold(answers) else None
            except InputError as error:
                on_broken(str(error))
                continue
            cited = answers.get("cited_doc_ids")
            yield Example(row, gold, frozenset(map(str, cited if isinstance(cited, list) else ())))

    if found := list(islice(examples(), limit and min(limit, sys.maxsize))):
        return found
    raise InputError(f"{path} holds no usable claims for `evaluate {name}`. Check the file and the benchmark's name.")


def evaluate(
    name: str,
    checker: Checker,
    examples: Sequence[Example],
    on_prediction: Callable[[Mapping[str, Any], Verdict], None],
) -> dict[str, Any]:
    """The scores, the speed, and what they were measured with.

    The official formats have no "could not check", so such a claim is predicted as not enough info, and counted.
    """
    benchmark = BENCHMARKS[name]
    runtime = checker._load().runtime
    pairs, unchecked = [], 0
    start = time.perf_counter()
    results = verify_rows(checker, (example.row for example in examples), own_evidence=name == "given")
    for example, (row, verdict) in zip(examples, results, strict=True):
        prediction = {"id": row.id, **benchmark.prediction_row(verdict)}
        on_prediction(prediction, verdict)
        unchecked += verdict.error is not None
        if example.gold is not None:
            pairs.append((benchmark.parse_prediction(prediction), example.gold))
    seconds = time.perf_counter() - start
    return {
        **(benchmark.score(pairs) if pairs else {}),
        **_document_ranking(checker, examples),
        "claims": len(examples),
        "scored": len(pairs),
        "unchecked": unchecked,
        "claims_per_second": len(examples) / seconds,
        "seconds": {stage: round(value, 3) for stage, value in checker._seconds.items()},
        "version": __version__,
        "models": {role: describe(model) for role, model in model_names(checker.settings).items()},
        "settings": asdict(checker.settings) | runtime.describe(),
    }


def _document_ranking(checker: Checker, examples: Sequence[Example]) -> dict[str, float]:
    """nDCG of the documents in the order of their best sentences, as retrieval hands them to the ranker."""
    retriever = Retriever(checker._stores)
    gains = [
        scifact.ndcg(list(dict.fromkeys(c.passage.document for c in retriever.retrieve(item.row.claim))), item.cited)
        for item in examples
        if item.cited
    ]
    return {"ndcg_at_10": mean(gains)} if gains else {}


def _given_rows(path: Path) -> Iterator[tuple[ClaimRow, Mapping[str, Any]]]:
    for row in read_claims(path):
        if row.evidence is None and not row.error:
            error = f'{row.place}: the row has no evidence text. Give a string or a list of strings under "evidence".'
            row = ClaimRow(row.id, row.claim, None, None, row.place, error)
        yield row, {"label": row.label}


def _official_rows(path: Path, on_broken: Callable[[str], None]) -> Iterator[tuple[ClaimRow, Mapping[str, Any]]]:
    for number, (place, row) in enumerate(read_json_rows(path, on_broken), start=1):
        claim = row.get("claim")
        error = None if isinstance(claim, str) else f'{place}: the row has no claim. Put its text under "claim".'
        yield ClaimRow(number if row.get("id") is None else row["id"], str(claim), None, None, place, error), row
