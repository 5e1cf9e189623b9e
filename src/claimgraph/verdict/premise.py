"""The text that the NLI model reads: chosen sentences, each with the context that it needs."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimgraph.core.records import Candidate, Passage, Sentence
from claimgraph.text.context import antecedent, is_short, labelled, lead_in, names, opening_name, useful_names
from claimgraph.text.normalise import plain
from claimgraph.text.quantities import in_terms_of
from claimgraph.text.subject import refers_back, subject_terms
from claimgraph.text.terms import terms, terms_of
from claimgraph.text.topic import leaves_opening

_TITLE_WORDS = 2
_LONGEST_TITLE = 300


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
        parts.append(labelled(_labels(claim, section[0]), text))
    return Premise(in_terms_of(plain(claim), " ".join(parts)), tuple(chosen.values()), tuple(context.values()))


def _labels(claim: str, candidate: Candidate) -> list[str]:
    """Its heading, and its title if that names a part of the claim or is all that tells who "it" is."""
    title, sentence = candidate.passage.title, candidate.sentence
    if candidate.bridge is not None:
        claim = f"{claim} {candidate.bridge.sentence.text}"
    labels = useful_names([title], claim)
    if not labels and len(terms_of([title]) & terms_of([claim])) >= _TITLE_WORDS and len(title) < _LONGEST_TITLE:
        labels.append(plain(title).rstrip("."))  # A paper's title often states its finding.
    if sentence.heading and is_short(sentence.heading):
        labels.append(plain(sentence.heading))
    if not labels and title and is_short(title) and refers_back(sentence.text) and not candidate.earlier:
        labels.append(plain(title))
    return list(dict.fromkeys(labels))


def _context(claim: str, candidate: Candidate) -> list[Candidate]:
    """Its list's lead-in; its antecedent, unless a title says as much; the opening, if only that names the subject."""
    labels = terms_of(_labels(claim, candidate))
    missing = set(terms(claim)) - labels - set(terms(candidate.sentence.text))
    needed = [governor] if (governor := lead_in(candidate)) else []
    if previous := antecedent(candidate):
        named = subject_terms(previous.text)
        if missing & named or not labels & named:
            needed.append(previous)
    missing -= terms_of(sentence.text for sentence in needed)
    if candidate.earlier and not leaves_opening(claim, candidate):
        opening = candidate.earlier[0]
        name = opening_name(candidate.passage.title, opening.text)
        if name in names(candidate) and missing.intersection(terms(name)):
            needed.append(opening)
    return [_as_candidate(candidate, sentence) for sentence in needed]


def _as_candidate(follower: Candidate, sentence: Sentence) -> Candidate:
    passage = follower.passage
    return Candidate(Passage(passage.document, passage.title, passage.source, (sentence,)), 0, follower.score, 0.0)


def _closed(text: str) -> str:
    return text if text.endswith((".", "!", "?", '"', ":")) else f"{text}."
