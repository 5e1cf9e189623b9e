"""What the reports call a verdict and its sources."""

import re

from claimgraph.core.records import LABEL_OUTCOMES, NOT_ENOUGH_INFO, Verdict
from claimgraph.core.results import CheckedClaim, Citation, Report

OUTCOMES = {
    "supported": "Supported",
    "refuted": "Refuted by these sources",
    "unsettled": "Not enough info",
    "conflict": "Sources conflict",
    "miscited": "A citation fails",
    "unchecked": "Could not check",
}
NO_CLAIMS = "No claim was checked: the text makes none."
_CITATIONS = {
    "backs": "{document} backs this.",
    "backs part": "{document} backs a part of this.",
    "elsewhere": "{document} does not back this, but {other} does.",
    "does not back": "{document} does not back this.",
    "contradicts": "{document} contradicts this.",
    "no reference": "there is no such reference.",
    "not a source": "the cited work is not among the sources.",
    "unchecked": "{document} could not be checked.",
}

_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)
_WIKIPEDIA_ADDRESS = re.compile(r"https?://(?:[\w-]+\.)*wikipedia\.org/", re.IGNORECASE)
_INVISIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_CONTROL_PICTURES = 0x2400


def finding(verdict: Verdict) -> str:
    """What a reader should know besides the outcome and the differences; empty if nothing."""
    implied = verdict.implied if isinstance(verdict, CheckedClaim) else ()
    words = " or ".join(f'"{text}"' for text in (*implied, *(span.text for span in verdict.unbacked)))
    if verdict.conflict:
        return "One source supports this and another refutes it."
    if is_held_back(verdict):
        leaning = max(verdict.probabilities, key=verdict.probabilities.__getitem__)
        share = percent(verdict.probabilities[leaning])
        return f"It leans to {LABEL_OUTCOMES[leaning]} at {share}, below the minimum confidence."
    if verdict.working:
        return f"Worked out: {verdict.working}." + (f" That does not bear out {words}." if words else "")
    if verdict.label != NOT_ENOUGH_INFO:
        return words and f"Nor does the evidence back {words}."
    if words and not verdict.evidence:
        return f"No source has {words}."
    return f"Some of this is backed, but not {words}." if words else "Nothing on this was found."


def fault_kind(claim: CheckedClaim) -> str:
    """For counting the faults of a run."""
    if claim.outcome in ("conflict", "miscited", "unchecked"):
        return OUTCOMES[claim.outcome]
    if claim.outcome == "supported":
        return "Supported, but past the cut"
    if claim.working:
        return "A calculation does not hold"
    if claim.outcome == "refuted":
        return "Contradicts a source"
    if claim.missing:
        return "A figure that the sources lack"
    return "Adds to what the sources say" if claim.unbacked or claim.implied else "Nothing on it was found"


def last_question(report: Report) -> str:
    """Of a chat, the user's last turn."""
    return (report.question or "").rpartition("\nUser: ")[2].removeprefix("User: ")


def citation_finding(citation: Citation) -> str:
    mark = f"[{citation.text}]" if citation.text.isdecimal() else citation.text
    return f"{mark}: " + _CITATIONS[citation.outcome].format(document=citation.document, other=citation.backed_by)


def is_held_back(verdict: Verdict) -> bool:
    """Whether a minimum confidence turned the verdict into not enough info."""
    return verdict.label == NOT_ENOUGH_INFO and verdict.confidence < max(verdict.probabilities.values())


def missing_figures(claim: CheckedClaim) -> list[str]:
    """Those that `finding` does not name already."""
    return [figure for figure in claim.missing if not any(figure in span.text for span in claim.unbacked)]


def is_web_address(source: str) -> bool:
    return bool(_WEB_ADDRESS.fullmatch(source))


def is_wikipedia_address(source: str) -> bool:
    return bool(_WIKIPEDIA_ADDRESS.match(source))


def percent(share: float) -> str:
    """Never rounded to a certainty."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def visible(text: str) -> str:
    """The text with a symbol for each control character and lone surrogate. Tabs and line ends stay."""
    return _INVISIBLE.sub(lambda match: chr(_CONTROL_PICTURES + ord(match[0])) if match[0] < " " else "\ufffd", text)
