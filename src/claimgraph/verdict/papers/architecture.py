"""The choices that define a graph verifier, as its folder records them. Imports no torch."""

from dataclasses import dataclass
from typing import Literal, get_args, get_type_hints

Model = Literal["kgat", "gear", "pair", "concat"]
Aggregator = Literal["attention", "max", "mean"]
Attention = Literal["kernel", "dot", "scaled", "uniform"]
Supervision = Literal["none", "gold", "weak"]


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """`layers`, `aggregator` and `relu` are GEAR's; those from `edges` to `pool` are KGAT's.

    Attributes:
        layout: How a claim and a sentence are put to the encoder; see `Layout`.
        by_document: Whether each document is a graph of its own, as SciFact's labels need.
        supervise: What the attention on nodes was taught to follow, in a loss that counted `beta` times.
        pool: A node with no more attention than this is dropped, unless it has the most.
        temperature: What the log-probabilities are divided by. It changes no label.
    """

    model: Model
    layout: Literal["gear", "kgat", "nli"]
    by_document: bool = False
    layers: int = 1
    aggregator: Aggregator = "attention"
    relu: bool = True
    edges: Attention = "kernel"
    nodes: Attention = "kernel"
    supervise: Supervision = "none"
    beta: float = 5.0
    pool: float = 0.0
    temperature: float = 1.0

    def __post_init__(self) -> None:
        for name, kind in get_type_hints(Architecture).items():
            if get_args(kind) and getattr(self, name) not in get_args(kind):
                raise ValueError(f"{name} is {getattr(self, name)!r}")
        if not self.temperature > 0:
            raise ValueError(f"the temperature is {self.temperature}")
        if not 0 <= self.pool < 1:
            raise ValueError(f"pool is {self.pool}")
