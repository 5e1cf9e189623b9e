"""All that affects a verdict, in one value."""

from dataclasses import dataclass

from claimgraph._encoders.hub import DEFAULT_NLI, DEFAULT_RANKER
from claimgraph._errors import InputError

_PRECISIONS = ("auto", "float32", "bfloat16")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a `Checker` works.

    Attributes:
        verifier: "nli" for the default NLI model, or the folder or Hugging Face name of another.
        labels: What the verifier's outputs mean, in order, if its config does not say.
        ranker: The folder or Hugging Face name of the cross-encoder that ranks sentences.
        candidates: The most sentences that the ranker reads for a claim.
        min_confidence: A verdict less probable than this becomes not enough info.
        device: "auto", "cpu", "cuda", "cuda:N" or "mps".
        precision: "auto" (bfloat16 where the hardware has it), "float32" or "bfloat16".
        threads: CPU threads for the models. None follows the cores and the container's quota.
    """

    verifier: str = "nli"
    labels: tuple[str, ...] | None = None
    ranker: str = DEFAULT_RANKER
    candidates: int = 12
    min_confidence: float = 0.0
    device: str = "auto"
    precision: str = "auto"
    threads: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"The minimum confidence is {self.min_confidence}. Give a probability from 0 to 1.")
        if self.candidates < 1:
            raise InputError(f"The number of candidates is {self.candidates}. Give 1 or more.")
        if self.threads is not None and not 1 <= self.threads <= 1024:
            raise InputError(f"The number of threads is {self.threads}. Give 1 to 1024.")
        if self.precision not in _PRECISIONS:
            raise InputError(f"Unknown precision {self.precision!r}. Choose one of {', '.join(_PRECISIONS)}.")


def model_names(settings: Settings) -> dict[str, str]:
    verifier = DEFAULT_NLI if settings.verifier == "nli" else str(settings.verifier)
    return {"ranker": str(settings.ranker), "verifier": verifier}
