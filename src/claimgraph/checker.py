"""Joins the stages: retrieve, rank, hop, verify."""

import gc
import os
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimgraph.claims.claims import Claim, split_claims
from claimgraph.claims.draft import Draft, read_draft, text_draft
from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.listener import Listener
from claimgraph.core.records import NOT_ENOUGH_INFO, Case, Evidence, Verdict
from claimgraph.core.results import CheckedClaim, Report, Skipped
from claimgraph.core.stopwatch import Stopwatch
from claimgraph.core.version import __version__
from claimgraph.evidence.cases import NOTHING_CHOSEN, Chosen, Job, find_cases
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.index import Index, StrPath
from claimgraph.index.sources import as_texts, source_stores, text_store
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.index.stores.protocol import Store
from claimgraph.index.stores.without import without_file
from claimgraph.models.hub import NLI_MODELS, describe
from claimgraph.settings import Settings, effort_of, encoder_names, model_names
from claimgraph.text.language import is_foreign
from claimgraph.text.normalise import plain
from claimgraph.verdict.checking.copies import copy_warnings
from claimgraph.verdict.checking.judging import Judged, checked_claim, judge

if TYPE_CHECKING:
    from claimgraph.verdict.loading import Models, Verifier
    from claimgraph.wikipedia.site import Wikipedia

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
        self._wikipedia: Wikipedia | None = None
        self._unread: list[str] = []
        self._models: Models | None = None
        self._seconds: dict[str, float] = defaultdict(float)
        self._elsewhere: dict[str, str | int] = {}  # The runtime of workers that hold the models in its place.
        self._lock = threading.RLock()
        self._loading = threading.Lock()

    @classmethod
    def from_sources(cls, *paths: StrPath, encoding: str | None = None, settings: Settings | None = None) -> "Checker":
        """Check against files and folders as they are now. What cannot be read raises a `SourceWarning`."""
        unread: list[str] = []
        stores = source_stores([Path(path) for path in paths], Listener().keeping(unread), encoding=encoding)
        return cls._from_stores(stores, settings, unread=unread)

    @classmethod
    def from_index(cls, index: Index, *, settings: Settings | None = None) -> "Checker":
        """Check against an index, including what is added through it later."""
        if not isinstance(index, Index):
            raise InputError(f"{index!r} is not an index. Pass `Index.open(path)`.")
        return cls._from_stores([index._store], settings)

    @classmethod
    def from_wikipedia(
        cls,
        *,
        contact: str | None = None,
        url: str | None = None,
        rate: float | None = None,
        settings: Settings | None = None,
    ) -> "Checker":
        """Check against the live Wikipedia, or the MediaWiki site at `url`, at up to `rate` requests a minute.

        The claims' words are sent to the site, with `contact`: your e-mail address or web page.
        """
        from claimgraph.wikipedia.site import Wikipedia

        return cls._from_stores([], settings, wikipedia=Wikipedia(url=url, contact=contact, rate=rate))

    @classmethod
    def _from_stores(
        cls,
        stores: Iterable[Store],
        settings: Settings | None,
        *,
        wikipedia: "Wikipedia | None" = None,
        unread: Iterable[str] = (),
    ) -> "Checker":
        checker = cls(settings=settings)
        checker._stores, checker._wikipedia, checker._unread = list(stores), wikipedia, list(unread)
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
            yield from self._verify([self._prepare(item, shared, len(texts)) for item in batch])

    def check(
        self, text: str | os.PathLike[str], evidence: Texts | None = None, *, question: str | None = None
    ) -> Report:
        """The verdict on each claim of a text: plain text or Markdown as a string, or any document as a `Path`.

        `question` is what the text answers. It completes a short answer, and is never evidence.

        Raises:
            InputError: The text is too long or cannot be read, or there is no evidence at all.
        """
        if not isinstance(question, str | None):
            raise InputError(f"A question must be a string, not {type(question).__name__}.")
        draft = read_draft(Path(text)) if isinstance(text, os.PathLike) else text_draft(text)
        stores = self._with(evidence)
        if not stores and not self._wikipedia:
            raise InputError("The text has no evidence to be checked against. Give it some, or name a source.")
        if isinstance(text, os.PathLike):
            stores = without_file(stores, Path(text))
        claims, skipped = split_claims(draft, question)
        return self._report(draft, list(self._check_many((claim, stores) for claim in claims)), skipped)

    def search(self, query: str, evidence: Texts | None = None, *, k: int = 10) -> list[Evidence]:
        """The `k` sentences that best match the query's words. No model is loaded."""
        if k < 1:
            raise InputError(f"{k} sentences were asked for. Ask for 1 or more.")
        if not isinstance(query, str):
            raise InputError(f"A query must be a string, not {type(query).__name__}.")
        if len(query) > MAX_CLAIM_CHARACTERS:
            raise InputError(f"The query is past the limit of {MAX_CLAIM_CHARACTERS:,} characters. Shorten it.")
        retriever = self._retriever(query, self._with(evidence), self._wikipedia)
        with self._lock:
            return [found.cite() for found in retriever.search(query, k)]

    def _with(self, evidence: Texts | None) -> list[Store]:
        return self._stores if evidence is None else [*self._stores, text_store(as_texts(evidence))]

    def _prepare(self, item: Any, shared: list[Store], shared_texts: int) -> Job | Verdict:
        """The claim with all its evidence, or the verdict that says why it cannot be checked."""
        claim, own = item if isinstance(item, tuple | list) and len(item) == 2 else (item, None)
        chosen, own = (own, None) if isinstance(own, Chosen) else (NOTHING_CHOSEN, own)
        try:
            stores = shared if own is None else [*shared, text_store(as_texts(own), first=shared_texts + 1)]
        except InputError as error:
            return unchecked(str(claim), str(error))
        job = self._job(claim, stores)
        return job._replace(chosen=chosen) if isinstance(job, Job) else job

    def _job(self, claim: str, stores: Sequence[Store], *, wikipedia: bool = True) -> Job | Verdict:
        """As `_prepare`. It may wait for Wikipedia, and does not hold up the models meanwhile."""
        site = self._wikipedia if wikipedia else None
        problem = self._problem(claim, has_evidence=bool(stores or site))
        return unchecked(str(claim), problem) if problem else Job(claim, self._retriever(claim, stores, site))

    @staticmethod
    def _retriever(claim: str, stores: Sequence[Store], site: "Wikipedia | None") -> Retriever:
        if site is None:
            return Retriever(stores)
        return Retriever([*stores, EmbeddedStore.in_memory(site.documents(claim))], searched=True)

    def _verify(self, jobs: Sequence[Job | Verdict]) -> list[Verdict]:
        ready = [job for job in jobs if isinstance(job, Job)]
        done = iter(self._run(ready, self._load().verifier) if ready else ())
        return [self._qualified(next(done)[1]) if isinstance(job, Job) else job for job in jobs]

    def _check_many(self, claims: Iterable[tuple[Claim, Sequence[Store]]]) -> Iterator[CheckedClaim]:
        items = iter(claims)
        while batch := list(islice(items, _BATCH_CLAIMS)):
            jobs = [self._job(claim.wording, stores) for claim, stores in batch]
            yield from self._check([claim for claim, _ in batch], jobs)

    def _check(self, claims: Sequence[Claim], jobs: Sequence[Job | Verdict]) -> list[CheckedClaim]:
        ready = [job for job in jobs if isinstance(job, Job)]
        done = iter(judge(ready, partial(self._run, verifier=self._load().text_verifier)) if ready else ())
        judged = (next(done) if isinstance(job, Job) else Judged(job) for job in jobs)
        return [
            checked_claim(claim, self._qualified(verdict), cases)
            for claim, (verdict, cases) in zip(claims, judged, strict=True)
        ]

    def _report(
        self, draft: Draft, claims: Sequence[CheckedClaim], skipped: Sequence[Skipped], unread: Iterable[str] = ()
    ) -> Report:
        return Report(
            source=draft.source,
            text=draft.text,
            claims=tuple(claims),
            skipped=tuple(skipped),
            unread=(*draft.unread, *self._unread, *unread),
            warnings=tuple(copy_warnings(claims)),
            made_with=self._made_with(),
        )

    def _made_with(self, *, fast: bool = True) -> dict[str, Any]:
        """Without `fast`, the verifier's encoder was run on transformers."""
        models = {role: describe(model) for role, model in model_names(self._settings).items()}
        settings = asdict(self._settings) | self._runtime(fast=fast)
        return {"version": __version__, "models": models, "settings": settings}

    def _runtime(self, *, fast: bool = True) -> dict[str, str | int]:
        return self._models.describe(fast=fast) if self._models else self._elsewhere

    def _run(self, jobs: Sequence[Job], verifier: "Verifier") -> list[tuple[Case, Verdict]]:
        def run(part: Sequence[Job]) -> list[tuple[Case, Verdict]]:
            cases = find_cases(part, models.ranker, self._settings, watch.stage, effort_of(self._settings))
            with watch.stage("verify"):
                return list(zip(cases, verifier.verify(cases), strict=True))

        with self._lock:
            models, watch = self._load(), Stopwatch()
            done = list(chain.from_iterable(models.in_parts(run, jobs)))
            self._count(watch.seconds())
            return done

    def _count(self, seconds: Mapping[str, float]) -> None:
        for stage, more in seconds.items():
            self._seconds[stage] += more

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
        is_weak = verdict.label and verdict.confidence < self._settings.min_confidence
        return replace(verdict, label=NOT_ENOUGH_INFO) if is_weak else verdict

    def _is_foreign(self, text: str) -> bool:
        return self._knows_only_english and is_foreign(text)

    @cached_property
    def _knows_only_english(self) -> bool:
        return encoder_names(self._settings)["verifier"] == NLI_MODELS[self._settings.quality]

    def _load(self) -> "Models":
        with self._loading:
            if self._models is None:
                with _without_collections():
                    from claimgraph.verdict.loading import Models  # Imports torch, which `search` must not wait for.

                    self._models = Models.load(self._settings)
            return self._models


@contextmanager
def _without_collections() -> Iterator[None]:
    """Importing torch makes many objects and no garbage, so looking for some only slows it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def unchecked(claim: str, problem: str) -> Verdict:
    return Verdict(claim=claim, label=None, probabilities={}, error=problem)
