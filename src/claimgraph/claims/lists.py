"""Makes a statement of an item of a list, from the line that leads into it."""

import re

from claimgraph.claims.answers import preposition_of_time
from claimgraph.claims.framing import CONTEXT, capitalised, uncapitalised
from claimgraph.text.verbs import AUXILIARY, PREPOSITION, has_verb, is_instruction, opens_with_verb

_LONGEST_FRAGMENT = 12
_FIELD = re.compile(r"([^:.]{1,60}): (.+)")
_ANNOUNCES = re.compile(
    r"\bhere(?: is|'s| are)\b|\bbelow\b(?! \W?\d| the | zero| average)"
    r"|^(?!.*\b\d(?!\d*[- ](?:words?|steps)\b)).*\b(?:answer|steps|instructions|summary|overview)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(.*\b(?:if|when|unless|provided that|as long as))(?: (?:any|one|all) of the following.*)?$")
_POINTS_ON = re.compile(r",? (?:as follows|the following(?: \w+)?|including|such as)$")
_IS_OPEN = re.compile(
    rf".*\b(?:{AUXILIARY}|{PREPOSITION}|be|that|(?:in|ex)clud\w+|such as|contains?|offers?|requires?|covers?|needs?"
    r"|do(?:es)?(?: not|n't) \w+|not|cannot)$"
)
_TIME = re.compile(r"(?:\d\d?(?:st|nd|rd|th)? )?(?:[A-Z][a-z]+ )?(?:\d\d?, )?(?:1\d{3}|20\d\d)\.?$")
_NEEDS_WAS = re.compile(r"(?:born|built|founded|established|located|based|made|written|designed|released|published)\b")


def lead_in(line: str) -> str:
    """The words that the items complete; empty if the line only announces them, as "Here is a summary:" does."""
    words = line.rstrip(": ")
    if condition := _CONDITION.match(words):
        return condition[1]
    return (
        ""
        if _ANNOUNCES.search(words) or re.fullmatch(CONTEXT, words, re.I)
        else re.sub(r" (?:as follows|the following)$", "", words)
    )


def own_statement(line: str) -> str:
    """What a line that ends in a colon says by itself, if anything."""
    words = line.rstrip(": ")
    if is_condition(words):
        return ""
    if words.endswith(("including", "such as")):
        words = _POINTS_ON.sub("", words)
    is_whole = has_verb(words) and not _IS_OPEN.match(words) and not re.search(r"\bfollow(?:s|ing)\b", words)
    return f"{words}." if is_whole or (has_verb(words) and re.search(r"\b\d", words)) else ""


def is_condition(lead: str) -> bool:
    """Whether the items are only supposed, as after "The warranty is void if"."""
    return bool(_CONDITION.match(lead))


def is_fragment(item: str) -> bool:
    field = _FIELD.match(item)
    words = field[2] if field else item
    is_short = len(words.split()) <= _LONGEST_FRAGMENT and not is_instruction(words)
    return not has_verb(words) and (is_short or opens_with_verb(words))


def completed(item: str, lead: str, topic: str) -> str:
    """The fragment as a statement. `topic` is what the text was last about."""
    item = item.rstrip(".,; ")
    if lead and (_IS_OPEN.match(lead) or is_condition(lead)):
        return f"{lead} {uncapitalised(item)}."
    subject = lead if lead and not has_verb(lead) else topic
    if field := _FIELD.match(item):
        key, value = field.groups()
        if opens_with_verb(value) and not opens_with_verb(key):
            return _predicated(key, value)
        if not opens_with_verb(key):
            return f"{subject}, {item}." if subject else f"{item}."
        item = f"{key} {preposition_of_time(value)} {value}" if _TIME.match(value) and " " not in key else item
        item = re.sub(rf"\b({PREPOSITION}):", r"\1", item)
    if subject and opens_with_verb(item):
        return _predicated(subject, item)
    return f"{lead}: {item}." if lead else f"{capitalised(item)}."


def _predicated(subject: str, predicate: str) -> str:
    predicate = predicate[0].lower() + predicate[1:]
    is_passive = _NEEDS_WAS.match(predicate) or re.match(r"\w+ by\b", predicate)
    return f"{subject} {'was ' if is_passive else ''}{predicate}."
