"""A checker's stages, apart, for studies that change a claim's evidence and judge it again."""

import copy
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from claimgraph._cases import Job, Ranker, find_cases
from claimgraph._checker import Checker
from claimgraph._encoders.encoder import Encoder
from claimgraph._encoders.tokens import Tokens
from claimgraph._lab.cache import fingerprint
from claimgraph._lab.database import open_database
from claimgraph._lab.progress import Progress
from claimgraph._lab.verdicts.claims import Claim
from claimgraph._models import Verifier
from claimgraph._ranking.cross_encoder import CrossEncoderRanker
from claimgraph._records import Case
from claimgraph._verifiers.graph_head.verifier import GraphHeadVerifier
from claimgraph._verifiers.nli import NliVerifier

_BATCH_CLAIMS = 32

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Pipeline:
    checker: Checker
    ranker: Ranker
    verifier: Verifier

    def cases(self, claims: Sequence[Claim]) -> list[Case]:
        """From the checker's evidence, and each claim's own texts as further documents."""
        jobs = [self.checker._prepare((claim.text, claim.texts or None), self.checker._stores, 0) for claim in claims]
        assert all(isinstance(job, Job) for job in jobs), "`read_study_claims` lets no other through."
        return find_cases([job for job in jobs if isinstance(job, Job)], self.ranker, self.checker.settings)


@contextmanager
def open_pipeline(checker: Checker) -> Iterator[Pipeline]:
    """A pretrained model reads each input once: its outputs are kept in the cache."""
    models = checker._load()
    ranker, verifier = copy.copy(models.ranker), copy.copy(models.verifier)
    with ExitStack() as stack:
        if isinstance(ranker, CrossEncoderRanker):
            ranker.encoder = stack.enter_context(_remembering(ranker.encoder))
        if isinstance(verifier, GraphHeadVerifier | NliVerifier):
            verifier.cascade = copy.copy(verifier.cascade)
            verifier.cascade.encoder = stack.enter_context(_remembering(verifier.cascade.encoder))
        yield Pipeline(checker, ranker, verifier)


def in_batches(
    work: Callable[[Sequence[_Item]], Sequence[_Result]], items: Sequence[_Item], progress: Progress, title: str
) -> list[_Result]:
    results: list[_Result] = []
    with progress(title, len(items)) as advance:
        for start in range(0, len(items), _BATCH_CLAIMS):
            results += work(batch := items[start : start + _BATCH_CLAIMS])
            advance(len(batch))
    return results


@contextmanager
def _remembering(encoder: Encoder) -> Iterator[Encoder]:
    """The model is known by its output on one pair, which changes with its weights and its precision."""
    ((sample,),) = encoder.read([("The mill closed in 1950.", "It shut after the war.")], claim_first=False)
    key, labels = fingerprint(encoder.name, sample.logits, sample.state.numpy()), len(encoder.labels)
    with open_database("outputs", "tokens BLOB PRIMARY KEY, output BLOB", key) as database:

        def kept(name: bytes) -> bytes | None:
            row = database.execute("SELECT output FROM outputs WHERE tokens = ?", [name]).fetchone()
            return row[0] if row else None

        def classify(batch: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
            names = [array("i", [*tokens.ids, *tokens.types]).tobytes() for tokens in batch]
            found = {name: output for name in names if (output := kept(name))}
            if new := {name: tokens for name, tokens in zip(names, batch, strict=True) if name not in found}:
                outputs = torch.cat(encoder._classify(list(new.values())), dim=1).numpy()
                found |= (rows := {name: output.tobytes() for name, output in zip(new, outputs, strict=True)})
                with database:
                    database.executemany("INSERT OR IGNORE INTO outputs VALUES (?, ?)", rows.items())
            joined = torch.from_numpy(np.stack([np.frombuffer(found[name], np.float32) for name in names]))
            return joined[:, :labels], joined[:, labels:]

        remembering = copy.copy(encoder)
        remembering._classify = classify
        yield remembering
