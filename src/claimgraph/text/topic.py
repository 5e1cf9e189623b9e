"""Whether a sentence is about the claim's subject, or about something like it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from claimgraph.core.records import Candidate
from claimgraph.text.context import antecedent, local_names
from claimgraph.text.normalise import plain
from claimgraph.text.subject import inner_names, proper_names, refers_back, row_key, subject, subject_terms, verb
from claimgraph.text.terms import terms, terms_of

MANY_WORDS = 3

# Words by which a text calls its own subject again, and words that vary between spellings of one name.
_STAND_INS = "company firm business group organisation organization team club band building site project product"
_STAND_INS += " device film movie show series album song book novel game city town country author study"
_NAME_TRIMMINGS = "mr mrs ms dr prof professor sir dame president mayor inc corp corporation co company ltd plc llc"
_GENERIC, _TRIMMINGS = frozenset(terms(_STAND_INS)), frozenset(terms(_NAME_TRIMMINGS))
_OBJECT_PRONOUN = re.compile(r"\b(?:it|its|he|him|his|she|her|they|them|their)\b")
_PLACE = re.compile(r"\b(?:in|at|from|on|to|near|with|for)(?: the)?(?: [A-Z][\w'-]*)+")


def has_other_subject(claim: str, candidate: Candidate) -> bool:
    """Whether the sentence lacks the claim's subject and plainly has another."""
    text = plain(candidate.sentence.text)
    near = [speaker(candidate), text, *local_names(candidate)]
    held = terms_of([*near, candidate.passage.title])
    if row_key(text):
        first_name = terms_of((_names(claim) or inner_names(claim))[:1])
        if first_name and not first_name & held:
            return True
    missing = subject_terms(claim) - held - _TRIMMINGS - respelled(subject(claim), subject(near[0]))
    if not missing or only_subject_differs(claim, held):
        return False
    if _has_sibling(claim, candidate, missing):
        return True
    has_little_in_common = len(shared_words(claim, held)) < MANY_WORDS
    if candidate.earlier and has_little_in_common and not held & subject_terms(claim):
        return leaves_opening(claim, candidate) or _has_other_name(claim, candidate, missing)
    return _has_other_name(claim, candidate, missing) and (has_little_in_common or verb(claim) == verb(text))


def _has_other_name(claim: str, candidate: Candidate, missing: set[str]) -> bool:
    ours, theirs = terms_of(_names(claim)) - _TRIMMINGS, terms_of(_names(speaker(candidate))) - set(terms(claim))
    return bool(ours and ours <= missing and theirs)


def leaves_opening(claim: str, candidate: Candidate) -> bool:
    """Whether the sentence has a subject of its own: "The school closed" does not go on about the mill."""
    text = speaker(candidate)
    known = terms_of([claim, candidate.earlier[0].text, candidate.passage.title]) | _GENERIC
    is_known = any(word.endswith(term) for term in subject_terms(text) for word in known)  # "footbridge", "bridge"
    return not is_known and not refers_back(text) and not _OBJECT_PRONOUN.search(text)


def only_subject_differs(claim: str, held: set[str]) -> bool:
    """A sentence on Berlin refutes "Paris is the capital of Germany": all else is there, and it names something.

    A place does not count, since many can be born in one town.
    """
    rest = set(terms(claim)) - subject_terms(claim)
    return rest <= held and bool(rest & terms_of(inner_names(_PLACE.sub("", claim))))


def speaker(candidate: Candidate) -> str:
    """The sentence that names this one's subject: itself, or its antecedent."""
    return plain((antecedent(candidate) or candidate.sentence).text)


def shared_words(claim: str, held: set[str]) -> set[str]:
    return {term for term in held.intersection(terms(claim)) if not term.isdecimal()}


def respelled(ours: Sequence[str], theirs: Sequence[str]) -> set[str]:
    """Our terms that are theirs in another form: Chris for Christopher, D. for Delano, United Kingdom for UK."""
    ours, theirs = ([word for word in side if word[0].isupper()] for side in (ours, theirs))
    if _initials(ours) in theirs or _initials(theirs) in ours:
        return terms_of(ours)
    others = terms_of(theirs) - terms_of(ours)
    return {
        term
        for term in terms_of(ours)
        for other in others
        if (term + other).isalpha() and (other.startswith(term) or term.startswith(other))
    }


def _initials(words: Sequence[str]) -> str:
    return "".join(word[0] for word in words)


def _has_sibling(claim: str, candidate: Candidate, missing: set[str]) -> bool:
    """The Derby plant is not the Hull plant: a word of the claim's subject stands beside another than its own."""
    wanted = set(terms(claim)) | _TRIMMINGS
    phrases = [" ".join(subject(speaker(candidate))), candidate.sentence.heading, candidate.passage.title]
    theirs = [pair for phrase in phrases if phrase.count(" ") < 8 for pair in pairwise(terms(phrase))]
    return any(
        (ours[0] in missing and ours[1] == other[1] and other[0] not in wanted)
        or (ours[1] in missing and ours[0] == other[0] and other[1] not in wanted)
        for ours in pairwise(terms(" ".join(subject(claim))))
        for other in theirs
    )


def _names(sentence: str) -> list[str]:
    """The names in the subject. One word with a capital that is no plural passes for one here."""
    words = subject(sentence)
    is_bare = len(words) == 1 and words[0][0].isupper() and not words[0].endswith("s") and not refers_back(sentence)
    return list(words) if is_bare else proper_names(sentence)
