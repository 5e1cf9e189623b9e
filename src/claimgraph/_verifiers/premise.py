"""The text that the NLI model reads: chosen sentences, each with the context that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimgraph._records import Candidate, Passage, Sentence
from claimgraph._text.context import antecedent, is_short, labelled, opening_in_force, opening_name, useful_names
from claimgraph._text.normalise import plain
from claimgraph._text.subject import refers_back, subject
from claimgraph._text.terms import terms


@dataclass(frozen=True)
class Premise:
    """`sentences` were chosen for what they say, best first; `context` only tells what they are about."""

    text: str
    sentences: tuple[Candidate, ...]
    context: tuple[Candidate, ...]


def build_premise(claim: str, sentences: Sequence[Candidate]) -> Premise:
    """Documents stand in the order of their best sentences, and sentences in their document's order."""
    chosen = {candidate.key: candidate for candidate in sentences}
    context = {found.key: found for c in sentences for found in _context(claim, c) if found.key not in chosen}
    sections: dict[tuple[tuple[str, str], str], list[Candidate]] = {}
    for candidate in (*chosen.values(), *context.values()):
        sections.setdefault((candidate.document_key, candidate.sentence.heading), []).append(candidate)
    parts = []
    for section in sections.values():
        section.sort(key=lambda candidate: candidate.sentence.number)
        text = " ".join(_closed(plain(candidate.sentence.text)) for candidate in section)
        parts.append(labelled(_names(claim, section[0]), text))
    return Premise(" ".join(parts), tuple(chosen.values()), tuple(context.values()))


def _names(claim: str, candidate: Candidate) -> list[str]:
    """Its heading, and its title if that names a part of the claim or is all that tells who "it" is."""
    title, sentence = candidate.passage.title, candidate.sentence
    if candidate.bridge is not None:
        claim = f"{claim} {candidate.bridge.sentence.text}"
    names = useful_names([title], claim)
    if sentence.heading and is_short(sentence.heading):
        names.append(plain(sentence.heading))
    if not names and title and is_short(title) and refers_back(sentence.text) and not candidate.earlier:
        names.append(plain(title))
    return list(dict.fromkeys(names))


def _context(claim: str, candidate: Candidate) -> list[Candidate]:
    """The antecedent, unless a title says as much; and the opening, if only it names what the claim is about."""
    sentence, earlier = candidate.sentence, candidate.earlier
    labels = set(terms(" ".join(_names(claim, candidate))))
    needed: list[Sentence] = []
    previous = antecedent(sentence, earlier)
    if previous and not labels.issuperset(terms(" ".join(subject(previous.text)[-1:]))):
        needed.append(previous)
    missing = set(terms(claim)) - labels - set(terms(" ".join(line.text for line in (sentence, *needed))))
    opening = opening_in_force(candidate)
    if opening and missing.intersection(terms(opening_name(candidate.passage.title, opening.text))):
        needed.append(opening)
    return [_as_candidate(candidate, line) for line in needed]


def _as_candidate(follower: Candidate, sentence: Sentence) -> Candidate:
    passage = follower.passage
    return Candidate(Passage(passage.document, passage.title, passage.source, (sentence,)), 0, follower.score, 0.0)


def _closed(text: str) -> str:
    return text if text.endswith((".", "!", "?", '"', ":")) else f"{text}."
