"""Which sentences a broad reading joins."""

from claimgraph.core.records import MAX_EVIDENCE, Candidate, Case, distinct
from claimgraph.text.context import held_terms
from claimgraph.text.terms import terms

_FEWEST_SENTENCES = 3
_MOST_CHARACTERS = 1100


def gathered(case: Case) -> list[Candidate]:
    """The best sentence, then each that adds most of the claim's words, then the next best."""
    ranked = [candidate for candidate in case.candidates if not candidate.bridge]
    passages = dict.fromkeys(candidate.passage for candidate in ranked)
    others = (Candidate(p, n, ranked[-1].score, 0.0) for p in passages for n in range(len(p.sentences)))
    wanted = set(terms(case.claim))
    pool = [(c, wanted & held_terms(c)) for c in distinct([*case.candidates, *(() if case.searched else others)])]
    chosen: list[Candidate] = []
    missing, room = wanted, _MOST_CHARACTERS
    while pool and len(chosen) < MAX_EVIDENCE:
        best, held = max(pool, key=lambda pair: len(pair[1] & missing)) if chosen else pool[0]
        if not held & missing and len(chosen) >= _FEWEST_SENTENCES:
            break
        chosen.append(best)
        missing, room = missing - held, room - len(best.sentence.text)
        pool = [pair for pair in pool if pair[0] is not best and len(pair[0].sentence.text) <= room]
    return chosen
