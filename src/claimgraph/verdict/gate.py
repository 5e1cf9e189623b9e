"""When a contradiction is no refutation.

NLI models learn from pairs that describe one scene, so they take "The Orwell bridge opened in 1982" to contradict
"The Venn mill opened in 1902". A refutation counts only if the evidence speaks of the claim's subject and time.
"""

import re

from claimgraph.core.records import Candidate
from claimgraph.text.dates import without_days
from claimgraph.text.subject import proper_names, refers_back, subject, subject_terms, verb
from claimgraph.text.terms import terms, terms_of
from claimgraph.text.topic import (
    MANY_WORDS,
    has_other_subject,
    only_subject_differs,
    respelled,
    shared_words,
    speaker,
)
from claimgraph.verdict.premise import Premise

# The ranker's relevance that counts as one more word in common.
_ON_TOPIC = 0.5
_PERIODS = (re.compile(r"1[0-9]{3}|20[0-9]{2}"), re.compile(r"q[1-4]"))
_HAPPENS_ONCE = re.compile(r"\b(?:born|died|founded|built|established|opened|closed|released|published|launched)\b")


def objections(claim: str, premise: Premise) -> tuple[bool, bool, bool]:
    """Whether the premise has another subject, is off the topic, or speaks of another time."""
    best = premise.sentences[0]
    return has_other_subject(claim, best), _is_off_topic(claim, premise), _has_other_time(claim, premise)


def _is_off_topic(claim: str, premise: Premise) -> bool:
    """Whether the premise lacks the claim's subject, and has too little else in common with it."""
    best = premise.sentences[0]
    held, ours = terms_of([premise.text, best.passage.title]), subject_terms(claim)
    if held & ours or respelled(subject(claim), subject(speaker(best))) or only_subject_differs(claim, held):
        return False
    shared = len(shared_words(claim, held))
    if not ours or _could_be_anything(claim, best):
        return not shared and best.relevance < _ON_TOPIC
    # The same verb after another subject is how a sentence on another thing looks.
    needed = MANY_WORDS if verb(claim) == verb(best.sentence.text) else MANY_WORDS - 1
    return shared + (best.relevance >= _ON_TOPIC) < needed


def _could_be_anything(claim: str, candidate: Candidate) -> bool:
    """With no earlier sentence to tell, "it" may be the claim's subject, and "the film" one that the claim names."""
    text = speaker(candidate)
    if candidate.earlier or proper_names(text):
        return False
    has_article = claim.startswith(("The ", "A ", "An "))
    return refers_back(text) or bool(proper_names(claim)) or (text.startswith("The ") and not has_article)


def _has_other_time(claim: str, premise: Premise) -> bool:
    """Whether the claim gives a figure for one year or quarter, and the evidence another figure for another."""
    if _HAPPENS_ONCE.search(claim):
        return False
    ours, theirs = set(terms(without_days(claim))), set(terms(without_days(premise.text)))
    if not _figures(ours) - theirs or not _figures(theirs):
        return False
    periods = ([set(filter(period.fullmatch, side)) for side in (ours, theirs)] for period in _PERIODS)
    return any(mine and others and not mine & others for mine, others in periods)


def _figures(words: set[str]) -> set[str]:
    return {word for word in words if word[0].isdigit() and not _PERIODS[0].fullmatch(word)}
