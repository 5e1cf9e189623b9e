"""The part that each sentence of a joined premise plays in a label, found by reading the premise in pieces."""

from collections.abc import Sequence

from claimgraph._records import Candidate, Key
from claimgraph._verifiers.cascade import Pass, Script, Trace
from claimgraph._verifiers.premise import build_premise
from claimgraph._verifiers.reading import calibrate, with_context

_SETTLES = 0.5
_LEAST = 0.01


def measured_shares(trace: Trace, done: Pass, label: str) -> Script[dict[Key, float]]:
    """If a sentence settles the claim, each counts by what it gives alone; if none does, by what is lost without it.

    Where the best sentence is known to settle it, nothing is read: the others share what they added to it.
    """
    premise = done.reading.premise
    sentences, pieces = premise.sentences, _Pieces(trace, label)
    if len(sentences) == 1:
        return with_context(premise, [1.0])
    whole, best = yield from pieces.worth([sentences, sentences[:1]])
    if best >= _SETTLES:
        parts = [best, *[(whole - best) / len(sentences[1:])] * len(sentences[1:])]
    else:
        parts = yield from pieces.worth([[sentence] for sentence in sentences])
        if max(parts) < _SETTLES:
            rests = yield from pieces.worth([[c for c in sentences if c is not left] for left in sentences])
            parts = [whole - rest for rest in rests]
    return with_context(premise, [max(part, _LEAST) for part in parts])


class _Pieces:
    """Reads no premise twice, nor one that the cascade has read."""

    def __init__(self, trace: Trace, label: str) -> None:
        self._claim, self._label = trace.case.claim, label
        self._logits = {done.reading.premise.text: done.output.logits for done in trace.passes}

    def worth(self, groups: Sequence[Sequence[Candidate]]) -> Script[list[float]]:
        """The NLI model's probability of the label, from each group of sentences."""
        premises = [build_premise(self._claim, group) for group in groups]
        if new := [premise for premise in premises if premise.text not in self._logits]:
            outputs = yield new
            self._logits |= {premise.text: output.logits for premise, output in zip(new, outputs, strict=True)}
        return [
            calibrate(self._logits[premise.text], searched=False, doubt=0.0, can_refute=True)[self._label]
            for premise in premises
        ]
