"""Rebuilds the shipped support head, and prints its scores by cross-validation.

What the encoders work out is kept in --cache, so a run can be stopped and repeated.
"""

import argparse
import hashlib
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from altered import altered
from cache import remember
from generated import generate
from torch import Tensor

from claimgraph import Checker, Settings
from claimgraph.claims.claims import split_claims
from claimgraph.claims.draft import text_draft
from claimgraph.core.records import SUPPORTS, Case
from claimgraph.evidence.cases import Job, find_cases
from claimgraph.index.sources import text_store
from claimgraph.readers.json_rows import read_json_rows
from claimgraph.training.checkpoint import write_tensors
from claimgraph.verdict.broad.signals import Signals, features
from claimgraph.verdict.broad.verifier import SUPPORT_HEAD, read_broadly

FOLDS = 5
ALTERED_AN_ANSWER = 1
MADE_UP = 600
# The weight of a claim made by a rule, beside a real one. More catches more altered claims, and flags more sound ones.
RULE_WEIGHT = 0.1
SIGNAL_DECAY, STATE_DECAY = 0.5, 30.0
NEWTON_STEPS = 8
CUTS = torch.linspace(-1, 2.5, 36)


class Item(NamedTuple):
    """`answer` is the number of the answer that a real claim is from."""

    kind: str
    fold: int
    case: Case
    features: Tensor
    sound: bool
    answer: int = -1


class Reader:
    def __init__(self, cache: Path, threads: int | None) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self.checker = Checker(settings=Settings(threads=threads))
        self.models = self.checker._load()
        self.cascade = self.models.verifier.cascade
        remember(self.cascade.encoder, cache / "nli.sqlite")
        remember(self.models.ranker.encoder, cache / "ranker.sqlite")

    def cases(self, claims: Sequence[str], evidence: Sequence[str]) -> list[Case | None]:
        stores = [text_store(evidence)]
        jobs = [self.checker._job(claim, stores) for claim in claims]
        cases = iter(find_cases([j for j in jobs if isinstance(j, Job)], self.models.ranker, self.checker.settings))
        return [next(cases) if isinstance(job, Job) else None for job in jobs]

    def features(self, cases: Sequence[Case]) -> list[Tensor]:
        read = self.cascade.follow([(case.claim, read_broadly(case)) for case in cases])
        return [features(case, *pair) for case, pair in zip(cases, read, strict=True)]


def fold_of(topic: str) -> int:
    return hashlib.sha256(topic.encode()).digest()[0] % FOLDS


def real(rows: Sequence[dict], reader: Reader) -> Iterator[Item]:
    for number, row in enumerate(rows):
        claims, _ = split_claims(text_draft(row["text"]), row["question"])
        cases = reader.cases([claim.wording for claim in claims], row["evidence"])
        found = [(claim, case) for claim, case in zip(claims, cases, strict=True) if case and case.candidates]
        for (claim, case), own in zip(found, reader.features([case for _, case in found]), strict=True):
            is_marked = any(span["start"] < claim.end and claim.start < span["end"] for span in row["unsupported"])
            yield Item(row["task"], fold_of(row["evidence"][0]), case, own, not is_marked, number)


def spoiled(items: Sequence[Item], reader: Reader) -> Iterator[Item]:
    """A claim of each answer, altered. Only claims that the NLI model itself supports are taken."""
    entailed = Signals._fields.index("entailed")
    for answer in sorted({item.answer for item in items}):
        draw = random.Random(answer)
        own = [item for item in items if item.answer == answer and item.sound and item.features[entailed] > 0.5]
        for item in draw.sample(own, min(len(own), ALTERED_AN_ANSWER)):
            strangers = [other.case.claim for other in items if other.fold != item.fold and other.kind == item.kind]
            if claim := altered(item.case, strangers, draw):
                case = replace(item.case, claim=claim)
                yield Item("altered", item.fold, case, reader.features([case])[0], False)


def made_up(reader: Reader) -> Iterator[Item]:
    for row in generate(MADE_UP):
        (case,) = reader.cases([row.claim], row.evidence)
        if row.label and case:
            yield Item("made up", fold_of(row.claim), case, reader.features([case])[0], row.label == SUPPORTS)


def rows_of(items: Sequence[Item]) -> Tensor:
    """With a last column of ones, for the bias."""
    return torch.nn.functional.pad(torch.stack([item.features for item in items]).double(), (0, 1), value=1.0)


def fit(items: Sequence[Item]) -> Tensor:
    """Logistic regression by Newton's method."""
    rows, sound = rows_of(items), torch.tensor([item.sound for item in items]).double()
    counts = torch.tensor([1.0 if item.answer >= 0 else RULE_WEIGHT for item in items])
    decay, weights = torch.full_like(rows[0], STATE_DECAY), torch.zeros_like(rows[0])
    decay[: len(Signals._fields)], decay[-1] = SIGNAL_DECAY, 0.0
    for _ in range(NEWTON_STEPS):
        odds = torch.sigmoid(rows @ weights)
        curvature = (rows.T * counts * odds * (1 - odds)) @ rows + decay.diag()
        weights -= torch.linalg.solve(curvature, rows.T @ (counts * (odds - sound)) + decay * weights)
    return weights


def held_out(items: Sequence[Item]) -> list[float]:
    """Each item's logit from a head that has not seen its source."""
    heads = [fit([item for item in items if item.fold != fold]) for fold in range(FOLDS)]
    return [float(row @ heads[item.fold]) for item, row in zip(items, rows_of(items), strict=True)]


def balanced_accuracy(answers: Sequence[dict], items: Sequence[Item], logits: Sequence[float], cut: float) -> float:
    flagged = {item.answer for item, logit in zip(items, logits, strict=True) if logit < cut}
    hits = [(bool(row["unsupported"]), number in flagged) for number, row in enumerate(answers)]
    return fmean(fmean(flag == kind for faulty, flag in hits if faulty == kind) for kind in (True, False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("answers", type=Path, help="RAGTruth's answers to fit on")
    parser.add_argument("--cache", type=Path, required=True, metavar="DIR")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    answers, reader = [row for _, row in read_json_rows(options.answers)], Reader(options.cache, options.threads)
    items = list(real(answers, reader))
    items += [*spoiled(items, reader), *made_up(reader)]
    logits = held_out(items)
    scores = [balanced_accuracy(answers, items, logits, cut) for cut in CUTS.tolist()]
    best = max(range(2, len(CUTS) - 2), key=lambda place: fmean(scores[place - 2 : place + 3]))
    print(f"Cut at a logit of {CUTS[best]:.1f}: balanced accuracy {scores[best]:.1%}")
    for kind, sound in sorted({(item.kind, item.sound) for item in items}):
        own = [logit for item, logit in zip(items, logits, strict=True) if (item.kind, item.sound) == (kind, sound)]
        share = fmean(logit >= float(CUTS[best]) for logit in own)
        print(f"{kind}: {share:.1%} of {len(own):,} {'sound' if sound else 'unsound'} claims are supported")
    # With the cut in the bias, a claim is supported from a probability of a half.
    weights = fit(items).float()
    write_tensors({"weight": weights[:-1].clone(), "bias": weights[-1] - CUTS[best]}, SUPPORT_HEAD)


if __name__ == "__main__":
    main()
