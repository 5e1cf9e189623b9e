"""Antecedent selection, by heads and by rules (Clark et al. 2019, section 4.3)."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from claimgraph.studies.coreference.mentions import Mention
from claimgraph.studies.inputs import Maps

BASELINES = ("nearest", "head_match", "sieves")
CANDIDATES = ("mentions", "words")

_Sieve = Callable[[Mention, Mention], bool]


class Anaphor(NamedTuple):
    """A mention, all that come before it in its window, nearest first, and the head words of its antecedents."""

    mention: Mention
    earlier: list[Mention]
    antecedents: list[int]


def anaphors(mentions: Sequence[Mention]) -> Iterator[Anaphor]:
    for mention in mentions:
        earlier = [other for other in reversed(mentions) if other.head < mention.head]
        if antecedents := [other.head for other in earlier if other.entity == mention.entity]:
            yield Anaphor(mention, earlier, antecedents)


def heads_right(anaphor: Anaphor, maps: Maps) -> NDArray[np.bool_]:
    """[CANDIDATES, layers, heads], from word maps: whether the candidate most attended to is an antecedent."""
    own = anaphor.mention.head
    mentions = sorted({other.head for other in anaphor.earlier})
    words = [place for place in range(1, maps.shape[-1] - 1) if place != own]
    chosen = [np.array(places)[maps[:, :, own][..., places].argmax(-1)] for places in (mentions, words)]
    return np.isin(chosen, anaphor.antecedents)


def baselines_right(anaphor: Anaphor) -> list[bool]:
    """In the order of BASELINES. `head_match` is wrong where no earlier mention has the same head word."""
    rules: list[list[_Sieve]] = [[_any], [_same_head], [_same_text, _same_head, Mention.agrees_with, _any]]
    return [_sifted(anaphor, sieves) in anaphor.antecedents for sieves in rules]


def _sifted(anaphor: Anaphor, sieves: Sequence[_Sieve]) -> int | None:
    """The nearest mention that passes the first sieve that any passes."""
    return next((other.head for sieve in sieves for other in anaphor.earlier if sieve(anaphor.mention, other)), None)


def _same_text(mention: Mention, other: Mention) -> bool:
    return mention.text == other.text


def _same_head(mention: Mention, other: Mention) -> bool:
    return mention.word.form.lower() == other.word.form.lower()


def _any(mention: Mention, other: Mention) -> bool:
    return True
