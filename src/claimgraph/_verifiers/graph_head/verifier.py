"""The `graph-head` verifier, as shipped or as `train verifier` saved it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file

from claimgraph._encoders import saved
from claimgraph._records import LABELS, NOT_ENOUGH_INFO, Case, Key, Verdict, distinct
from claimgraph._verifiers.cascade import Cascade, Pass, Script, Trace
from claimgraph._verifiers.decision import cite, decide
from claimgraph._verifiers.graph_head.network import Design, GraphHead, as_nodes, by_document
from claimgraph._verifiers.graph_head.shares import measured_shares
from claimgraph._verifiers.premise import Premise
from claimgraph._verifiers.reading import Reading, likeliest

SHIPPED = Path(__file__).with_name("shipped")

# A pass with a smaller part in the verdict is left out of the weights, and so is never read in pieces.
_LEAST_PART = 0.1


def load_head(folder: str | Path, width: int) -> GraphHead:
    """`width` is that of the encoder that it will sit on."""
    manifest = saved.read_manifest(folder, "verifier")
    with saved.reading(folder):
        head = GraphHead(Design(**{**manifest.options, "width": width}))
        head.load_state_dict(load_file(Path(folder) / saved.WEIGHTS))
    return head.eval()


class GraphHeadVerifier:
    def __init__(self, cascade: Cascade, head: GraphHead) -> None:
        self.cascade = cascade
        self.head = head

    @classmethod
    def load(cls, folder: str | Path, cascade: Cascade) -> "GraphHeadVerifier":
        return cls(cascade, load_head(folder, cascade.encoder.width))

    def fits(self, claim: str) -> bool:
        return self.cascade.encoder.fits(claim)

    def verify(self, cases: Sequence[Case]) -> list[Verdict]:
        return self.cascade.follow([(trace.case.claim, self._verdict(trace)) for trace in self.cascade.run(cases)])

    def _verdict(self, trace: Trace) -> Script[Verdict]:
        """The head judges the whole graph, and each document's part of it. The whole decides, short of a conflict."""
        if not trace.passes:
            return decide(trace.case, [], None)
        nodes, documents = as_nodes(trace), by_document(trace.passes)
        graphs = [range(len(trace.passes)), *documents.values()]
        with torch.inference_mode():
            parts = self.head([nodes.only(places) for places in graphs]).double().exp().tolist()
        whole, *sides = (
            _Mixture(trace, [trace.passes[place] for place in places], rows)
            for places, rows in zip(graphs, parts, strict=True)
        )
        if len({side.label for side in sides} - {NOT_ENOUGH_INFO}) > 1:
            stances = []
            for side in sides:
                stances.append((yield from side.reading()))
            return decide(trace.case, stances, None)
        reading = yield from whole.reading()
        labels = {
            document: side.label if side.label == whole.label else NOT_ENOUGH_INFO
            for document, side in zip(documents, sides, strict=True)
        }
        labels |= {key[:2]: whole.label for key, share in reading.shares.items() if share >= _LEAST_PART}
        evidence = cite(trace.case, [reading], labels)
        return Verdict(claim=trace.case.claim, label=whole.label, probabilities=whole.probabilities, evidence=evidence)


class _Mixture:
    """What some passes say together. `rows` has each one's part in the probability of each label."""

    def __init__(self, trace: Trace, passes: Sequence[Pass], rows: Sequence[Sequence[float]]) -> None:
        total = sum(map(sum, rows))
        self.probabilities = {label: sum(row[n] for row in rows) / total for n, label in enumerate(LABELS)}
        self.label = likeliest(self.probabilities)
        parts = [row[LABELS.index(self.label)] / self.probabilities[self.label] for row in rows]
        least = min(_LEAST_PART, max(parts))
        self._trace = trace
        self._parts = [(done, part) for done, part in zip(passes, parts, strict=False) if part >= least]

    def reading(self) -> Script[Reading]:
        shares: dict[Key, float] = defaultdict(float)
        for done, part in self._parts:
            own: Mapping[Key, float] = done.reading.shares
            if self.label != NOT_ENOUGH_INFO:
                own = yield from measured_shares(self._trace, done, self.label)
            for key, share in own.items():
                shares[key] += share * part / sum(part for _, part in self._parts)
        premises = [done.reading.premise for done, _ in self._parts]
        sentences = sorted(distinct(c for premise in premises for c in premise.sentences), key=lambda c: -shares[c.key])
        context = distinct(c for premise in premises for c in premise.context)
        return Reading(Premise("", tuple(sentences), tuple(context)), self.probabilities, dict(shares))
