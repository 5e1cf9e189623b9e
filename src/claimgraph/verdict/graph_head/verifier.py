"""The `graph-head` verifier, as shipped or as `train verifier` saved it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from safetensors.torch import load_file

from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case, Key, Verdict, distinct
from claimgraph.models import saved
from claimgraph.verdict.cascade import Cascade, Pass, Script, Trace, by_itself, read_case
from claimgraph.verdict.decision import cite, decide
from claimgraph.verdict.graph_head.network import Design, GraphHead, as_nodes, by_document
from claimgraph.verdict.graph_head.shares import measured_shares
from claimgraph.verdict.premise import Premise
from claimgraph.verdict.reading import Reading, likeliest
from claimgraph.verdict.selection import named_documents

SHIPPED = Path(__file__).with_name("shipped")
SHIPPED_HEADS = {
    "fast": SHIPPED.with_name("shipped_fast"),
    "balanced": SHIPPED,
    "best": SHIPPED.with_name("shipped_best"),
}

# A pass with a smaller part in the verdict is left out of the weights, and so is never read in pieces.
_LEAST_PART = 0.1
_MOST_DISSENT = 0.9
# More of a possible dissenter is read only if its best sentence gives the opposite label this much.
_LEANS = 0.1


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
        return self.cascade.follow([(case.claim, self._verdict(case)) for case in cases])

    def _verdict(self, case: Case) -> Script[Verdict]:
        """The head judges the whole graph, and each document's part of it. The whole decides, short of a conflict."""
        trace = yield from read_case(case)
        if not trace.passes:
            return decide(trace.case, [], None)
        documents = by_document(trace.passes)
        whole, *sides = self._mixtures(trace, [range(len(trace.passes)), *documents.values()])
        if len({side.label for side in sides} - {NOT_ENOUGH_INFO}) > 1:
            stances = []
            for side in sides:
                stances.append((yield from side.reading()))
            return decide(trace.case, stances, None)
        reading = yield from whole.reading()
        if trace.case.searched and reading.decisive and (dissent := (yield from self._dissent(trace, reading))):
            return decide(trace.case, [reading, _no_clearer(dissent, reading)], None)
        labels = {
            document: side.label if side.label == whole.label else NOT_ENOUGH_INFO
            for document, side in zip(documents, sides, strict=True)
        }
        labels |= {key[:2]: whole.label for key, share in reading.shares.items() if share >= _LEAST_PART}
        evidence = cite(trace.case, [reading], labels)
        return Verdict(claim=trace.case.claim, label=whole.label, probabilities=whole.probabilities, evidence=evidence)

    def _dissent(self, trace: Trace, reading: Reading) -> Script[Reading | None]:
        """A document on the claim's subject that says the opposite when it is judged by itself.

        A page that repeats the claim outranks any other by far, and the head would then discount the subject's own.
        """
        behind = {key[:2] for key, share in reading.shares.items() if share >= _LEAST_PART}
        opposite = REFUTES if reading.label == SUPPORTS else SUPPORTS
        for document in named_documents(trace.case):
            if document[0].document_key in behind:
                continue
            best = yield from by_itself(trace, document[:1])
            if self._whole(best).probabilities[opposite] > _LEANS:
                known = trace._replace(passes=[*trace.passes, *best.passes])
                if (side := self._whole((yield from by_itself(known, document)))).label == opposite:
                    return (yield from side.reading())
        return None

    def _whole(self, trace: Trace) -> "_Mixture":
        return self._mixtures(trace, [range(len(trace.passes))])[0]

    def _mixtures(self, trace: Trace, graphs: Sequence[Sequence[int]]) -> list["_Mixture"]:
        """Each graph is the places of some passes."""
        nodes = as_nodes(trace)
        with torch.inference_mode():
            parts = self.head([nodes.only(places) for places in graphs]).double().exp().tolist()
        return [
            _Mixture(trace, [trace.passes[place] for place in places], rows)
            for places, rows in zip(graphs, parts, strict=True)
        ]


def _no_clearer(dissent: Reading, chief: Reading) -> Reading:
    """Drawn towards even odds until the chief side prevails: a dissenter may be a namesake, so it only flags."""
    ours, theirs = (abs(side.probabilities[SUPPORTS] - side.probabilities[REFUTES]) for side in (dissent, chief))
    kept = min(1.0, _MOST_DISSENT * theirs / ours) if ours else 1.0
    softened = {label: kept * share + (1 - kept) / len(LABELS) for label, share in dissent.probabilities.items()}
    return replace(dissent, probabilities=softened)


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
