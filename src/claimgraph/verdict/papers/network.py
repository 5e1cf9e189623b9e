"""An encoder and a head, from the nodes' text to a judgement."""

from collections.abc import Sequence
from itertools import islice

from torch import nn

from claimgraph.models.backbone import Backbone, Encoded
from claimgraph.models.nodes import Node
from claimgraph.verdict.papers.architecture import Architecture
from claimgraph.verdict.papers.gear import Classifier, Gear
from claimgraph.verdict.papers.head import Features, Head, Judgement, collate
from claimgraph.verdict.papers.kgat import Kgat

_KGAT_DROPOUT = 0.1


class Network(nn.Module):
    def __init__(self, backbone: Backbone, architecture: Architecture) -> None:
        super().__init__()
        self.backbone = backbone
        self.architecture = architecture
        self.head = build_head(architecture, backbone.width).to(backbone.runtime.device)
        self.dropout = nn.Dropout(_KGAT_DROPOUT if architecture.model == "kgat" else 0.0)

    def forward(self, graphs: Sequence[Sequence[Node]], max_tokens: int | None = None) -> Judgement:
        judgement: Judgement = self.head(collate(self.features(graphs, max_tokens)))
        return judgement

    def features(self, graphs: Sequence[Sequence[Node]], max_tokens: int | None = None) -> list[Features]:
        claims = [Node(graph[0].claim) for graph in graphs] if self.head.reads_claim_alone else []
        encoded = self.backbone([*(node for graph in graphs for node in graph), *claims], max_tokens)
        rest = (Encoded(self.dropout(node.vector), self.dropout(node.states), node.sides) for node in encoded)
        nodes = [list(islice(rest, len(graph))) for graph in graphs]
        return [self.head.features(group, next(rest, None)) for group in nodes]


def build_head(architecture: Architecture, width: int) -> Head:
    match architecture.model:
        case "kgat":
            return Kgat(width, edges=architecture.edges, nodes=architecture.nodes, pool=architecture.pool)
        case "gear":
            return Gear(width, layers=architecture.layers, aggregator=architecture.aggregator, relu=architecture.relu)
        case "pair" | "concat":
            return Classifier(width)
    raise ValueError(f"the model {architecture.model!r} is not known")
