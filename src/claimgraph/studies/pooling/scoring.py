"""What a trained network makes of graphs: its accuracy, its cost, its attention and the nodes that it relies on."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from torch import Tensor

from claimgraph.studies.pooling.graphs import Batch, Floats, Graph, by_size, collate
from claimgraph.studies.pooling.network import Network
from claimgraph.training.supervision import deletion_targets

_NUMBERS = 2**20
_MOST_DELETED = 1000


@torch.no_grad()
def score(network: Network, graphs: Sequence[Graph]) -> dict[str, NDArray[np.float64]]:
    """`accuracy`, the means of the nodes `kept` to the end and of `multiply_adds`, and `auc` for each pooling."""
    right = kept = multiply_adds = 0
    attended: list[list[tuple[Tensor, Tensor]]] = []
    for _, batch in _batches(network, graphs):
        outputs, stages = network(batch)
        right += int((predictions(outputs) == batch.labels).sum())
        kept += int((stages[-1].kept if stages else batch.mask).sum())
        multiply_adds += int(network.multiply_adds(batch.mask, stages).sum())
        attended.append([(stage.attention[stage.mask].cpu(), stage.target[stage.mask].cpu()) for stage in stages])
    aucs = [auc(*zip(*stage, strict=True)) for stage in zip(*attended, strict=True)]
    totals = {"accuracy": right, "kept": kept, "multiply_adds": multiply_adds}
    return {name: np.array(total / len(graphs)) for name, total in totals.items()} | {"auc": np.array(aucs)}


def predictions(outputs: Tensor) -> Tensor:
    """A single output is a count."""
    return outputs.squeeze(1).round() if outputs.shape[1] == 1 else outputs.argmax(1)


def auc(attention: Sequence[Tensor | Floats], targets: Sequence[Tensor | Floats]) -> float:
    """Over the nodes of all graphs together. NaN unless some nodes matter and some do not."""
    matters = np.concatenate([np.asarray(target) for target in targets]) > 0
    if matters.all() or not matters.any():
        return np.nan
    return float(roc_auc_score(matters, np.concatenate([np.asarray(weights) for weights in attention])))


def deletion_weights(
    network: Network, graphs: Sequence[Graph], floor: float = 0.0, advance: Callable[[int], None] = lambda done: None
) -> list[Floats]:
    """For each graph, [nodes]. They are uniform in a graph too large to be read once for each node."""
    weights = [np.full(graph.size, 1 / graph.size, np.float32) for graph in graphs]
    small = [place for place, graph in enumerate(graphs) if graph.size <= _MOST_DELETED]
    for places, batch in _batches(network, [graphs[place] for place in small]):
        rows = deletion_targets(partial(_outputs, network, batch), batch.mask, floor=floor).cpu().numpy()
        for place, row in zip(places, rows, strict=True):
            weights[small[place]] = row[: graphs[small[place]].size]
        advance(len(places))
    return weights


def _outputs(network: Network, batch: Batch, mask: Tensor) -> Tensor:
    outputs: Tensor = network(batch._replace(mask=mask))[0]
    return outputs


def _batches(network: Network, graphs: Sequence[Graph]) -> Iterator[tuple[list[int], Batch]]:
    for places in by_size(graphs, _NUMBERS):
        yield places, collate([graphs[place] for place in places], network.features, network.device)
