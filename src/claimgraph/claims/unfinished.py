"""Which claims of a text that is still being written will stay as they are."""

import re

from claimgraph.claims import shapes
from claimgraph.claims.claims import Claim, Split

# A stop may belong to an abbreviation, and a citation may follow it. Three more words tell.
_WORDS_AFTER = re.compile(r"(?:[^\w\[(]*+(?:[^\W\d]\S*+|\d\S*+|\[[^\]]*+\]|\([^)]*+\))\s){3}")
_STOP = re.compile(r"[.!?…:\n]\S*+\s|\n")
_OPENS_JSON = re.compile(r'^ *(?:\{|\[\s*[{"]|```(?:json)?\s+[{\[])', re.MULTILINE | re.IGNORECASE)
_OPEN_BRACKET = re.compile(r"[\[(][^\])\n]*\Z")


def last_break(text: str, since: int) -> int:
    """The last place after `since` where a sentence may have ended, and enough has followed to tell; or `since`."""
    ends = (stop.end() for stop in _STOP.finditer(text, since))
    return max((end for end in ends if _WORDS_AFTER.match(text, end)), default=since)


def readable(text: str) -> str:
    """The text up to any JSON or reasoning, which is known for that only when it is closed."""
    unclosed = shapes.unclosed_reasoning(text)
    opening = _OPENS_JSON.search(shapes.blanked(text, shapes.reasoning(text)))
    text = text[: min(len(text) if unclosed is None else unclosed, opening.start() if opening else len(text))]
    return _OPEN_BRACKET.sub("", text)


def finished(split: Split) -> list[Claim]:
    """Those that a later sentence follows. Code, references and absences are judged with the whole text."""
    last = max([0, *(own.start for own in split.due), *(own.start for own in split.skipped)])
    return [claim for claim in split.claims if claim.start < last and _WORDS_AFTER.match(split.draft.text, claim.end)]
