"""From a text's claims to their verdicts. A sentence that is not settled whole is tried in parts."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from itertools import islice, zip_longest
from typing import NamedTuple

from claimgraph.claims.claims import Claim
from claimgraph.claims.parts import parts
from claimgraph.core.records import MAX_EVIDENCE, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case, Evidence, Verdict
from claimgraph.core.results import CheckedClaim, Context, Difference
from claimgraph.evidence.cases import Job
from claimgraph.verdict.checking.differences import find_differences
from claimgraph.verdict.checking.exact import held_to_the_letter, misquotes, missing_figures


class Judged(NamedTuple):
    """A verdict with the cases that it was drawn from."""

    verdict: Verdict
    cases: tuple[Case, ...] = ()


Run = Callable[[Sequence[Job]], list[tuple[Case, Verdict]]]


def judge(jobs: Sequence[Job], run: Run) -> list[Judged]:
    def exactly(jobs: Sequence[Job]) -> list[Judged]:
        return [Judged(held_to_the_letter(case, verdict), (case,)) for case, verdict in run(jobs)]

    wholes = exactly(jobs)
    split = [
        [job._replace(claim=part) for part in parts(job.claim)] if whole.verdict.label == NOT_ENOUGH_INFO else []
        for job, whole in zip(jobs, wholes, strict=True)
    ]
    pieces = iter(exactly([job for own in split for job in own]))
    return [_joined(whole, list(islice(pieces, len(own)))) for whole, own in zip(wholes, split, strict=True)]


def _joined(whole: Judged, pieces: Sequence[Judged]) -> Judged:
    """One refuted part refutes the sentence. If all are supported, so is it, as surely as the weakest.

    That takes a search for each part. Without one, the whole was already read against all that the parts were.
    """
    cases = tuple(case for judged in (whole, *pieces) for case in judged.cases)
    verdicts = sorted((piece.verdict for piece in pieces), key=lambda verdict: verdict.confidence)
    if refuted := [verdict for verdict in verdicts if verdict.label == REFUTES]:
        return Judged(replace(refuted[-1], claim=whole.verdict.claim), cases)
    if not verdicts or not cases[0].searched or any(verdict.label != SUPPORTS for verdict in verdicts):
        return whole
    conflict = any(verdict.conflict for verdict in verdicts)
    return Judged(replace(verdicts[0], claim=whole.verdict.claim, conflict=conflict, evidence=_pooled(verdicts)), cases)


def _pooled(verdicts: Sequence[Verdict]) -> tuple[Evidence, ...]:
    """Each part's best sentence, then each one's next best. The parts weigh the same."""
    pooled: dict[tuple[str, str, int], Evidence] = {}
    for item in (item for rank in zip_longest(*(verdict.evidence for verdict in verdicts)) for item in rank if item):
        if known := pooled.get(key := (item.source, item.document, item.sentence)):
            pooled[key] = replace(known, weight=known.weight + item.weight, label=known.label or item.label)
        elif len(pooled) < MAX_EVIDENCE:
            pooled[key] = item
    total = sum(item.weight for item in pooled.values())
    ranked = sorted(pooled.values(), key=lambda item: -item.weight)
    return tuple(replace(item, weight=item.weight / total) for item in ranked)


def checked_claim(claim: Claim, verdict: Verdict, cases: Sequence[Case]) -> CheckedClaim:
    differences: tuple[Difference, ...] = ()
    if verdict.label == REFUTES or verdict.conflict:
        differences = find_differences(verdict.claim, verdict.evidence, REFUTES)
    elif verdict.label == NOT_ENOUGH_INFO and misquotes(cases[0]):
        differences = find_differences(verdict.claim, verdict.evidence[:1], NOT_ENOUGH_INFO)
    return CheckedClaim(
        **{field.name: getattr(verdict, field.name) for field in fields(Verdict)},
        start=claim.start,
        end=claim.end,
        text=claim.text,
        differences=differences,
        missing=missing_figures(cases[0]) if verdict.label == NOT_ENOUGH_INFO and verdict.evidence else (),
        contexts=tuple(_context(item, cases) for item in verdict.evidence),
    )


def _context(item: Evidence, cases: Sequence[Case]) -> Context:
    near = {
        sentence.number: sentence.text
        for case in cases
        for candidate in case.candidates
        if candidate.document_key == (item.source, item.document)
        for sentence in candidate.passage.before + candidate.passage.sentences
    }
    return Context(near.get(item.sentence - 1, ""), near.get(item.sentence + 1, ""))
