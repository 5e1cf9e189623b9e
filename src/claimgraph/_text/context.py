"""What a sentence leaves unsaid: whom "it" stands for, and what its document is about."""

import re
from collections.abc import Sequence

from claimgraph._records import Candidate, Passage, Sentence
from claimgraph._text.normalise import plain
from claimgraph._text.subject import proper_names, refers_back, subject
from claimgraph._text.terms import bare_title, terms

_LONGEST_NAME = 10
_PRONOUN = re.compile(r"\b(?:it|its|him|his|her|them|their)\b")


def antecedent(sentence: Sentence, earlier: Sequence[Sentence]) -> Sentence | None:
    """The nearest earlier sentence of the section that names its subject, if this one has only a pronoun."""
    if not refers_back(sentence.text):
        return None
    named = (other for other in reversed(earlier) if other.heading == sentence.heading and not refers_back(other.text))
    return next(named, None)


def opening_name(title: str, opening: str) -> str:
    """The subject of a document's first sentence, which stands in for a title such as "scan 0042"."""
    words = bare_title(title).split()
    if (words and words[-1] in opening) or refers_back(opening):
        return ""
    return " ".join(subject(opening))


def titles(passage: Passage) -> list[str]:
    """What a claim may call the passage's document."""
    opening = (passage.before or passage.sentences)[0].text
    return [title for title in (bare_title(passage.title), opening_name(passage.title, opening)) if title]


def names(candidate: Candidate) -> list[str]:
    """What the sentence may be about: its title, its heading, and the subjects that it follows."""
    passage, sentence, earlier = candidate.passage, candidate.sentence, candidate.earlier
    found = [passage.title, sentence.heading]
    if previous := antecedent(sentence, earlier):
        found.append(" ".join(subject(previous.text)))
    if opening := opening_in_force(candidate):
        found.append(opening_name(passage.title, opening.text))
    return [name for name in found if name]


def opening_in_force(candidate: Candidate) -> Sentence | None:
    """The document's first sentence, unless this one has turned to something else that it names."""
    earlier = candidate.earlier
    if not earlier:
        return None
    speaker = (antecedent(candidate.sentence, earlier) or candidate.sentence).text
    turned = proper_names(speaker) and not _PRONOUN.search(speaker)
    return None if turned and not any(word in speaker for word in proper_names(earlier[0].text)) else earlier[0]


def held_terms(candidate: Candidate) -> set[str]:
    """The terms of the sentence and of its names."""
    return set(terms("\n".join([*names(candidate), candidate.sentence.text])))


def useful_names(names: Sequence[str], claim: str) -> list[str]:
    """The short names that each add a word of the claim. A file name or a paper's title would only mislead a model."""
    missing = {term for term in terms(claim) if not term.isdecimal()}
    useful = []
    for name in names:
        if is_short(name) and (shared := missing.intersection(terms(name))):
            useful.append(plain(name))
            missing -= shared
    return useful


def is_short(name: str) -> bool:
    return name.count(" ") < _LONGEST_NAME


def labelled(names: Sequence[str], text: str) -> str:
    """The text under the names that it does not open with, as in `Venn mill: It closed in 1950.`"""
    names = [name for name in names if not text.removeprefix("The ").startswith(name.removeprefix("The "))]
    return f"{', '.join(names)}: {text}" if names else text
