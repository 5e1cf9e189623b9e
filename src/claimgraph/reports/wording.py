"""What the HTML, CSV and ClaimReview outputs call a verdict and its sources."""

import re
from pathlib import Path

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Verdict

OUTCOMES = {
    "supported": "Supported",
    "refuted": "Refuted by these sources",
    "unsettled": "Not enough info",
    "conflict": "Sources conflict",
    "unchecked": "Could not check",
}
"""Each claim has one outcome. Unlike a label, it tells a conflict and a failure apart from the rest."""

LABEL_OUTCOMES = {SUPPORTS: "supported", REFUTES: "refuted", NOT_ENOUGH_INFO: "unsettled"}

_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)
_WIKIPEDIA_ADDRESS = re.compile(r"https?://(?:[\w-]+\.)*wikipedia\.org/", re.IGNORECASE)
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_CONTROL_PICTURES = 0x2400


def outcome(verdict: Verdict) -> str:
    if verdict.label is None:
        return "unchecked"
    return "conflict" if verdict.conflict else LABEL_OUTCOMES[verdict.label]


def is_web_address(source: str) -> bool:
    return bool(_WEB_ADDRESS.fullmatch(source))


def is_wikipedia_address(source: str) -> bool:
    return bool(_WIKIPEDIA_ADDRESS.match(source))


def short_source(source: str) -> str:
    """A file's path from the working folder, if it lies below it. Reports are passed on to other people."""
    path = Path(source)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else source


def percent(share: float) -> str:
    """Never rounded to a certainty."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def visible(text: str) -> str:
    """The text with a symbol for each control character and lone surrogate. Tabs and line ends stay."""
    return _INVISIBLE.sub(lambda match: chr(_CONTROL_PICTURES + ord(match[0])) if match[0] < " " else "\ufffd", text)
