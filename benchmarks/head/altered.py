"""Spoils a supported claim by a rule. Chatbots seldom err in these ways, and writers often do."""

import random
import re
from collections.abc import Sequence

from claimgraph.core.records import Case
from claimgraph.text.context import passage_texts
from claimgraph.text.subject import inner_names
from claimgraph.text.terms import terms_of
from claimgraph.text.verbs import AUXILIARY, FINITE

_PAIRS = """
    before:after more:less high:low higher:lower highest:lowest increase:decrease increased:decreased first:last
    large:small larger:smaller open:closed opened:closed won:lost good:bad best:worst positive:negative early:late
    praised:criticized friendly:rude hot:cold warm:cool always:never with:without add:remove above:below old:new
    north:south east:west rose:fell bought:sold many:few long:short inside:outside accepted:rejected men:women
    father:mother son:daughter husband:wife began:ended improve:worsen reduce:raise free:costly died:survived
"""
_OPPOSITES = {a: b for pair in _PAIRS.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}


def altered(case: Case, strangers: Sequence[str], draw: random.Random) -> str | None:
    """`strangers` are claims about other sources."""
    claim, source = case.claim, " ".join(passage_texts(case.candidates))
    stranger = draw.choice(strangers)
    choices = [_renamed(claim, source, draw), _negated(claim), _reversed(claim, draw), _extended(claim, stranger)]
    return draw.choice([choice for choice in choices if choice] or [None])


def _renamed(claim: str, source: str, draw: random.Random) -> str | None:
    ours = [name for name in inner_names(claim) if name in source]
    theirs = [name for name in inner_names(source) if terms_of([name]) and not terms_of([name]) & terms_of([claim])]
    return claim.replace(draw.choice(ours), draw.choice(theirs)) if ours and theirs else None


def _negated(claim: str) -> str | None:
    changed = re.sub(rf"\b({AUXILIARY}) (not )?", lambda m: f"{m[1]} {'' if m[2] else 'not '}", claim, count=1)
    return changed if changed != claim else None


def _reversed(claim: str, draw: random.Random) -> str | None:
    words = [word for word in re.findall(r"\b[a-z]+\b", claim) if word in _OPPOSITES and word != "with"]
    word = draw.choice(words or [""])
    return re.sub(rf"\b{word}\b", _OPPOSITES[word], claim, count=1) if word else None


def _extended(claim: str, stranger: str) -> str | None:
    clause = re.search(rf" ({FINITE}(?: [\w'-]+){{3,8}})(?:[,.]| and )", stranger)
    return f"{claim.rstrip('.')} and {clause[1]}." if clause else None
