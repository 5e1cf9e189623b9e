"""What the graph head knows of a premise. Saved heads name their signals, so a name must keep its meaning."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from claimgraph.core.records import Case
from claimgraph.evidence.premises import Premise
from claimgraph.evidence.rows import is_misplaced
from claimgraph.models.hub import MULTILINGUAL, READERS, STOCK
from claimgraph.text.context import is_under_subject, passage_texts
from claimgraph.text.normalise import plain
from claimgraph.text.quantities import figures_not_in, quantities
from claimgraph.text.subject import inner_names, subject_terms
from claimgraph.text.terms import terms, terms_of
from claimgraph.verdict.reading import Reading

_SUREST = 1e-5
_READERS = (STOCK, *READERS, MULTILINGUAL)


class Node(NamedTuple):
    """A premise, and each reader's reading of it in the order that they were made."""

    premise: Premise
    readings: Mapping[str, Reading]

    @property
    def last(self) -> Reading:
        return list(self.readings.values())[-1]


class _OfPremise(NamedTuple):
    """Each lies near -1 to 1. None tells how the evidence was given, how much there is, or where a sentence stands.

    The claim's words are lacking if the premise does not have them, and new if the passages around it do not either.
    Across languages only numbers can be.
    """

    joint: float
    rival: float
    named: float
    relevance: float
    gap: float
    length: float
    lacks_words: float
    lacks_nothing: float
    lacks_subject: float
    lacks_names: float
    lacks_numbers: float
    lacks_figure: float
    new_words: float
    new_count: float
    new_name: float
    new_figure: float
    table: float
    worked: float
    misplaced: float
    across: float


class _OfReading(NamedTuple):
    read: float = 0.0
    supports: float = 0.0
    refutes: float = 0.0
    unbacked: float = 0.0
    contradicted: float = 0.0
    needed: float = 0.0
    contradicts: float = 0.0


SIGNALS = (*_OfPremise._fields, *(f"{reader}.{name}" for reader in _READERS for name in _OfReading._fields))


def signals(case: Case, node: Node) -> list[float]:
    readings = (_of_reading(case, node.premise, node.readings.get(reader)) for reader in _READERS)
    return [float(value) for part in (_of_premise(case, node.premise), *readings) for value in part]


def _of_premise(case: Case, premise: Premise) -> _OfPremise:
    claim, best, lead = plain(case.claim), case.candidates[0], premise.sentences[0]
    around = " ".join([*passage_texts(premise.sentences), *(fact.text for fact in premise.facts)])
    wanted, names, held = set(terms(claim)), terms_of(inner_names(claim)), set(terms(premise.text))
    if premise.is_across:
        held |= {term for term in wanted | names | subject_terms(claim) if not term[0].isdigit()}
    new = wanted - held - set(terms(around))
    lacking = figures_not_in(quantities(claim), premise.text)
    relevance = min(max(lead.relevance, _SUREST), 1 - _SUREST)

    def lacks(words: set[str]) -> float:
        return len(words - held) / max(1, len(words))

    return _OfPremise(
        joint=len(premise.documents) > 1,
        rival=lead.document_key != best.document_key,
        named=is_under_subject(claim, lead),
        relevance=math.log(relevance / (1 - relevance)) / 8,
        gap=math.tanh((best.score - lead.score) / 4),
        length=math.log(max(1, len(wanted)) / 8),
        lacks_words=lacks(wanted),
        lacks_nothing=wanted <= held and not premise.is_across,
        lacks_subject=lacks(subject_terms(claim)),
        lacks_names=lacks(names),
        lacks_numbers=lacks({term for term in wanted if term[0].isdigit()}),
        lacks_figure=bool(lacking),
        new_words=len(new) / max(1, len(wanted)),
        new_count=math.log1p(len(new)) / 2,
        new_name=bool(names & new),
        new_figure=bool(figures_not_in(lacking, around)),
        table=any(own.sentence.row for own in premise.sentences[:2]),
        worked=bool(premise.facts),
        misplaced=any(is_misplaced(case, own) for own in premise.sentences[:2]),
        across=premise.is_across,
    )


def _of_reading(case: Case, premise: Premise, reading: Reading | None) -> _OfReading:
    if reading is None:
        return _OfReading()
    supports, refutes, neither = reading.logits
    logits = [supports - neither, refutes - neither]
    if reading.is_tagged:
        logits += reading.in_claim(0, len(case.claim))[:2]
        logits.append(max(reading.in_premise(*span).needed for span in premise.spans))
        logits.append(reading.contradiction(0, len(premise.text)))
    return _OfReading(1.0, *(logit / 5 for logit in logits))
