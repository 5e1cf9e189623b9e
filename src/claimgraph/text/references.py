"""A text's list of references, and its footnotes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claimgraph.text.literals import ADDRESS, DOI, FILE_NAME
from claimgraph.text.verbs import has_verb

YEAR = r"(?:1[6-9]|20)\d\d"

_LINE = re.compile(r"\S[^\r\n]*(?:(?<!:)(?:\r\n?|\n)(?: {2,}(?![-*+•\[\s]|\d+[.)] )|(?=[a-z]+ ))[^\r\n]+)*")
_LIST_NAME = r"(?:references?|sources?|citations?)(?: used| cited| consulted| list)?"
_HEADING = re.compile(
    rf"[#*_ \d.]*(?:{_LIST_NAME}|bibliography|(?:works|literature) cited|further reading|(?P<notes>(?:foot|end)?notes))"
    r"[#*_: ]*$",
    re.IGNORECASE,
)
_OPENS_LIST = re.compile(rf"[*_]*{_LIST_NAME}[*_]*:[*_]* +(?=\S)", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:[-*+•] +)?(?:\[(?P<bracket>\^[\w-]{1,40}|\d{1,3})\]:?|\(?(?P<number>\d{1,3})[.)])[ \t]+|[-*+•] +"
)
_LINK_TARGET = re.compile(r"\[(?P<bracket>[^\[\]]{1,80})\]: +(?=<?https?://)")
_NEXT_LABEL = re.compile(r"(?<= )(?=\[\d{1,3}\] )")
_AUTHORS = re.compile(
    rf"(?:[A-Z][\w'’-]+ ){{0,2}}[A-Z][\w'’-]+(?:, [A-Z]\.| [A-Z]{{1,2}}[,.] | et al\b).*\b{YEAR}|.*{DOI}"
)
_ENTRY_PART = re.compile(
    rf"\b[A-Z][a-z]+(?:, [A-Z]\.| [A-Z]{{1,2}}[,.] | et al\b)|\b[A-Z]\. [A-Z][a-z]+[,.]|\({YEAR}[a-z]?\)"
    rf"|\. {YEAR}[a-z]?\. |\bpp\. ?\d|\d ?: ?\d+[–-]\d|{DOI}"
)
_NAMES_WORK = re.compile(
    rf"^(?:See|Cf\.|Ibid)\b|^[A-Z][\w'’-]+, [A-Z]\w*\. "
    rf"|\({YEAR}[a-z]?\)|, {YEAR}\.?$|\b(?:pp?\.|pages?) ?\d|{FILE_NAME}\W*$"
)
_SAME_AS_LAST = re.compile(r"[*_]?ibid\b", re.IGNORECASE)
_FEWEST_WORDS = 3
_LONGEST_ENTRY = 1000


class Reference(NamedTuple):
    """An entry of the list. A note, which is prose, has no `text`, and its span is only its label's."""

    start: int
    end: int
    label: str
    text: str


def references(text: str) -> list[Reference]:
    """In doubt a line is prose, and so is checked. The list's heading comes as an entry with no label and no text."""
    found: list[Reference] = []
    heading, is_listing, is_unbroken = None, False, False
    for start, line in _lines(text):
        if match := _HEADING.match(line):
            heading, is_listing = Reference(start, start + len(line), "", ""), not match["notes"]
            is_unbroken = is_listing
            continue
        opening, entries = _OPENS_LIST.match(line), list[Reference]()
        at = start + (opening.end() if opening else 0)
        for part in _NEXT_LABEL.split(line[opening.end() :]) if opening else [line]:
            is_sure = bool(opening) or (is_unbroken and bool(heading or _LABEL.match(line)))
            entries += filter(None, [_entry(part, at, is_listed=is_listing or is_sure, is_sure=is_sure)])
            at += len(part)
        if entries and (above := Reference(start, entries[0].start, "", "") if opening else heading):
            found.append(above)
        for entry in entries:
            found.append(entry._replace(text=found[-1].text) if found and _SAME_AS_LAST.match(entry.text) else entry)
        heading, is_listing = None, is_listing and not line.startswith("#")
        is_unbroken = is_unbroken and bool(entries or _LABEL.match(line))
    return found


def is_bibliographic(entry: str) -> bool:
    """Whether it surely names a publication, by its authors and year or by its DOI."""
    return bool(_AUTHORS.match(entry))


def is_list_heading(line: str) -> bool:
    return len(line) < 40 and bool((match := _HEADING.match(line)) and not match["notes"])


def names_work(text: str) -> bool:
    """Whether it has an author with initials, a year in brackets, pages or a DOI, as entries do."""
    return bool(_ENTRY_PART.search(text))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each with its start, and with the lines that it is wrapped onto."""
    return ((line.start(), re.sub(r"\s", " ", line[0].rstrip())) for line in _LINE.finditer(text))


def _entry(line: str, start: int, *, is_listed: bool, is_sure: bool) -> Reference | None:
    """Unless its place `is_sure` to be an entry's, it must look like one."""
    mark = _LINK_TARGET.match(line) or _LABEL.match(line)
    label = (mark["bracket"] or mark.groupdict().get("number") or "") if mark else ""
    words, is_note = " ".join(line[mark.end() if mark else 0 :].split()), label.startswith("^")
    if line.startswith("#") or not (is_listed or (mark and mark["bracket"])):
        return None
    if len(words) <= _LONGEST_ENTRY and not _is_prose(words, is_sure=is_sure or is_note):
        return Reference(start, start + len(line.rstrip()), label, words)
    return Reference(start, start + mark.end(), label, "") if mark and is_note else None


def _is_prose(words: str, *, is_sure: bool) -> bool:
    """Whole sentences, where an entry has names and titles."""
    if _AUTHORS.match(words) or _NAMES_WORK.search(words):
        return False
    bare = re.sub(ADDRESS, "", words)
    sentences = [re.findall(r"\b[^\W\d]\w*", part) for part in re.split(r"[.!?] ", bare.strip())]
    are_whole = all(len(own) >= _FEWEST_WORDS and any(map(str.islower, own)) for own in sentences)
    if is_sure or bare != words:
        return are_whole and (has_verb(bare) or (not is_sure and words.endswith(".")))
    lower = sum(word.islower() for own in sentences for word in own)
    return has_verb(bare) or 2 * lower > sum(map(len, sentences))
