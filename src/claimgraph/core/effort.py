"""How much is read for a claim whose evidence was searched for. The values were chosen on FEVER's paper_dev."""

import math
from dataclasses import dataclass

RIVAL_SHARE = 0.6
"""The least share of a claim's words that a sentence on its subject must hold to count as another source."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    """The defaults hold nothing back.

    Attributes:
        needs_name: Whether it holds only where the claim names the best sentence's document. Without a name to go
            by, as among papers or reports, the lexical order is less sure, and nothing is held back.
        most_ranked: How many of the lexically best sentences the ranker reads.
        lexical_gap: How close to the very best those must be.
        seeks_rivals: Whether it also reads the best sentence of each document that might disagree.
        settling: If it finds none this relevant, it reads all the others too.
        hops: Whether the best sentences start a second hop.
        fill_gap: Where a sentence says nothing, the verifier adds those that the ranker puts this close to it.
        filled: How many sentences it fills a premise up to.
        widened: Of how many documents it reads more than the best sentence. None is all.
    """

    needs_name: bool = False
    most_ranked: float = math.inf
    lexical_gap: float = math.inf
    seeks_rivals: bool = True
    settling: float = 0.0
    hops: bool = True
    fill_gap: float = 8.0
    filled: int = 3
    widened: int | None = None


THOROUGH = Effort()
EFFORTS = {
    "fast": Effort(most_ranked=2, lexical_gap=0.5, seeks_rivals=False, hops=False, widened=0),
    "balanced": Effort(
        needs_name=True, most_ranked=3, lexical_gap=1.5, settling=0.5, fill_gap=1.5, filled=2, widened=1
    ),
    "best": THOROUGH,
}
