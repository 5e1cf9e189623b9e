"""The options of `lab pooling`, their checks and their defaults. Imports no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from claimgraph.core.errors import InputError
from claimgraph.studies.defaults import check_choice, check_least

Kind = Literal["colors", "triangles", "mnist", "folder"]
Method = Literal["global", "unsupervised", "supervised", "weak", "true"]
NetworkName = Literal["gcn", "gin", "chebygin"]
AttentionName = Literal["linear", "mlp", "gnn"]

LEAST_GRAPHS = 10
"""In a training set, and in a test set."""


class Scale(NamedTuple):
    """None stands for the published number."""

    train_graphs: int | None
    test_graphs: int | None
    epochs: int | None
    seeds: int = 3
    trials: int = 0


_SCALES: dict[Kind, Scale] = {
    "colors": Scale(500, 2500, None),
    "triangles": Scale(5000, 1000, 30),
    "mnist": Scale(4000, 1000, 15),
    "folder": Scale(None, None, None, trials=5),
}
_QUICK = Scale(40, 20, 2, seeds=1)


@dataclass(frozen=True, kw_only=True)
class Options:
    """None stands for the data set's default. `claimgraph.lab.pooling` tells what each one means."""

    data: str | Path
    images: Path | None = None
    methods: Sequence[str] | None = None
    seeds: int | None = None
    seed: int = 0
    network: NetworkName | None = None
    attention: AttentionName | None = None
    threshold: float | None = None
    top_k: float | None = None
    pool_after: Sequence[int] | None = None
    beta: float | None = None
    train_graphs: int | None = None
    test_graphs: int | None = None
    epochs: int | None = None
    max_nodes: int | None = None
    trials: int | None = None
    starts: int = 0
    depths: bool = False
    quick: bool = False

    def __post_init__(self) -> None:
        check_least(0, seed=self.seed, trials=self.trials, starts=self.starts)
        check_least(1, seeds=self.seeds, epochs=self.epochs, max_nodes=self.max_nodes)
        check_least(LEAST_GRAPHS, train_graphs=self.train_graphs, test_graphs=self.test_graphs)
        for method in self.methods or ():
            check_choice("methods", method, Method)
        if self.network is not None:
            check_choice("network", self.network, NetworkName)
        if self.attention is not None:
            check_choice("attention", self.attention, AttentionName)
        self._check_pooling()
        self._check_data()

    @property
    def kind(self) -> Kind:
        return next((kind for kind in _SCALES if kind == self.data), "folder")

    @property
    def chosen_methods(self) -> list[str]:
        usual = ["global", "unsupervised", *([] if self.kind == "folder" else ["supervised"]), "weak"]
        return list(dict.fromkeys(self.methods or usual))

    @property
    def has_ideal_projection(self) -> bool:
        """Whether attention is a projection of the colours themselves, of which the best is known."""
        return self.kind == "colors" and self.attention in (None, "linear") and set(self.pool_after or [1]) == {1}

    @property
    def scale(self) -> Scale:
        given = {name: getattr(self, name) for name in Scale._fields if getattr(self, name) is not None}
        return (_QUICK if self.quick else _SCALES[self.kind])._replace(**given)

    def _check_pooling(self) -> None:
        if self.threshold is not None and self.top_k is not None:
            raise InputError("--threshold and --top-k are two rules for which nodes stay. Leave one out.")
        if self.threshold is not None and not 0 <= self.threshold < 1:
            raise InputError(f"`threshold` is {self.threshold}. Give a share of attention, from 0 and under 1.")
        if self.top_k is not None and not 0 < self.top_k <= 1:
            raise InputError(f"`top_k` is {self.top_k}. Give the share of nodes to keep, over 0 and at most 1.")
        if self.beta is not None and not 0 < self.beta <= 1e6:
            raise InputError(f"`beta` is {self.beta}. Give a weight over 0 and at most a million.")

    def _check_data(self) -> None:
        if self.kind == "folder" and not Path(self.data).is_dir():
            raise InputError(
                f"{self.data} is not a folder. Give colors, triangles, mnist or a folder in the TU format."
            )
        if self.kind == "mnist" and self.images is None:
            raise InputError("mnist needs its images. Give --images, the folder with t10k-images-idx3-ubyte.gz.")
        if self.kind != "mnist" and self.images is not None:
            raise InputError("--images is only for mnist. Leave it out.")
        if self.kind != "folder" and (self.max_nodes or self.trials):
            raise InputError("--max-nodes and --trials are only for a folder of graphs. Leave them out.")
        if self.kind == "folder" and {"supervised", "true"} & set(self.chosen_methods):
            raise InputError("A folder of graphs has no true attention. Choose among global, unsupervised and weak.")
        if self.starts and not self.has_ideal_projection:
            raise InputError(
                "--starts needs a known ideal projection. Use it on colors, without --attention or --pool-after."
            )
