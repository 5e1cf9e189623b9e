"""What a model lets pass and a careful reader does not: a wrong figure, an altered quotation, a denied report."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Case, Verdict
from claimgraph.text.context import passage_texts
from claimgraph.text.normalise import plain
from claimgraph.text.quantities import Quantity, quantities
from claimgraph.text.quotations import is_quoted_from, quotations
from claimgraph.text.terms import terms
from claimgraph.verdict.checking.differences import figure_pairs

_DOUBTED = re.compile(
    r"\b(?:den(?:y|ie[sd]|ying)|disputed?|rumou?r(?:s|ed)?|alleg(?:e[sd]?|ations?)|myth|hoax|untrue|no evidence"
    r"|(?:false|wrong)ly \w+|(?:reject|dismiss)\w* (?:\w+ )?(?:claims?|reports?|suggestions?)) that ([^,;]+)",
    re.IGNORECASE,
)
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_STARS = re.compile(r" stars\b")
_REPORTS = re.compile(
    r"\b(?:den(?:y|ie|ial)|disput|rumou?r|alleg|myth|hoax|untrue|false|wrong|reject|dismiss|accus|claim|said|says|no\b"
    r"|not\b|according|report)|n't",
    re.IGNORECASE,
)


def held_to_the_letter(case: Case, verdict: Verdict) -> Verdict:
    """The verdict, without its support if the sources lack a figure or a quotation of the claim, or only report it."""
    if verdict.label != SUPPORTS:
        return verdict
    claim = plain(case.claim)
    cited = [item.text for item in verdict.evidence if item.weight]
    if {ours for text in cited for ours in _replaced(claim, plain(text))}.intersection(_lacking(case)):
        return overruled(verdict, REFUTES)
    if missing_figures(case) or misquotes(case) or _is_only_reported(claim, cited):
        return overruled(verdict, NOT_ENOUGH_INFO)
    return verdict


def missing_figures(case: Case) -> tuple[str, ...]:
    """The claim's figures, as it writes them, that no passage of the case bears out."""
    claim = plain(case.claim)
    return tuple(dict.fromkeys(claim[ours.start : ours.end] for ours in _lacking(case) if _is_stated(ours, claim)))


def _lacking(case: Case) -> list[Quantity]:
    figures = quantities(plain(case.claim))
    sources = passage_texts(case.candidates) if figures else []
    theirs = [figure for source in sources for figure in quantities(_ORDINAL.sub("", source))]
    return [ours for ours in figures if not any(map(ours.allows, theirs))]


def _replaced(claim: str, source: str) -> Iterator[Quantity]:
    """The claim's figures in whose place the source plainly has another: in the same unit, or counting the same."""
    for ours, other in figure_pairs(claim, source):
        nouns = [terms(text[figure.end :])[:1] for text, figure in ((claim, ours), (source, other))]
        if ours.kind == other.kind and (ours.kind or nouns[0] == nouns[1]) and not (other.bound and other.allows(ours)):
            yield ours


def _is_stated(figure: Quantity, claim: str) -> bool:
    """A count in words is often the writer's own, and the 5 of "out of 5 stars" only names the scale."""
    return not figure.spelled and not (claim.endswith("out of ", 0, figure.start) and _STARS.match(claim, figure.end))


def misquotes(case: Case) -> bool:
    claim = plain(case.claim)
    quoted = [claim[start:end] for start, end in quotations(claim)]
    sources = passage_texts(case.candidates) if quoted else []
    return not all(any(is_quoted_from(words, source) for source in sources) for words in quoted)


def overruled(verdict: Verdict, label: str) -> Verdict:
    """The label takes the probability that support had, and so do the documents that gave it."""
    odds = dict(verdict.probabilities)
    odds[SUPPORTS], odds[label] = odds[label], odds[SUPPORTS]
    evidence = tuple(replace(item, label=label) if item.label == SUPPORTS else item for item in verdict.evidence)
    return replace(verdict, label=label, probabilities=odds, conflict=False, evidence=evidence)


def _is_only_reported(claim: str, cited: Sequence[str]) -> bool:
    """Whether the claim's words stand under "denied that" or the like, and nowhere else in what was cited."""
    wanted, text = set(terms(claim)), "; ".join(map(plain, cited))
    doubted = {term for clause in _DOUBTED.findall(text) for term in terms(clause)} & wanted
    asserted = set(terms(_DOUBTED.sub("", text)))
    return not _REPORTS.search(claim) and len(doubted) > len(wanted) / 2 and bool(doubted - asserted)
