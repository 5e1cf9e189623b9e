"""From a claim to the case that a verifier is given: retrieve, rank, hop. Checking and training both go this way."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import NamedTuple, Protocol

from claimgraph._ranking.lexical import lexical_cut
from claimgraph._ranking.threshold import above_threshold
from claimgraph._records import Candidate, Case, distinct
from claimgraph._retrieval.retriever import Retriever
from claimgraph._settings import Settings


class Ranker(Protocol):
    def fits(self, claim: str) -> bool:
        """Whether the model can read the claim whole."""

    def rank(self, claims: Sequence[str], candidates: Sequence[Sequence[Candidate]]) -> list[list[Candidate]]:
        """Each claim's candidates, best first, with a new `score` and `relevance`."""


class Chosen(NamedTuple):
    """Sentences picked elsewhere. They lead in the order given; with `search`, what retrieval finds follows them."""

    sentences: tuple[Candidate, ...] = ()
    search: bool = True


NOTHING_CHOSEN = Chosen()


class Job(NamedTuple):
    claim: str
    retriever: Retriever
    chosen: Chosen = NOTHING_CHOSEN


def find_cases(
    jobs: Sequence[Job],
    ranker: Ranker,
    settings: Settings,
    timed: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> list[Case]:
    with timed("retrieve"):
        cut = [_candidates(job, settings.candidates) for job in jobs]
    with timed("rank"):
        ranked = ranker.rank([job.claim for job in jobs], cut)
    with timed("hop"):
        return [_case(job, best, settings.threshold) for job, best in zip(jobs, ranked, strict=True)]


def _candidates(job: Job, limit: int) -> list[Candidate]:
    found = lexical_cut(job.claim, job.retriever.retrieve(job.claim), limit) if job.chosen.search else []
    return distinct([*found, *job.chosen.sentences])


def _case(job: Job, ranked: Sequence[Candidate], threshold: float) -> Case:
    best = _led_by(job.chosen.sentences, ranked, above_threshold(ranked, threshold))
    # What a hop finds has no score from the ranker, so a threshold leaves it out.
    hops = job.retriever.hop(job.claim, best) if job.chosen.search and not threshold else []
    return Case(job.claim, (*best, *hops), searched=not job.retriever.is_exhaustive())


def _led_by(chosen: Sequence[Candidate], ranked: Sequence[Candidate], kept: Sequence[Candidate]) -> list[Candidate]:
    """The chosen sentences, then the kept ones. Scores are dealt out again, since verifiers count on their falling."""
    scored = {candidate.key: candidate for candidate in ranked}
    order = distinct([*(scored[candidate.key] for candidate in chosen), *kept])
    return [replace(candidate, score=rival.score) for candidate, rival in zip(order, ranked, strict=False)]
