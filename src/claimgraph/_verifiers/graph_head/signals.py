"""What the default head knows of a pass, besides the encoder's state. Any change here needs the head refitted."""

import math
from typing import NamedTuple

from claimgraph._records import Case
from claimgraph._text.context import held_terms
from claimgraph._text.normalise import plain
from claimgraph._text.subject import inner_names, subject_terms
from claimgraph._text.terms import terms, terms_of
from claimgraph._verifiers.cascade import Pass

_SUREST = 1e-5


class Signals(NamedTuple):
    """Each lies near -1 to 1. None tells of a sentence's place or a document's length, which differ between corpora."""

    supports: float
    refutes: float
    searched: float
    wider: float
    joint: float
    rival: float
    relevance: float
    gap: float
    lacks_words: float
    lacks_nothing: float
    lacks_subject: float
    lacks_names: float
    lacks_numbers: float
    other_subject: float
    off_topic: float
    other_time: float


def signals(case: Case, done: Pass) -> Signals:
    claim, premise, best = plain(case.claim), done.reading.premise, case.candidates[0]
    lead = premise.sentences[0]
    supports, refutes, neither = done.output.logits
    wanted, held = set(terms(claim)), terms_of([premise.text]) | held_terms(lead)
    relevance = min(max(lead.relevance, _SUREST), 1 - _SUREST)
    other_subject, off_topic, other_time = done.objections

    def lacks(words: set[str]) -> float:
        return len(words - held) / max(1, len(words))

    return Signals(
        supports=(supports - neither) / 5,
        refutes=(refutes - neither) / 5,
        searched=case.searched,
        wider=done.step == 2,
        joint=done.step == 3,
        rival=lead.document_key != best.document_key,
        relevance=math.log(relevance / (1 - relevance)) / 8,
        gap=math.tanh((best.score - lead.score) / 4),
        lacks_words=lacks(wanted),
        lacks_nothing=wanted <= held,
        lacks_subject=lacks(subject_terms(claim)),
        lacks_names=lacks(terms_of(inner_names(claim))),
        lacks_numbers=lacks({term for term in wanted if term[0].isdigit()}),
        other_subject=other_subject,
        off_topic=off_topic,
        other_time=other_time,
    )
