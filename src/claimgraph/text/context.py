"""What a sentence leaves unsaid: whom "it" stands for, which list it is in, and what its document is about."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from claimgraph.core.records import Candidate, Passage, Sentence
from claimgraph.text.normalise import plain
from claimgraph.text.subject import inner_names, proper_names, refers_back, row_key, subject, subject_terms
from claimgraph.text.terms import bare_title, terms, terms_of

_LONGEST_NAME = 10
_LONGEST_ITEM = 4
_REACH = 2
_SPEAKER = re.compile(r"\**((?:[A-Z][\w.'-]* ){0,3}[A-Z\d][\w'-]*)(?: \([^()]{1,40}\))?\**:")
_BULLET = re.compile(r"[-*•–]\s|\(?\w{1,2}[.)]\s")


def antecedent(candidate: Candidate) -> Sentence | None:
    """The nearest earlier sentence of the section that names its subject, if this one has only a pronoun."""
    sentence = candidate.sentence
    if not refers_back(sentence.text):
        return None
    section = (other for other in reversed(candidate.earlier) if other.heading == sentence.heading)
    nearest = list(islice((other for other in section if not refers_back(other.text)), _REACH))
    # In "The museum is in York. Entry is free. It holds maps.", "it" is the museum.
    definite = [other for other in nearest if other.text.startswith("The ") or inner_names(other.text)]
    return next(iter(definite + nearest if _is_it(sentence) else nearest), None)


def _is_it(sentence: Sentence) -> bool:
    return subject(sentence.text)[0].lower() in ("it", "its")


def owner(candidate: Candidate) -> str:
    """What a table's row, or a sentence that opens with "it", is about; empty for any other."""
    previous = antecedent(candidate)
    if previous and _is_it(candidate.sentence) and proper_names(previous.text):
        return " ".join(subject(previous.text))
    return row_key(candidate.sentence.text)


def lead_in(candidate: Candidate) -> Sentence | None:
    """The line such as "We do not accept:" that governs an item of a list, or the question that a sentence answers."""
    follower = candidate.sentence
    for other in candidate.earlier[-1:]:
        if other.text.endswith("?") and other.heading == follower.heading and not is_lead_in(follower.text):
            return other
    for other in reversed(candidate.earlier) if _is_item(follower.text) else ():
        if other.heading != follower.heading:
            break
        if is_lead_in(other.text):
            return None if other.text.endswith("?") else other
        if not _is_item(other.text):
            break
    return None


def speaker(candidate: Candidate) -> str:
    """Who said or sent it, or else the name before the colon that opens its paragraph, as in a transcript."""
    follower = candidate.sentence
    if follower.speaker:
        return follower.speaker
    for other in reversed(candidate.earlier):
        if _SPEAKER.match(follower.text) or other.number + 1 < follower.number or other.end + 1 < follower.start:
            break
        follower = other
    name = _SPEAKER.match(follower.text)
    return name[1] if name else ""


def is_lead_in(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "?"))


def _is_item(text: str) -> bool:
    is_fragment = text[-1] not in '.!?"”)' or text[0].islower() or text.count(" ") < _LONGEST_ITEM
    return not is_lead_in(text) and (is_fragment or bool(_BULLET.match(text)))


@lru_cache(maxsize=256)
def opening_name(title: str, opening: str) -> str:
    """The subject of a document's first sentence, which stands in for a title such as "scan 0042"."""
    words = bare_title(title).split()
    if (words and len(words[-1]) > 2 and words[-1][0].isupper() and words[-1] in opening) or refers_back(opening):
        return ""
    return " ".join(subject(opening))


def titles(passage: Passage) -> list[str]:
    """What a claim may call the passage's document."""
    opening = (passage.before or passage.sentences)[0].text
    return list(dict.fromkeys(filter(None, (bare_title(passage.title), opening_name(passage.title, opening)))))


def names_subject(claim: str, names: Sequence[str]) -> bool:
    """Whether the claim holds all of one of the names, and has that for its subject."""
    wanted, about = set(terms(claim)), subject_terms(claim)
    return any(own and own <= wanted and (own <= about or about <= own) for own in map(set, map(terms, names)))


def is_under_subject(claim: str, candidate: Candidate) -> bool:
    """Whether the sentence's document or section is about the claim's subject."""
    return names_subject(claim, [*titles(candidate.passage), candidate.sentence.heading])


def local_names(candidate: Candidate) -> list[str]:
    """What the sentence stands under: its heading, speaker and list, and whatever its pronoun may mean."""
    found = [candidate.sentence.heading, candidate.sentence.speaker]
    if governor := lead_in(candidate):
        found.append(governor.text.rstrip(":*_"))
    if previous := antecedent(candidate):
        found.append(" ".join(subject(previous.text)))
        if not proper_names(previous.text) or _is_it(candidate.sentence):
            found += inner_names(previous.text)[:2]
    return [name for name in found if name]


def names(candidate: Candidate) -> list[str]:
    """All that the sentence may be about. The opening counts until the text turns to something else that it names."""
    title, earlier = candidate.passage.title, candidate.earlier
    found = [title, *local_names(candidate)]
    if earlier and (name := opening_name(title, earlier[0].text)):
        previous = antecedent(candidate)
        others = proper_names(previous.text) if previous else []
        if not others or any(word in earlier[0].text for word in others):
            found.append(name)
    return [name for name in found if name]


def held_terms(candidate: Candidate) -> set[str]:
    """The terms of the sentence and of its names."""
    return terms_of([*names(candidate), candidate.sentence.text])


def passage_texts(candidates: Sequence[Candidate]) -> Iterator[str]:
    """The whole passages in which the candidates were found, with their titles and headings."""
    whole = {(c.document_key, c.passage.sentences[-1].number): c.passage for c in candidates}
    for passage in whole.values():
        sentences = passage.before + passage.sentences
        yield plain(" ".join([passage.title, *{s.heading: None for s in sentences}, *(s.text for s in sentences)]))


def useful_names(names: Sequence[str], claim: str) -> list[str]:
    """The short names that each add a word of the claim. A file name would only mislead a model."""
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
