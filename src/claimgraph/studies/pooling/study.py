"""`lab pooling`"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimgraph.core.version import __version__
from claimgraph.models.runtime import choose_runtime
from claimgraph.studies.page import Page
from claimgraph.studies.pooling.choices import Options
from claimgraph.studies.pooling.graphs import Graph, Task
from claimgraph.studies.pooling.mnist import mnist
from claimgraph.studies.pooling.page import pooling_page
from claimgraph.studies.pooling.pictures import Picture, pictures
from claimgraph.studies.pooling.runs import Run, Runner
from claimgraph.studies.pooling.settings import Setting, setting_for
from claimgraph.studies.pooling.split import folder_task
from claimgraph.studies.pooling.synthetic import colors, triangles
from claimgraph.studies.pooling.training import start_cosine
from claimgraph.studies.pooling.tuning import tune
from claimgraph.studies.progress import Progress, silently
from claimgraph.studies.study import Study

BySeed = Mapping[str, Mapping[str, NDArray[np.float64]]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PoolingStudy(Study):
    """`accuracy`, `auc`, `kept` and `multiply_adds` map a method to a test set to a value for each of `seeds`.

    Attributes:
        graphs: For "train" and each test set, the `count`, the mean number of `nodes`, and the share of graphs with
            the `majority` label.
        settings: Each method's network, pooling and training.
        auc: How well the first pooling's attention ranks the nodes that matter; for "global", how well deleting them
            does. None where that is not known. `later_auc` has a list for each seed, with the other poolings.
        kept: The mean number of nodes that reach the readout.
        multiply_adds: The mean cost of reading one graph.
        seconds: For each method and seed, of training and testing by the clock. So is `cpu_seconds`, of the CPU.
        start_cosine: For each seed on COLORS, between the projection as drawn and the ideal one.
        initialisation: With `starts`, the `cosine`s set, and for each method and test set the `accuracy` from each.
        depths: With `depths`, for "early" and "deep" the `method`, the `layer`, and the fields of one method.
        tuning: For each tuned method, its trials: the `setting`, each fold's `accuracy`, and whether it was `chosen`.
    """

    _name = "pooling"

    data: str
    seeds: Sequence[int]
    graphs: Mapping[str, Mapping[str, float]]
    settings: Mapping[str, Mapping[str, Any]]
    parameters: Mapping[str, int]
    accuracy: BySeed
    auc: Mapping[str, Mapping[str, Sequence[float | None]]]
    later_auc: Mapping[str, Mapping[str, Sequence[Sequence[float | None]]]]
    kept: BySeed
    multiply_adds: BySeed
    seconds: Mapping[str, NDArray[np.float64]]
    cpu_seconds: Mapping[str, NDArray[np.float64]]
    start_cosine: Sequence[float] | None
    initialisation: Mapping[str, Any] | None
    depths: Mapping[str, Mapping[str, Any]] | None
    tuning: Mapping[str, Sequence[Mapping[str, Any]]]
    _facts: Mapping[str, str]
    _pictures: Sequence[Picture]

    def _summary(self) -> dict[str, Any]:
        means = {
            method: {test: float(values.mean()) for test, values in tests.items()}
            for method, tests in self.accuracy.items()
        }
        return {"data": self.data, "seeds": len(self.seeds), "accuracy": means}

    def _page(self) -> Page:
        return pooling_page(self)


def study_pooling(
    options: Options, *, device: str = "auto", threads: int | None = None, progress: Progress = silently
) -> PoolingStudy:
    runtime = choose_runtime(device, "float32", threads)
    settings = {method: setting_for(method, options) for method in options.chosen_methods}
    task, seeds = _task(options, progress), range(options.seed, options.seed + options.scale.seeds)
    runner = Runner(task, setting_for("global", options), runtime.device, progress)
    tuning = {}
    for method in settings:
        settings[method], tuning[method] = tune(runner, method, options)
    runs = {method: [runner.run(method, setting, seed) for seed in seeds] for method, setting in settings.items()}
    measured = {method: _measured(by_seed) for method, by_seed in runs.items()}
    by_field = {name: {method: measured[method][name] for method in runs} for name in next(iter(measured.values()))}
    cosines = None
    if options.has_ideal_projection:
        cosines = [start_cosine(task, setting_for("supervised", options), seed) for seed in seeds]
    scale = {"seed": options.seed, "trials": options.scale.trials, "quick": options.quick}
    return PoolingStudy(
        made_with={"version": __version__, "settings": scale | runtime.describe()},
        data=task.name,
        seeds=list(seeds),
        graphs={name: _counted(graphs) for name, graphs in {"train": task.train, **task.tests}.items()},
        settings={method: setting.described() for method, setting in settings.items()},
        **by_field,
        start_cosine=cosines,
        initialisation=_initialisation(runner, options) if options.starts else None,
        depths=_depths(runner, options, settings, seeds) if options.depths else None,
        tuning={method: trials for method, trials in tuning.items() if trials},
        _facts=task.facts,
        _pictures=pictures(task, {method: by_seed[0].network for method, by_seed in runs.items()}),
    )


def _task(options: Options, progress: Progress) -> Task:
    train, test = options.scale.train_graphs, options.scale.test_graphs
    if options.kind == "folder":
        return folder_task(Path(options.data), train, test, options.max_nodes, options.seed)
    assert train is not None and test is not None
    if options.images:
        return mnist(options.images, train, test, options.seed, progress)
    return (colors if options.kind == "colors" else triangles)(train, test, options.seed)


def _counted(graphs: Sequence[Graph]) -> dict[str, float]:
    nodes, majority = sum(graph.size for graph in graphs), max(Counter(graph.label for graph in graphs).values())
    return {"count": len(graphs), "nodes": nodes / len(graphs), "majority": majority / len(graphs)}


def _measured(runs: Sequence[Run]) -> dict[str, Any]:
    tests = list(runs[0].scores)
    aucs = {
        test: [[None if np.isnan(auc) else auc for auc in run.scores[test]["auc"].tolist()] for run in runs]
        for test in tests
    }
    seconds, cpu_seconds = np.transpose([run.seconds for run in runs])
    return {
        "parameters": sum(weights.numel() for weights in runs[0].network.parameters()),
        **{
            name: {test: np.array([run.scores[test][name] for run in runs]) for test in tests}
            for name in ("accuracy", "kept", "multiply_adds")
        },
        "auc": {test: [next(iter(stages), None) for stages in aucs[test]] for test in tests},
        "later_auc": {test: [stages[1:] for stages in aucs[test]] for test in tests},
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
    }


def _initialisation(runner: Runner, options: Options) -> dict[str, Any]:
    """The runs differ only in the start of the projection."""
    cosines = np.linspace(1, -1, options.starts)[::-1].round(6)
    accuracy = {}
    for method in ("unsupervised", "supervised"):
        settings = [replace(setting_for(method, options), start=cosine) for cosine in cosines.tolist()]
        accuracy[method] = _measured([runner.run(method, setting, options.seed) for setting in settings])["accuracy"]
    return {"cosine": cosines, "accuracy": accuracy}


def _depths(runner: Runner, options: Options, settings: Mapping[str, Setting], seeds: range) -> dict[str, Any]:
    """One pooling, after the first layer or after the last, with the best supervision that the data allow."""
    method = "weak" if options.kind == "folder" else "supervised"
    setting, depths = settings.get(method) or setting_for(method, options), {}
    assert setting.pooling
    for name, layer in (("early", 1), ("deep", len(setting.architecture.widths))):
        moved = replace(setting, pooling=replace(setting.pooling, after=(layer,)))
        depths[name] = {"method": method, "layer": layer} | _measured([runner.run(method, moved, n) for n in seeds])
    return depths
