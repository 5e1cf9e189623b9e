"""A case without one of its sentences."""

from dataclasses import replace

from claimgraph._records import Candidate, Case, Evidence, Key, Passage, Sentence


def key_of(evidence: Evidence) -> Key:
    return evidence.source, evidence.document, evidence.sentence


def without_sentence(case: Case, key: Key) -> Case:
    """It is gone as another sentence's context too, and so is what a second hop found through it."""

    def kept(passage: Passage, sentences: tuple[Sentence, ...]) -> tuple[Sentence, ...]:
        return tuple(own for own in sentences if (passage.source, passage.document, own.number) != key)

    def rebuilt(candidate: Candidate) -> Candidate:
        old = candidate.passage
        passage = replace(old, sentences=kept(old, old.sentences), before=kept(old, old.before))
        bridge = candidate.bridge and rebuilt(candidate.bridge)
        return replace(candidate, passage=passage, position=passage.sentences.index(candidate.sentence), bridge=bridge)

    others = (found for found in case.candidates if key not in (found.key, found.bridge and found.bridge.key))
    return replace(case, candidates=tuple(map(rebuilt, others)))
