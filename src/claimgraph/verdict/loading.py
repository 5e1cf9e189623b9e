"""Loads the stages that need a model. Importing this imports torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, TypeVar

from claimgraph.core.errors import InputError
from claimgraph.core.records import Case, Verdict
from claimgraph.evidence.cases import Job, Ranker
from claimgraph.evidence.ranking.cross_encoder import CrossEncoderRanker
from claimgraph.models.encoder import Encoder
from claimgraph.models.hub import DEFAULT_NLI
from claimgraph.models.kernel.binding import find_kernel
from claimgraph.models.lanes import in_lanes, shrinking_parts
from claimgraph.models.quantised import weight_limit
from claimgraph.models.runtime import Runtime, choose_runtime
from claimgraph.models.saved import encoder_of, is_saved, read_manifest
from claimgraph.settings import GRAPH_HEAD, Settings, model_names
from claimgraph.verdict.broad.verifier import BroadVerifier
from claimgraph.verdict.cascade import Cascade
from claimgraph.verdict.graph_head.verifier import SHIPPED, SHIPPED_HEADS, GraphHeadVerifier
from claimgraph.verdict.nli import NliVerifier
from claimgraph.verdict.paired import AveragingVerifier, PairedVerifier, ReferringVerifier

_Result = TypeVar("_Result")

_PAIRED = {"fast": ReferringVerifier, "best": AveragingVerifier}


class Verifier(Protocol):
    def fits(self, claim: str) -> bool:
        """Whether the model can read the claim whole."""

    def verify(self, cases: Sequence[Case]) -> list[Verdict]: ...


@dataclass(frozen=True)
class Models:
    ranker: Ranker
    verifier: Verifier
    runtime: Runtime
    settings: Settings

    @classmethod
    def load(cls, settings: Settings) -> "Models":
        runtime = choose_runtime(settings.device, settings.precision, settings.threads)
        verifier = load_verifier(settings, runtime)
        return cls(load_ranker(settings.ranker, runtime), verifier, runtime, settings)

    @cached_property
    def text_verifier(self) -> Verifier:
        """For the claims of a whole text."""
        if self.settings.verifier != GRAPH_HEAD or not isinstance(self.verifier, GraphHeadVerifier):
            return self.verifier
        if isinstance(self.verifier, PairedVerifier):
            return BroadVerifier(self.verifier, self.verifier.default.cascade)
        return BroadVerifier(self.verifier)

    def describe(self, *, fast: bool) -> dict[str, str | int]:
        """The runtime, with the precision that the verifier really has."""
        encoder = self._verifier_encoder() if fast else None
        return (encoder.runtime if encoder else replace(self.runtime, int8=False)).describe()

    def in_parts(self, work: Callable[[Sequence[Job]], _Result], jobs: Sequence[Job]) -> list[_Result]:
        """Where the models leave Python free, each lane takes claims of its own: one searches while another reads."""
        encoders = [
            self._verifier_encoder(),
            self.ranker.encoder if isinstance(self.ranker, CrossEncoderRanker) else None,
        ]
        parts = shrinking_parts(jobs) if all(encoder and encoder.kernel for encoder in encoders) else [jobs]
        return in_lanes(work, parts) if len(parts) > 1 else [work(jobs)]

    def _verifier_encoder(self) -> Encoder | None:
        return self.verifier.cascade.encoder if isinstance(self.verifier, GraphHeadVerifier | NliVerifier) else None

    def fits(self, claim: str) -> bool:
        return self.ranker.fits(claim) and self.verifier.fits(claim)


def kernel_status() -> str:
    limit = weight_limit()
    if limit is None:
        return "This CPU has no fast int8, so the kernel is not used."
    if kernel := find_kernel(limit):
        return f"The int8 kernel is the build for {kernel.name}."
    return "There is no int8 kernel for this CPU, so checking is slower. On Linux, install GCC, then claimgraph again."


def load_ranker(name: str, runtime: Runtime) -> Ranker:
    if is_saved(name):
        from claimgraph.evidence.ranking.trained import load_trained_ranker  # Importing transformers takes seconds.

        return load_trained_ranker(name, runtime)
    return CrossEncoderRanker(Encoder.load(name, runtime))


def load_verifier(settings: Settings, runtime: Runtime, *, fast: bool = True) -> Verifier:
    name = model_names(settings)["verifier"]
    if not is_saved(name):
        cascade = Cascade(Encoder.load(name, runtime, fast=fast), settings.labels)
        return _shipped(settings.quality, cascade, runtime) if settings.verifier == GRAPH_HEAD else NliVerifier(cascade)
    if settings.labels:
        raise InputError(f"The trained verifier {name} knows its labels. Leave out --labels (the setting `labels`).")
    if read_manifest(name, "verifier").model == GRAPH_HEAD:
        return GraphHeadVerifier.load(name, Cascade(Encoder.load(encoder_of(name), runtime, fast=fast)))
    from claimgraph.verdict.papers.verifier import PaperVerifier

    return PaperVerifier.load(name, runtime)


def _shipped(quality: str, cascade: Cascade, runtime: Runtime) -> GraphHeadVerifier:
    verifier = GraphHeadVerifier.load(SHIPPED_HEADS[quality], cascade)
    if quality not in _PAIRED:
        return verifier
    return _PAIRED[quality](verifier, GraphHeadVerifier.load(SHIPPED, Cascade(Encoder.load(DEFAULT_NLI, runtime))))
