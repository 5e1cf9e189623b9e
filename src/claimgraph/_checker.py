"""Joins the stages: retrieve, rank, hop, verify."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimgraph._cases import NOTHING_CHOSEN, Chosen, Job, find_cases
from claimgraph._encoders.hub import DEFAULT_NLI
from claimgraph._errors import InputError
from claimgraph._indexing.index import Index, StrPath
from claimgraph._indexing.sources import as_texts, source_stores, text_store
from claimgraph._limits import MAX_CLAIM_CHARACTERS
from claimgraph._listener import Listener
from claimgraph._records import NOT_ENOUGH_INFO, Evidence, Verdict
from claimgraph._retrieval.retriever import Retriever
from claimgraph._settings import Settings, encoder_names
from claimgraph._stores.protocol import Store
from claimgraph._text.language import is_foreign
from claimgraph._text.normalise import plain

if TYPE_CHECKING:
    from claimgraph._models import Models

Texts = str | Sequence[str]

_BATCH_CLAIMS = 64
_SPLIT_IT = "Split it into claims of a sentence each."
_ENGLISH_ONLY = "and the default models know only English. Translate it, or name a multilingual verifier and ranker."


class Checker:
    """Checks claims against evidence. `Checker()` has none of its own, and takes it with each call.

    The models load on first use. One checker may be shared between threads; their batches take turns.
    """

    def __init__(self, *, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._stores: list[Store] = []
        self._models: Models | None = None
        self._seconds: dict[str, float] = defaultdict(float)
        self._lock = threading.RLock()

    @classmethod
    def from_sources(cls, *paths: StrPath, encoding: str | None = None, settings: Settings | None = None) -> "Checker":
        """Check against files and folders as they are now. What cannot be read raises a `SourceWarning`."""
        stores = source_stores([Path(path) for path in paths], Listener(), encoding=encoding)
        return cls._from_stores(stores, settings)

    @classmethod
    def from_index(cls, index: Index, *, settings: Settings | None = None) -> "Checker":
        """Check against an index, including what is added through it later."""
        if not isinstance(index, Index):
            raise InputError(f"{index!r} is not an index. Pass `Index.open(path)`.")
        return cls._from_stores([index._store], settings)

    @classmethod
    def _from_stores(cls, stores: Iterable[Store], settings: Settings | None) -> "Checker":
        checker = cls(settings=settings)
        checker._stores = list(stores)
        return checker

    @property
    def settings(self) -> Settings:
        return self._settings

    def verify(self, claim: str, evidence: Texts | None = None) -> Verdict:
        """The verdict on one claim, from the checker's own evidence and any given here.

        Raises:
            InputError: The claim cannot be checked: it is empty, too long or not English, or has no evidence at all.
        """
        (verdict,) = self.verify_many([(claim, None)], evidence)
        if verdict.error:
            raise InputError(verdict.error)
        return verdict

    def verify_many(
        self, claims: Iterable[str | tuple[str, Texts | None]], evidence: Texts | None = None
    ) -> Iterator[Verdict]:
        """A verdict for each claim, in order, worked out in batches as the claims arrive.

        A claim may come as `(claim, its own evidence)`. One that cannot be checked gets a verdict with an `error`.
        """
        if isinstance(claims, str):
            raise InputError("`verify_many` takes a list of claims. For one claim, call `verify`.")
        texts = [] if evidence is None else as_texts(evidence)
        shared = self._stores if evidence is None else [*self._stores, text_store(texts)]
        items = iter(claims)
        while batch := list(islice(items, _BATCH_CLAIMS)):
            with self._lock:
                jobs = [self._prepare(item, shared, len(texts)) for item in batch]
                verdicts = iter(self._run([job for job in jobs if isinstance(job, Job)]))
            yield from (self._qualified(next(verdicts)) if isinstance(job, Job) else job for job in jobs)

    def search(self, query: str, evidence: Texts | None = None, *, k: int = 10) -> list[Evidence]:
        """The `k` sentences that best match the query's words. No model is loaded."""
        if k < 1:
            raise InputError(f"{k} sentences were asked for. Ask for 1 or more.")
        if not isinstance(query, str):
            raise InputError(f"A query must be a string, not {type(query).__name__}.")
        if len(query) > MAX_CLAIM_CHARACTERS:
            raise InputError(f"The query is past the limit of {MAX_CLAIM_CHARACTERS:,} characters. Shorten it.")
        stores = self._stores if evidence is None else [*self._stores, text_store(as_texts(evidence))]
        with self._lock:
            return [found.cite() for found in Retriever(stores).search(query, k)]

    def _prepare(self, item: Any, shared: list[Store], shared_texts: int) -> Job | Verdict:
        """The claim with all its evidence, or the verdict that says why it cannot be checked."""
        claim, own = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
        chosen, own = (own, None) if isinstance(own, Chosen) else (NOTHING_CHOSEN, own)
        try:
            stores = shared if own is None else [*shared, text_store(as_texts(own), first=shared_texts + 1)]
        except InputError as error:
            return unchecked(str(claim), str(error))
        problem = self._problem(claim, has_evidence=bool(stores))
        return unchecked(str(claim), problem) if problem else Job(claim, Retriever(stores), chosen)

    def _run(self, jobs: Sequence[Job]) -> list[Verdict]:
        if not jobs:
            return []
        models = self._load()
        cases = find_cases(jobs, models.ranker, self._settings, self._timed)
        with self._timed("verify"):
            return models.verifier.verify(cases)

    def _problem(self, claim: str, *, has_evidence: bool) -> str | None:
        if not isinstance(claim, str):
            return f"A claim must be a string, not {type(claim).__name__}."
        if len(claim) > MAX_CLAIM_CHARACTERS:
            return f"The claim has {len(claim):,} characters, past the limit of {MAX_CLAIM_CHARACTERS:,}. {_SPLIT_IT}"
        if not any(map(str.isalnum, plain(claim))):
            return "The claim has no words. Give a sentence to check."
        if not has_evidence:
            return "The claim has no evidence to be checked against. Give it some, or name a source or an index."
        if self._is_foreign(claim):
            return f"The claim does not seem to be in English, {_ENGLISH_ONLY}"
        return (
            None if self._load().fits(plain(claim)) else f"The claim is past the models' limit of tokens. {_SPLIT_IT}"
        )

    def _qualified(self, verdict: Verdict) -> Verdict:
        """The verdict, unless it is too weak or rests on text that the models cannot be trusted to read."""
        if verdict.evidence and self._is_foreign(verdict.evidence[0].text):
            problem = f"The evidence in {verdict.evidence[0].document} does not seem to be in English, {_ENGLISH_ONLY}"
            if verdict.label != NOT_ENOUGH_INFO or all(self._is_foreign(item.text) for item in verdict.evidence):
                return unchecked(verdict.claim, problem)
        is_weak = verdict.confidence < self._settings.min_confidence
        return replace(verdict, label=NOT_ENOUGH_INFO) if is_weak else verdict

    def _is_foreign(self, text: str) -> bool:
        return self._knows_only_english and is_foreign(text)

    @cached_property
    def _knows_only_english(self) -> bool:
        return encoder_names(self._settings)["verifier"] == DEFAULT_NLI

    def _load(self) -> "Models":
        with self._lock:
            if self._models is None:
                from claimgraph._models import Models  # Imports torch, which `search` must not wait for.

                self._models = Models.load(self._settings)
            return self._models

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[stage] += time.perf_counter() - start


def unchecked(claim: str, problem: str) -> Verdict:
    return Verdict(claim=claim, label=None, probabilities={}, error=problem)
