"""A run is one network, trained and tested. Each step of it is cached, so that a stopped study resumes."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from claimgraph.studies.cache import Arrays, cached, fingerprint
from claimgraph.studies.pooling.graphs import Graph, Task, graphs_fingerprint
from claimgraph.studies.pooling.network import Network
from claimgraph.studies.pooling.scoring import auc, deletion_weights, score
from claimgraph.studies.pooling.settings import Setting
from claimgraph.studies.pooling.training import train, untrained
from claimgraph.studies.progress import Progress

DELETION_SAMPLE = 50
"""How many graphs of each test set give the AUC of a network without attention."""

_FLOOR = 1e-3


@dataclass(frozen=True)
class Trained:
    """`key` names it in the cache. `seconds` are by the clock and of the CPU."""

    network: Network
    key: str
    seconds: NDArray[np.float64]


@dataclass(frozen=True)
class Run:
    """`scores` has the result of `score` for each test set. `seconds` are those of training and testing."""

    network: Network
    scores: Mapping[str, Arrays]
    seconds: NDArray[np.float64]


class Runner:
    """`plain` is the setting without attention, whose network gives the weak targets."""

    def __init__(self, task: Task, plain: Setting, device: torch.device, progress: Progress) -> None:
        self.task, self._plain, self._device, self._progress = task, plain, device, progress
        self._tests = {name: graphs_fingerprint(graphs) for name, graphs in task.tests.items()}

    def run(self, method: str, setting: Setting, seed: int) -> Run:
        graphs, seconds = self.training_graphs(method, seed)
        trained = self.train(graphs, setting, seed, f"Training {method}, seed {seed}")
        scores = {name: self._score(trained, name) for name in self.task.tests}
        seconds = seconds + trained.seconds + sum(scored["seconds"] for scored in scores.values())
        return Run(trained.network, scores, seconds)

    def training_graphs(self, method: str, seed: int) -> tuple[Sequence[Graph], NDArray[np.float64]]:
        """With the method's targets, and the seconds that these took."""
        graphs = self.task.train
        if method != "weak":
            return graphs, np.zeros(2)
        teacher = self.train(graphs, self._plain, seed, f"Training global, seed {seed}")
        floor = _FLOOR if graphs[0].target is None else 0.0

        def compute() -> Arrays:
            with self._progress(f"Deleting nodes, seed {seed}", len(graphs)) as advance:
                return {"targets": np.concatenate(deletion_weights(teacher.network, graphs, floor, advance))}

        found = cached("pooling-targets", fingerprint(teacher.key, floor), lambda: _timed(compute))
        targets = np.split(found["targets"], np.cumsum([graph.size for graph in graphs])[:-1])
        return [replace(graph, target=target) for graph, target in zip(graphs, targets, strict=True)], found["seconds"]

    def train(self, graphs: Sequence[Graph], setting: Setting, seed: int, title: str) -> Trained:
        network = untrained(self.task, setting, seed).to(self._device)
        # Each of these changes the rounding, which training magnifies.
        machine = (str(self._device), torch.get_num_threads(), torch.__version__)
        key = fingerprint(graphs_fingerprint(graphs), self.task.features, self.task.classes, setting, seed, machine)

        def compute() -> Arrays:
            with self._progress(title, setting.epochs) as advance:
                train(network, graphs, setting, seed, advance)
            return {name: weights.cpu().numpy() for name, weights in network.state_dict().items()}

        found = cached("pooling-network", key, lambda: _timed(compute))
        network.load_state_dict({name: torch.tensor(found[name]) for name in network.state_dict()})
        return Trained(network.eval(), key, found["seconds"])

    def _score(self, trained: Trained, test: str) -> Arrays:
        graphs = self.task.tests[test]

        def compute() -> Arrays:
            scores = _timed(lambda: score(trained.network, graphs))
            sample = graphs[:DELETION_SAMPLE]
            targets = [graph.target for graph in sample if graph.target is not None]
            if trained.network.pooling or not targets:
                return scores
            return {**scores, "auc": np.array([auc(deletion_weights(trained.network, sample), targets)])}

        return cached("pooling-scores", fingerprint(trained.key, self._tests[test]), compute)


def _timed(compute: Callable[[], Arrays]) -> Arrays:
    clock, cpu = time.perf_counter(), time.process_time()
    return {**compute(), "seconds": np.array([time.perf_counter() - clock, time.process_time() - cpu])}
