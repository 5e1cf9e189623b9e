"""Tells claimgraph's own reports, which repeat the claims that they judge and so must never be evidence."""

import re

_OPENINGS = re.compile(
    r'<meta name="generator" content="claimgraph'
    r'|<testsuites? name="claimgraph"|\A\{\s*"max_risk": '
    r"|\Aid,start,end,text,claim,label,confidence,conflict,"
    r'|\A\s*\{\s*(?:"id": .{1,200},\s*)?"source": .{0,1000},\s*"counts": \{\s*"SUPPORTS": '
    r"|\A(?:Text .*\n)?(?:Asked: .*\n)?"
    r"(?:SUPPORTED|REFUTED|NOT ENOUGH INFO|SOURCES CONFLICT|COULD NOT CHECK|SKIPPED \([a-z ]+\))"
    r"(?: [<>]?\d+%)?  \S"
)
_HEAD = 2000


def is_own_report(head: str) -> bool:
    head = head[:_HEAD]
    return bool(_OPENINGS.search(head)) or ('"ClaimReview"' in head and "claimgraph" in head)
