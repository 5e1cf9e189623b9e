"""What the graph head knows of a pass, besides the encoder's state. Saved heads rest on these: only add to them."""

import math
import re
from typing import NamedTuple

from claimgraph.core.records import Case
from claimgraph.text.context import held_terms
from claimgraph.text.normalise import plain
from claimgraph.text.subject import inner_names, subject_terms
from claimgraph.text.terms import terms, terms_of
from claimgraph.text.topic import shared_words
from claimgraph.verdict.cascade import Pass

_SUREST = 1e-5
_NEGATED = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b")
_ROUNDED = re.compile(r"\b(?:about|around|roughly|approximately|nearly|almost|some)\s\W?\d", re.IGNORECASE)
_SWEEPING = re.compile(r"\b(?:only|all|every|always|solely|exclusively)\b", re.IGNORECASE)
_HEDGED = re.compile(r"\b(?:may|might|could|possibly|perhaps|claim(?:s|ed)|alleg\w+|rumou?r\w*|reportedly|denie[sd])\b")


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


def is_left_alone(case: Case, done: Pass) -> bool:
    """Whether the gate objects to a sentence with hardly a word of the claim, or the verdict turns on a small word.

    There a correction would follow shared words, what the model knows of the world, or the habits of FEVER's claims.
    """
    claim, text = case.claim, done.reading.premise.sentences[0].sentence.text
    is_overstated = any(
        pattern.search(strong) and not pattern.search(weak)
        for pattern, strong, weak in ((_SWEEPING, claim, text), (_HEDGED, text, claim))
    )
    is_unrelated = any(done.objections) and len(shared_words(plain(claim), terms_of([text]))) < 2
    return is_unrelated or is_overstated or bool(_NEGATED.search(claim) or _ROUNDED.search(claim))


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
