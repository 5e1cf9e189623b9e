"""From a claim to the case that a verifier is given: retrieve, rank, hop. Checking and training both go this way."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import NamedTuple, Protocol

from claimgraph.core.effort import THOROUGH, Effort
from claimgraph.core.records import Candidate, Case, distinct
from claimgraph.evidence.ranking.lexical import contenders, lexical_cut, unranked, with_unranked
from claimgraph.evidence.ranking.threshold import above_threshold
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.settings import Settings
from claimgraph.text.context import is_named_by
from claimgraph.text.terms import terms
from claimgraph.text.topic import has_other_subject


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
    effort: Effort = THOROUGH,
) -> list[Case]:
    """`effort` holds where a search picks the sentences. A few passages that were handed over are read thoroughly."""
    with timed("retrieve"):
        cuts = [_candidates(job, settings.candidates) for job in jobs]
        efforts = [_effort(job, cut, effort) for job, cut in zip(jobs, cuts, strict=True)]
    with timed("rank"):
        ranked = _ranked(ranker, [job.claim for job in jobs], cuts, efforts)
    with timed("hop"):
        return [_case(*each, settings.threshold) for each in zip(jobs, ranked, efforts, strict=True)]


def _candidates(job: Job, limit: int) -> list[Candidate]:
    found = lexical_cut(job.claim, job.retriever.best_first(job.claim), limit) if job.chosen.search else []
    return distinct([*found, *job.chosen.sentences])


def _effort(job: Job, cut: Sequence[Candidate], effort: Effort) -> Effort:
    if job.retriever.is_exhaustive() or job.chosen.sentences or not cut:
        return THOROUGH
    return THOROUGH if effort.needs_name and not is_named_by(cut[0].passage, set(terms(job.claim))) else effort


def _ranked(
    ranker: Ranker, claims: Sequence[str], cuts: Sequence[Sequence[Candidate]], efforts: Sequence[Effort]
) -> list[list[Candidate]]:
    """The contenders are ranked first, and the rest of a cut only if none of them is a good match."""
    first = ranker.rank(claims, list(map(contenders, claims, cuts, efforts)))
    rests = [
        [] if any(_settles(claim, found, effort) for found in ranked) else unranked(cut, ranked)
        for claim, cut, ranked, effort in zip(claims, cuts, first, efforts, strict=True)
    ]
    return [
        with_unranked(sorted([*ranked, *more], key=lambda found: -found.score), cut)
        for cut, ranked, more in zip(cuts, first, ranker.rank(claims, rests), strict=True)
    ]


def _settles(claim: str, found: Candidate, effort: Effort) -> bool:
    return found.relevance >= effort.settling and not has_other_subject(claim, found)


def _case(job: Job, ranked: Sequence[Candidate], effort: Effort, threshold: float) -> Case:
    best = _led_by(job.chosen.sentences, ranked, above_threshold(ranked, threshold))
    # What a hop finds has no score from the ranker, so a threshold leaves it out.
    hops = job.retriever.hop(job.claim, best) if effort.hops and job.chosen.search and not threshold else []
    return Case(job.claim, (*best, *hops), searched=not job.retriever.is_exhaustive(), effort=effort)


def _led_by(chosen: Sequence[Candidate], ranked: Sequence[Candidate], kept: Sequence[Candidate]) -> list[Candidate]:
    """The chosen sentences, then the kept ones. Scores are dealt out again, since verifiers count on their falling."""
    scored = {candidate.key: candidate for candidate in ranked}
    order = distinct([*(scored[candidate.key] for candidate in chosen), *kept])
    return [replace(candidate, score=rival.score) for candidate, rival in zip(order, ranked, strict=False)]
