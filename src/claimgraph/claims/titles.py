"""Tells a heading in plain text from a short claim, and one that names a subject from one that labels a section."""

import re

from claimgraph.text.terms import terms
from claimgraph.text.verbs import has_verb

_LONGEST_TITLE = 12
_SECTION_WORDS = """
    about additional advantages aftermath analysis answer background basic basics benefits biography brief career
    childhood conclusion cons contents context current day days death decline details development disadvantages early
    education facts features final findings further future general highlights history impact important information
    introduction key last late later legacy life main modern more next notes origins other overview personal points
    present pros quick reading recent reception references results risks short specifications steps story summary
    takeaways thoughts timeline today years
"""
_SECTION_TERMS = frozenset(terms(_SECTION_WORDS))


def could_be_title(line: str) -> bool:
    """Short, with no verb and no stop. A figure makes it a claim, unless it is set like "Annual Report 2023"."""
    has_figure = re.search(r"[$£€¥₹%]", line) or (re.search(r"\d", line) and re.search(r"\d.*\b[a-z]{2}", line))
    is_label = len(line.split()) <= _LONGEST_TITLE and not re.search(r"[.!:,;]$|: ", line)
    return is_label and not has_verb(line) and not has_figure


def is_section(heading: str) -> bool:
    """As "Later years" and "Key facts" are."""
    return bool(words := terms(heading)) and _SECTION_TERMS.issuperset(words) and not has_verb(heading)


def names_subject(heading: str) -> bool:
    is_name = re.search(r"^The |^[A-Z]\w+ \w+$| [A-Z]", heading) and not heading.startswith("By ")
    return bool(is_name) and not has_verb(heading) and not is_section(heading)
