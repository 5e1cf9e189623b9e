"""All that defines a training run, and the presets. Imports no torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from claimgraph.models.hub import DEFAULT_NLI
from claimgraph.settings import GRAPH_HEAD, Settings

Preset = Literal["laptop", "paper"]

_CASED, _UNCASED = "google-bert/bert-base-cased", "google-bert/bert-base-uncased"


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """One stage of training.

    Attributes:
        batch_size: Items in an update, over all processes.
        micro_batch: Items that a process reads at once. It sets the memory, not the update.
        head_factor: How many times faster than the encoder's the new weights learn.
        optimiser: "adamw" is BERT's: 10% warm-up, linear decay, clipping at 1, and no decay on biases and norms.
            "adam" has a constant rate, and its weight decay is L2.
        patience: Validations without a gain after which the stage ends.
        validate_every: Updates between validations, besides those at the end of an epoch.
        max_tokens: Where a claim and its evidence are cut, in training only.
    """

    epochs: int
    batch_size: int
    learning_rate: float
    micro_batch: int = 32
    head_factor: float = 1.0
    weight_decay: float = 0.01
    optimiser: Literal["adamw", "adam"] = "adamw"
    patience: int | None = None
    validate_every: int | None = None
    max_tokens: int = 130


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is trained, on what, and how.

    Attributes:
        options: The verifier's `Architecture`, as far as the user chose it.
        schedule: The only stage, or GEAR's first.
        graph_schedule: GEAR's second stage.
        members: The size of ESIM's ensemble.
        negatives: Sentences drawn against each of a ranker's positives; None for all.
        whole_pages: Whether they come from all retrieved sentences, rather than those that pass the lexical cut.
        settings: How evidence is retrieved and ranked.
    """

    role: Literal["verifier", "ranker"]
    model: str
    encoder: str
    claims: Path
    schedule: Schedule
    graph_schedule: Schedule | None = None
    frozen: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    members: int = 1
    negatives: int | None = None
    whole_pages: bool = False
    validation: Path | None = None
    retrieved: Path | None = None
    limit: int | None = None
    skip_missing: bool = False
    seed: int = 0
    settings: Settings = field(default_factory=Settings)

    @property
    def tunes_encoder(self) -> bool:
        return not self.frozen and self.model != "esim"


_PAIR = Schedule(epochs=1, batch_size=32, learning_rate=2e-5, max_tokens=128)
_CONCAT = Schedule(epochs=2, batch_size=16, learning_rate=2e-5, micro_batch=8, max_tokens=256)
_KGAT = Schedule(epochs=3, batch_size=64, learning_rate=5e-5, micro_batch=8, validate_every=500)
_BERT = Schedule(epochs=2, batch_size=64, learning_rate=5e-5, micro_batch=16, validate_every=1000, max_tokens=120)
_ADAM = Schedule(epochs=20, batch_size=256, learning_rate=1e-3, micro_batch=256, weight_decay=0.0, optimiser="adam")
_GRAPH = replace(_ADAM, epochs=200, learning_rate=5e-3, weight_decay=5e-4, patience=20, max_tokens=128)
_SMALL_GRAPH = replace(_GRAPH, epochs=50, batch_size=32, learning_rate=1e-3, patience=10)
_FROZEN = Schedule(epochs=6, batch_size=32, learning_rate=1e-3, max_tokens=256)
_HEAD = Schedule(epochs=20, batch_size=64, learning_rate=3e-3, micro_batch=64, weight_decay=0.1)

_PAPER: Mapping[str, Mapping[str, Any]] = {
    "kgat": {"encoder": _CASED, "schedule": _KGAT},
    "gear": {"encoder": _UNCASED, "schedule": _PAIR, "graph_schedule": _GRAPH},
    "pair": {"encoder": _UNCASED, "schedule": _PAIR},
    "concat": {"encoder": _UNCASED, "schedule": _CONCAT},
    "esim": {"encoder": _UNCASED, "schedule": replace(_ADAM, patience=4), "members": 10, "negatives": 5},
    "bert": {"encoder": _CASED, "schedule": _BERT},
}
# A few thousand claims give few updates, so batches are smaller and new weights learn faster.
_LAPTOP: Mapping[str, Mapping[str, Any]] = {
    "kgat": {
        "schedule": replace(_KGAT, epochs=1, batch_size=8, learning_rate=4e-5, head_factor=10, validate_every=250)
    },
    "gear": {"schedule": replace(_PAIR, batch_size=16, learning_rate=4e-5), "graph_schedule": _SMALL_GRAPH},
    "pair": {"schedule": replace(_PAIR, batch_size=16, learning_rate=4e-5)},
    "concat": {"schedule": replace(_CONCAT, epochs=1, batch_size=8, learning_rate=4e-5)},
    "esim": {"schedule": replace(_ADAM, epochs=2, batch_size=60), "members": 3},
    "bert": {"schedule": replace(_BERT, epochs=1, batch_size=16, learning_rate=4e-5), "negatives": 2},
}


def preset(model: str, name: Preset, *, frozen: bool = False) -> dict[str, Any]:
    """Fields of a Recipe. The papers give no settings for a frozen encoder, except in GEAR's second stage."""
    if model == GRAPH_HEAD:
        return {"encoder": DEFAULT_NLI, "schedule": _HEAD, "frozen": True}
    fields = {**_PAPER[model], "whole_pages": name == "paper", **(_LAPTOP[model] if name == "laptop" else {})}
    fields["frozen"] = frozen
    if frozen and model != "esim":
        fields["schedule"] = fields.pop("graph_schedule", _FROZEN)
    return fields
