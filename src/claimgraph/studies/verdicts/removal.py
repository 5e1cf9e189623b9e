"""A case with fewer sentences, or with other words in one."""

from dataclasses import replace

from claimgraph.core.records import Candidate, Case, Evidence, Key, Sentence


def key_of(evidence: Evidence) -> Key:
    return evidence.source, evidence.document, evidence.sentence


def without_sentence(case: Case, key: Key) -> Case:
    """It is gone as another sentence's context too, and so is what a second hop found through it."""
    others = (found for found in case.candidates if key not in (found.key, found.bridge and found.bridge.key))
    return replace(case, candidates=tuple(_rebuilt(found, key, None) for found in others))


def only_sentence(case: Case, candidate: Candidate) -> Case:
    """No other is left as its context."""
    passage = replace(candidate.passage, sentences=(candidate.sentence,), before=())
    return replace(case, candidates=(replace(candidate, passage=passage, position=0, bridge=None),))


def reworded(case: Case, key: Key, text: str) -> Case:
    """The sentence keeps its rank."""
    return replace(case, candidates=tuple(_rebuilt(found, key, text) for found in case.candidates))


def _rebuilt(candidate: Candidate, key: Key, text: str | None) -> Candidate:
    def edited(sentences: tuple[Sentence, ...]) -> tuple[Sentence, ...]:
        others = tuple(own for own in sentences if (*candidate.document_key, own.number) != key)
        return others if text is None else tuple(own if own in others else own._replace(text=text) for own in sentences)

    old = candidate.passage
    passage = replace(old, sentences=edited(old.sentences), before=edited(old.before))
    position = [own.number for own in passage.sentences].index(candidate.sentence.number)
    bridge = candidate.bridge and _rebuilt(candidate.bridge, key, text)
    return replace(candidate, passage=passage, position=position, bridge=bridge)
