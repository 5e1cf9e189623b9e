"""When a contradiction is no refutation.

NLI models learn from pairs that describe one scene, so they take "The Orwell bridge opened in 1982" to contradict
"The Venn mill opened in 1902". A refutation counts only if the evidence speaks of the claim's subject and time.
"""

import re
from collections.abc import Iterable

from claimgraph._records import Candidate
from claimgraph._text.context import antecedent, held_terms
from claimgraph._text.dates import without_days
from claimgraph._text.normalise import plain
from claimgraph._text.subject import proper_names, refers_back, subject
from claimgraph._text.terms import terms
from claimgraph._verifiers.premise import Premise

# The ranker's relevance below which a sentence that lacks the claim's subject is about something else.
_ON_TOPIC = 0.5
_MANY_WORDS = 3
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_INNER_NAME = re.compile(r"(?<= )[A-Z][\w'-]*")


def can_refute(claim: str, premise: Premise) -> bool:
    best = premise.sentences[0]
    return not (has_other_subject(claim, best) or _is_off_topic(claim, premise) or _has_other_time(claim, premise))


def has_other_subject(claim: str, candidate: Candidate) -> bool:
    """Whether the sentence lacks the claim's subject and plainly has another."""
    speaker = _speaker(candidate)
    held, wanted = held_terms(candidate).union(terms(speaker)), set(terms(claim))
    ours, theirs = subject(claim), subject(speaker)
    missing, foreign = _terms(ours) - held, _terms(theirs) - wanted
    if not missing or not foreign or _only_subject_differs(claim, held):
        return False
    # The Venn bridge is not the Venn mill, nor John Brown John Smith.
    if len(ours) == len(theirs) and _terms(ours) & _terms(theirs):
        return True
    our_names = _terms(proper_names(claim))
    both_named = bool(our_names and our_names <= missing and _terms(proper_names(speaker)) & foreign)
    return both_named and len(_shared_words(claim, held)) < _MANY_WORDS


def _is_off_topic(claim: str, premise: Premise) -> bool:
    """Whether the premise lacks the claim's subject, and has too little else in common with it."""
    best = premise.sentences[0]
    held = held_terms(best).union(terms(premise.text))
    if held & _terms(subject(claim)) or _only_subject_differs(claim, held):
        return False
    shared = len(_shared_words(claim, held))
    if refers_back(claim) or _could_be_anything(claim, best):
        return not shared and best.relevance < _ON_TOPIC
    return shared + (best.relevance >= _ON_TOPIC) < _MANY_WORDS


def _could_be_anything(claim: str, candidate: Candidate) -> bool:
    """With no earlier sentence to tell, "it" may be the claim's subject, and "the film" one that the claim names."""
    speaker = _speaker(candidate)
    if candidate.earlier or proper_names(speaker):
        return False
    has_article = claim.startswith(("The ", "A ", "An "))
    return refers_back(speaker) or bool(proper_names(claim)) or (speaker.startswith("The ") and not has_article)


def _only_subject_differs(claim: str, held: set[str]) -> bool:
    """A sentence on Berlin refutes "Paris is the capital of Germany": all else is there, and it names something."""
    rest = set(terms(claim)) - _terms(subject(claim))
    return rest <= held and bool(rest & _terms(_INNER_NAME.findall(claim)))


def _speaker(candidate: Candidate) -> str:
    return plain((antecedent(candidate.sentence, candidate.earlier) or candidate.sentence).text)


def _shared_words(claim: str, held: set[str]) -> set[str]:
    return {term for term in held.intersection(terms(claim)) if not term.isdecimal()}


def _has_other_time(claim: str, premise: Premise) -> bool:
    """Whether the claim gives a figure for one year, and the evidence another figure for another year."""
    ours, theirs = _numbers(claim), _numbers(premise.text)
    years, their_years = ({number for number in side if _YEAR.fullmatch(number)} for side in (ours, theirs))
    return bool(years and their_years and not years & theirs and ours - years - theirs and theirs - their_years)


def _numbers(text: str) -> set[str]:
    return {term for term in terms(without_days(text)) if term[0].isdigit()}


def _terms(texts: Iterable[str]) -> set[str]:
    return set(terms(" ".join(texts)))
