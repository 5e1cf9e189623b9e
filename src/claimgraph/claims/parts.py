"""The statements that a sentence joins with "and", "but" or a semicolon."""

import re

from claimgraph.claims.framing import capitalised, uncapitalised
from claimgraph.claims.referents import Referents
from claimgraph.text.subject import subject_span
from claimgraph.text.verbs import FINITE, has_verb, opens_with_verb

_MOST_PARTS = 4
_JOINT = re.compile(
    rf"; (?:and |but )?|,? (?:and|but|whereas)(?: then| later| also)? |, while |, (?={FINITE} [^,]+,? and {FINITE} )"
)
_RELATIVE = re.compile(r", (?:which|who) ([^,]+), ")
_PASSIVE = re.compile(r" ((?:was|were|is|are) )(?:\w+ly )?(?!born)(?:[a-z]+ed|built|made|sold)\b")
_DONE_TO = re.compile(
    r"(?!(?:di|clos|open|mov|liv|work|retir|resign|return|serv|stay|end|start|remain|collaps|play|arriv|operat)ed)"
    r"(?:[a-z]+ed|sold) (?:in|on|at|by|to|for)\b"
)
_DATED = re.compile(r"\b(?:1\d{3}|20\d\d|now|today|later|since|after)\b")
_HIDDEN = re.compile(r'"[^"]*"|\([^()]*\)')
# What follows such a word may be what someone said or supposed, so that the sentence does not assert it alone.
_SCOPE = re.compile(r"\b(?:that|if|unless|whether|either|neither|when|who|which|said|says|claim\w*|den(?:y|ie[sd]))\b")


def parts(claim: str) -> list[str]:
    """Each with its subject; none if the sentence is one statement."""
    start, end = subject_span(claim)
    subject, found = capitalised(claim[start:end]), []
    if relative := _RELATIVE.match(claim, end):
        found.append(f"{subject} {relative[1]}.")
        claim = f"{claim[:end]} {claim[relative.end() :]}"
    referents = Referents()
    opening, passive = claim[:start], None
    for clause in _clauses(claim):
        whole = clause
        if clause[0].islower() and opens_with_verb(clause):
            whole = f"{subject} {passive[1] if passive and _DONE_TO.match(clause) else ''}{clause}"
        # "In 2020, sales rose and costs fell" dates both, unless the second has a date of its own.
        if not subject_span(capitalised(whole))[0] and opening and not _DATED.search(clause):
            whole = opening + uncapitalised(whole)
        found.append(referents.resolve(f"{capitalised(whole).rstrip('.!')}."))
        first, last = subject_span(found[-1])
        subject, passive = capitalised(found[-1][first:last]), _PASSIVE.match(found[-1], last)
    return found if 1 < len(found) <= _MOST_PARTS else []


def _clauses(claim: str) -> list[str]:
    masked = _HIDDEN.sub(lambda match: "x" * len(match[0]), claim)
    clauses, start = [], 0
    for joint in _JOINT.finditer(masked):
        before, after = masked[start : joint.start()], masked[joint.end() :]
        is_whole = (has_verb(before) or (start and opens_with_verb(before))) and not opens_with_verb(before.split()[-1])
        if is_whole and not _SCOPE.search(before) and _opens_clause(after):
            clauses.append(claim[start : joint.start()])
            start = joint.end()
    return [*clauses, claim[start:]]


def _opens_clause(words: str) -> bool:
    if words[:1].islower() and opens_with_verb(words):
        return " " in words
    return opens_with_verb(words[subject_span(words)[1] :].lstrip())
