"""The `nli` verifier: a cascade of passes of a pretrained NLI model. An easy claim takes one."""

from collections.abc import Generator, Sequence

from claimgraph._encoders.encoder import Encoder
from claimgraph._records import Candidate, Case, Verdict
from claimgraph._text.normalise import plain
from claimgraph._verifiers.decision import decide
from claimgraph._verifiers.gate import can_refute
from claimgraph._verifiers.labels import label_columns
from claimgraph._verifiers.premise import Premise, build_premise
from claimgraph._verifiers.reading import Reading, calibrate
from claimgraph._verifiers.selection import across_documents, covering, documents_to_judge, subject_first, widened

# Each further reading is another chance to be wrong, so it has to be this much clearer, in logits.
_RIVAL_DOUBT = 1.5
_JOINT_DOUBT = 3.0

_Logits = list[list[float]]


class NliVerifier:
    def __init__(self, encoder: Encoder, labels: Sequence[str] | None = None) -> None:
        self.encoder = encoder
        self._columns = label_columns(encoder.name, encoder.labels, labels)

    def verify(self, cases: Sequence[Case]) -> list[Verdict]:
        """Run the cascades side by side, so that the model reads each step of all of them in one batch."""
        cascades = [_cascade(subject_first(case)) for case in cases]
        wanted = {number: next(cascade) for number, cascade in enumerate(cascades)}
        verdicts: dict[int, Verdict] = {}
        while wanted:
            pairs = [(plain(cases[number].claim), premise.text) for number in wanted for premise in wanted[number]]
            logits = iter(self._logits(pairs))
            for number, premises in list(wanted.items()):
                try:
                    wanted[number] = cascades[number].send([next(logits) for _ in premises])
                except StopIteration as finished:
                    verdicts[number] = finished.value
                    del wanted[number]
        return [verdicts[number] for number in range(len(cases))]

    def _logits(self, pairs: Sequence[tuple[str, str]]) -> _Logits:
        """Logits in the order of LABELS, from the window of each premise that says most."""
        return [
            max(([row[column] for column in self._columns] for row in windows), key=lambda row: max(row[:2]) - row[2])
            for windows in self.encoder.logits(pairs, claim_first=False)
        ]


def _cascade(case: Case) -> Generator[list[Premise], _Logits, Verdict]:
    """Yields the premises that it wants read, and is sent their logits."""
    # The best sentence of each relevant document, alone.
    documents = documents_to_judge(case)
    stances = yield from _read(case, [document[:1] for document in documents])

    # More of a document, where its sentence left doubt or left out a part of the claim.
    groups = (
        covering(case.claim, document) if stance.sure else widened(case, document)
        for document, stance in zip(documents, stances, strict=True)
    )
    wider = {number: group for number, group in enumerate(groups) if len(group) > 1}
    for number, reading in zip(wider, (yield from _read(case, list(wider.values()))), strict=True):
        stances[number] = reading

    # Several documents together, where none settles the claim alone.
    joint = None
    if stances and not any(stance.decisive if case.searched else stance.sure for stance in stances):
        group = across_documents(case)
        if len({candidate.document_key for candidate in group}) > 1:
            (joint,) = yield from _read(case, [group], _JOINT_DOUBT if case.searched else 0.0)
            stances = [stance for stance in stances if not stance.decisive or stance.label == joint.label]
    return decide(case, stances, joint)


def _read(
    case: Case, groups: Sequence[Sequence[Candidate]], doubt: float = 0.0
) -> Generator[list[Premise], _Logits, list[Reading]]:
    premises = [build_premise(case.claim, group) for group in groups]
    readings = []
    for premise, logits in zip(premises, (yield premises), strict=True):
        is_rival = premise.sentences[0].document_key != case.candidates[0].document_key
        probabilities = calibrate(
            logits,
            searched=case.searched,
            doubt=doubt + _RIVAL_DOUBT * is_rival,
            can_refute=can_refute(plain(case.claim), premise),
        )
        readings.append(Reading(premise, probabilities))
    return readings
