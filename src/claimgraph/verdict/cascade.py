"""Which premises a pretrained NLI model reads for a claim. An easy claim takes one pass."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from claimgraph.core.records import Candidate, Case
from claimgraph.models.encoder import Encoder, Output
from claimgraph.text.normalise import plain
from claimgraph.verdict.gate import objections
from claimgraph.verdict.labels import label_columns
from claimgraph.verdict.premise import Premise, build_premise
from claimgraph.verdict.reading import Reading, calibrate, fixed_shares
from claimgraph.verdict.selection import across_documents, covering, documents_to_judge, subject_first, widened

# Each further reading is another chance to be wrong, so it has to be this much clearer, in logits.
_RIVAL_DOUBT = 1.5
_JOINT_DOUBT = 3.0

Result = TypeVar("Result")
Script = Generator[list[Premise], list[Output], Result]
"""Work on one claim. It yields the premises that it wants read, and is sent their outputs."""


@dataclass(frozen=True)
class Pass:
    """One run of the model over one premise.

    Attributes:
        step: 1 for a document's best sentence, 2 for more of a document, 3 for several documents.
        output: The logits are in the order of LABELS.
        objections: The gate's, against a refutation.
        reading: What it says by itself, which steers the cascade.
    """

    step: int
    output: Output
    objections: tuple[bool, ...]
    reading: Reading


class Trace(NamedTuple):
    """All that was read for a case, whose candidates are in the order that the cascade saw them in."""

    case: Case
    passes: list[Pass]


class Cascade:
    def __init__(self, encoder: Encoder, labels: Sequence[str] | None = None) -> None:
        self.encoder = encoder
        self._columns = label_columns(encoder.name, encoder.labels, labels)

    def run(self, cases: Sequence[Case]) -> list[Trace]:
        return self.follow([(case.claim, read_case(case)) for case in cases])

    def follow(self, scripts: Sequence[tuple[str, Script[Result]]]) -> list[Result]:
        """Each claim's result. The scripts advance side by side, so that a step of all of them is one batch."""
        results: dict[int, Result] = {}
        replies: dict[int, list[Output] | None] = dict.fromkeys(range(len(scripts)))
        while replies:
            wanted = {}
            for number, reply in replies.items():
                script = scripts[number][1]
                try:
                    wanted[number] = next(script) if reply is None else script.send(reply)
                except StopIteration as stop:
                    results[number] = stop.value
            outputs = iter(self._read([(scripts[n][0], premise) for n in wanted for premise in wanted[n]]))
            replies = {number: [next(outputs) for _ in premises] for number, premises in wanted.items()}
        return [results[number] for number in range(len(scripts))]

    def _read(self, pairs: Sequence[tuple[str, Premise]]) -> list[Output]:
        """For each claim and premise, the output of the window that says most."""
        texts = [(plain(claim), premise.text) for claim, premise in pairs]
        return [
            max(
                (Output([logits[column] for column in self._columns], state) for logits, state in windows),
                key=lambda output: max(output.logits[:2]) - output.logits[2],
            )
            for windows in self.encoder.read(texts, claim_first=False)
        ]


def read_case(case: Case) -> Script[Trace]:
    return _steps(Trace(subject_first(case), []))


def by_itself(trace: Trace, document: Sequence[Candidate]) -> Script[Trace]:
    """What would have been read if one document were all the evidence. No premise of `trace` is read again."""
    known = {done.reading.premise.text: done.output for done in trace.passes}
    script = _steps(Trace(replace(trace.case, candidates=tuple(document)), []))
    try:
        premises = next(script)
        while True:
            if new := [premise for premise in premises if premise.text not in known]:
                known |= dict(zip((premise.text for premise in new), (yield new), strict=True))
            premises = script.send([known[premise.text] for premise in premises])
    except StopIteration as stop:
        alone: Trace = stop.value
    return alone


def _steps(trace: Trace) -> Script[Trace]:
    case = trace.case
    # The best sentence of each relevant document, alone.
    documents = documents_to_judge(case)
    stances = yield from _read(trace, 1, [document[:1] for document in documents])

    # More of a document, where its sentence left doubt or left out a part of the claim.
    groups = (
        covering(case.claim, document) if stance.sure else widened(case, document, decisive=stance.decisive)
        for document, stance in zip(documents[: case.effort.widened], stances, strict=False)
    )
    wider = {number: group for number, group in enumerate(groups) if len(group) > 1}
    for number, reading in zip(wider, (yield from _read(trace, 2, list(wider.values()))), strict=True):
        stances[number] = reading

    # Several documents together, where none settles the claim alone.
    if stances and not any(stance.decisive if case.searched else stance.sure for stance in stances):
        group = across_documents(case)
        if len({candidate.document_key for candidate in group}) > 1:
            yield from _read(trace, 3, [group])
    return trace


def _read(trace: Trace, step: int, groups: Sequence[Sequence[Candidate]]) -> Script[list[Reading]]:
    premises = [build_premise(trace.case.claim, group) for group in groups]
    outputs = yield premises
    passes = [_make_pass(trace.case, step, *pair) for pair in zip(premises, outputs, strict=True)]
    trace.passes.extend(passes)
    return [done.reading for done in passes]


def _make_pass(case: Case, step: int, premise: Premise, output: Output) -> Pass:
    is_rival = premise.sentences[0].document_key != case.candidates[0].document_key
    doubt = _RIVAL_DOUBT * is_rival + _JOINT_DOUBT * (step == 3 and case.searched)
    against = objections(plain(case.claim), premise)
    probabilities = calibrate(output.logits, searched=case.searched, doubt=doubt, can_refute=not any(against))
    return Pass(step, output, against, Reading(premise, probabilities, fixed_shares(premise)))
