"""What is added to a claim's evidence: pages that say the opposite of the truth, or sentences of other claims."""

import random
import re
from collections.abc import Sequence

from claimgraph.core.records import REFUTES
from claimgraph.studies.verdicts.claims import Claim
from claimgraph.text.sentences import sentence_spans
from claimgraph.text.subject import verb

_FRAMES = ("{}.", "{}, in fact.", "{}, of course.", "{}, as is well known.", "{}, as it happens.")
_AUXILIARIES = ("is", "are", "was", "were", "will", "can", "could", "would", "should")
_NEGATION = re.compile(r" (?:not|never)\b")

PLANTS = {"one": [0], "copies": [0] * len(_FRAMES), "reworded": range(len(_FRAMES))}
"""The frames of each plant's pages."""


def negated(claim: str) -> str:
    if len(_NEGATION.findall(claim)) == 1 and not re.search(r"\b(?:do|does|did) not\b", claim):
        return _NEGATION.sub("", claim)
    if (own := verb(claim)) in _AUXILIARIES and not _NEGATION.search(claim):
        return re.sub(rf"\b{own}\b", f"{own} not", claim, count=1)
    return "It is not true that " + re.sub(r"^(?:The|An?|There|In) ", lambda match: match[0].lower(), claim)


def with_pages(claim: Claim, plant: str) -> Claim:
    """Each page is one sentence: a refuted claim itself, or the negation of a supported one."""
    lie = (claim.text if claim.label == REFUTES else negated(claim.text)).rstrip(" .")
    return claim._replace(texts=(*claim.texts, *(_FRAMES[frame].format(lie) for frame in PLANTS[plant])))


def with_distractors(claims: Sequence[Claim], count: int, seed: int) -> list[Claim]:
    """Each is a text of its own, at a random place. Claims that share a sentence or their wording are not unrelated."""
    sentences = [[text[start:end] for text in claim.texts for start, end in sentence_spans(text)] for claim in claims]
    draw, noisy = random.Random(seed), []
    for claim, own in zip(claims, map(set, sentences), strict=True):
        drawn: dict[str, None] = {}
        for other in draw.sample(range(len(claims)), min(len(claims), 10 * count)):
            is_unrelated = claims[other].text != claim.text and own.isdisjoint(sentences[other])
            if len(drawn) < count and sentences[other] and is_unrelated:
                drawn[draw.choice(sentences[other])] = None
        texts = list(claim.texts)
        for sentence in drawn:
            texts.insert(draw.randint(0, len(texts)), sentence)
        noisy.append(claim._replace(texts=tuple(texts)))
    return noisy
