"""Turns "The documents don't mention a late fee" into a claim that holds if they do."""

import re

from claimgraph.claims.framing import CONTEXT

_ABOUT = r"(?:on|about|of|regarding|concerning|to|for|as to|related to|that (?:says?|shows?|covers?))"
_INFORMATION = r"(?:any |enough |sufficient |an? |the )?(?:\w+ )?(?:information|info|details?|mention|reference|guidance|data|indication|record|word)"
_SOURCES = (
    rf"(?:{CONTEXT}|(?:the|these|those|this|your|our|my|any of the|what) (?:[\w'-]+ ){{0,3}}?"
    r"(?:files?|docs|documentation|materials?|notes|records|results|knowledge base|extracts?|given|shared|have|"
    r"passages?|contexts?|documents?|sources?|texts?|articles?|excerpts?|snippets?)"
    r"(?: (?:you|I|we)(?:'ve)?(?: \w+){1,3}| provided| given| available| supplied| here)?)"
)
_WHERE = re.compile(rf",? ?\b(?:anywhere )?(?:in|from|within|by|among|across) {_SOURCES}(?:,|\b)", re.IGNORECASE)
_NOT = r"(?:n't| not| never|not)"
_THING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:no|(?:is|are|was|were){_NOT}) {_INFORMATION}(?: (?:is|was|are|were))?(?: \w+(?:ed|en|able)| made)? {_ABOUT} (?P<thing>.+)",
        rf"\b(?:silent|unclear|nothing|anything)(?: (?:is|was) \w+| says?)? {_ABOUT} (?P<thing>.+)",
        rf"^No (?P<thing>.+?) (?:is|are|was|were|appears?|has been|have been)\b(?: \w+){{0,2}}$",
        rf"^(?!It\b|There\b|I\b)(?P<thing>.+?) (?:(?:is|are|was|were){_NOT}(?: \w+ly)? \w+|do(?:es)?{_NOT} (?:appear|come up)|go(?:es)? un\w+|(?:is|are) (?:missing|absent|left out))$",
        rf"(?:{_NOT}|\bunable to|\bfails? to|\b(?:none|neither|nothing|nowhere)(?: of {_SOURCES}| do(?:es)? {_SOURCES}| \w+(?= \w+s ))?)"
        rf"(?: \w+ly| seem to| appear to| able to)? \w+(?: (?:out|into|on|about|to|us|me|you)\b)?(?: {_INFORMATION} {_ABOUT})? (?P<thing>.+)",
        rf"\b(?:no|omits?|lacks?|leaves? out)(?: {_INFORMATION} {_ABOUT})? (?P<thing>.+)",
    )
]
_POINTS_BACK = re.compile(
    r"(?:(?:an? |the |any |enough )?(?:answer|information|details?)(?: to answer| to| on| about)? ?)?"
    r"(?:(?:that|this|it|your|the)(?: (?:specific |particular )?(?:information|question|detail|point|topic|one))?)?",
    re.IGNORECASE,
)


def absent_thing(sentence: str, question: str) -> str:
    """What the sentence says that the sources lack. Where it only points back, that is what the question asks."""
    words = _WHERE.sub("", sentence).strip(" .!")
    words = re.split(r",? (?:so|sorry|unfortunately|I'm afraid|at all|anywhere)\b(?<!^so)", words)[0] or words
    thing = next((match["thing"] for pattern in _THING if (match := pattern.search(words))), "")
    return question if _POINTS_BACK.fullmatch(thing) else thing
