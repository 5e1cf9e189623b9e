"""The part that each sentence of a joined premise plays in a label, found by reading each alone."""

from collections.abc import Sequence

from claimgraph.core.records import Candidate, Key
from claimgraph.text.context import held_terms
from claimgraph.text.terms import terms
from claimgraph.verdict.cascade import Pass, Script, Trace
from claimgraph.verdict.premise import build_premise
from claimgraph.verdict.reading import calibrate, with_context

_SETTLES = 0.5
_LEAST = 0.01


def measured_shares(trace: Trace, done: Pass, label: str) -> Script[dict[Key, float]]:
    """Each counts by what it gives alone. If none suffices, those with a word of the claim share the rest.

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
            wanted = set(terms(trace.case.claim))
            related = [bool(wanted & held_terms(sentence)) for sentence in sentences]
            together = (whole - max(parts)) / max(1, sum(related))
            parts = [(part + together) * is_related for part, is_related in zip(parts, related, strict=True)]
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
