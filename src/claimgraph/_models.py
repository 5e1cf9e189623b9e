"""Loads the stages that need a model. Importing this imports torch."""

from dataclasses import dataclass

from claimgraph._encoders.encoder import Encoder
from claimgraph._encoders.runtime import Runtime, choose_runtime
from claimgraph._ranking.cross_encoder import CrossEncoderRanker
from claimgraph._settings import Settings, model_names
from claimgraph._verifiers.nli import NliVerifier


@dataclass(frozen=True)
class Models:
    ranker: CrossEncoderRanker
    verifier: NliVerifier
    runtime: Runtime

    @classmethod
    def load(cls, settings: Settings) -> "Models":
        runtime = choose_runtime(settings.device, settings.precision, settings.threads)
        names = model_names(settings)
        verifier = NliVerifier(Encoder.load(names["verifier"], runtime), settings.labels)
        return cls(CrossEncoderRanker(Encoder.load(names["ranker"], runtime)), verifier, runtime)

    def fits(self, claim: str) -> bool:
        return self.ranker.encoder.fits(claim) and self.verifier.encoder.fits(claim)
