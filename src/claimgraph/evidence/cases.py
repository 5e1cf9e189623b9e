"""From a claim to the case that a verifier is given: retrieve, rank, hop, work out. Training goes this way too."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import tee
from typing import NamedTuple, Protocol

from claimgraph.core.records import Candidate, Case, distinct
from claimgraph.evidence.ranking.lexical import lexical_cut, rivals
from claimgraph.evidence.ranking.threshold import above_threshold
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.evidence.working.facts import worked_out
from claimgraph.settings import Settings, has_graph_head, is_thrifty
from claimgraph.text.language import ENGLISH, current
from claimgraph.text.terms import terms

# A short claim is settled by a sentence or two, which its words find. A long one may draw on many, in other words.
_FEWEST_RANKED = 3
_UNRANKED_TERMS = 3
_RANKED_A_TERM = 2
_GOOD_MATCH = 0.5
_UNRANKED = 4
_FAR = 6.0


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
    """`near` has sentences that were found by their meaning, and are ranked with those that its words find."""

    claim: str
    retriever: Retriever
    chosen: Chosen = NOTHING_CHOSEN
    context: str = ""
    code: tuple[str, ...] = ()
    denied: bool = False
    language: str = ENGLISH
    near: tuple[Candidate, ...] = ()


class _Cut(NamedTuple):
    """The ranker reads `first`, and the `rest` only if none of those is a good match."""

    first: list[Candidate]
    rest: list[Candidate]


def find_cases(
    jobs: Sequence[Job],
    ranker: Ranker,
    settings: Settings,
    timed: Callable[[str], AbstractContextManager[object]] = nullcontext,
) -> list[Case]:
    with timed("retrieve"):
        cuts = [_cut(job, settings) for job in jobs]
    with timed("rank"):
        ranked = _ranked(ranker, [job.claim for job in jobs], cuts)
    with timed("hop"):
        return [_case(job, own, settings.threshold) for job, own in zip(jobs, ranked, strict=True)]


def _cut(job: Job, settings: Settings) -> _Cut:
    found, again = tee(job.retriever.best_first(job.claim, job.context) if job.chosen.search else ())
    most = first_most = settings.candidates
    if is_thrifty(settings) and current() == ENGLISH:
        length = len(set(terms(job.claim)))
        most, first_most = min(most, _RANKED_A_TERM * (length + 1)), max(_FEWEST_RANKED, length - _UNRANKED_TERMS)
    best = lexical_cut(job.claim, found, most)
    others = rivals(job.claim, again) if has_graph_head(settings) else []
    first = distinct([*best[:first_most], *others, *job.near, *job.chosen.sentences])
    return _Cut(first, distinct([*first, *best])[len(first) :])


def _ranked(ranker: Ranker, claims: Sequence[str], cuts: Sequence[_Cut]) -> list[list[Candidate]]:
    """A few that were not ranked follow the others. They can fill a gap in the claim or be cited, but not lead."""
    firsts = ranker.rank(claims, [cut.first for cut in cuts])
    settled = [any(found.relevance >= _GOOD_MATCH for found in first) for first in firsts]
    rests = ranker.rank(claims, [[] if done else cut.rest for cut, done in zip(cuts, settled, strict=True)])
    return [
        [*first, *(replace(own, score=first[-1].score - _FAR, relevance=0.0) for own in cut.rest[:_UNRANKED])]
        if done
        else sorted([*first, *rest], key=lambda found: -found.score)
        for cut, first, rest, done in zip(cuts, firsts, rests, settled, strict=True)
    ]


def _case(job: Job, ranked: Sequence[Candidate], threshold: float) -> Case:
    best = _led_by(job.chosen.sentences, ranked, above_threshold(ranked, threshold))
    # What the ranker has not scored, a threshold leaves out.
    widens = job.chosen.search and not threshold
    candidates = (*best, *(job.retriever.hop(job.claim, best) if widens else ()))
    case = Case(job.claim, candidates, job.context, widens, job.code, job.denied)
    return worked_out(case, job.retriever.stores) if widens and not job.denied else case


def _led_by(chosen: Sequence[Candidate], ranked: Sequence[Candidate], kept: Sequence[Candidate]) -> list[Candidate]:
    """The chosen sentences, then the kept ones. Scores are dealt out again, since verifiers count on their falling."""
    scored = {candidate.key: candidate for candidate in ranked}
    order = distinct([*(scored[candidate.key] for candidate in chosen), *kept])
    return [replace(candidate, score=rival.score) for candidate, rival in zip(order, ranked, strict=False)]
