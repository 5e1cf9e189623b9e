"""A text's list of references, and its footnotes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claimgraph.text.literals import ADDRESS, DOI, FILE_NAME
from claimgraph.text.verbs import has_verb

YEAR = r"(?:1[6-9]|20)\d\d"

_LINE = re.compile(r"\S[^\r\n]*")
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
_NAMES_WORK = re.compile(rf"^(?:See|Cf\.|Ibid)\b|\({YEAR}[a-z]?\)|, {YEAR}\.?$|\b(?:pp?\.|pages?) ?\d|{FILE_NAME}\W*$")
_SAME_AS_LAST = re.compile(r"[*_]?ibid\b", re.IGNORECASE)
_FEWEST_WORDS = 3
_LONGEST_ENTRY = 1000


class Reference(NamedTuple):
    """An entry of the list. A note, which is prose, has no `text`, and its span is only its label's."""

    start: int
    end: int
    label: str
    text: str


def references(text: str) -> Iterator[Reference]:
    """In doubt a line is prose, and so is checked. The list's heading comes as an entry with no label and no text."""
    heading, last, is_listing = None, "", False
    for line in _LINE.finditer(text):
        if match := _HEADING.match(line[0]):
            heading, is_listing = Reference(*line.span(), "", ""), not match["notes"]
            continue
        opening = _OPENS_LIST.match(line[0])
        start, found = line.start() + (opening.end() if opening else 0), []
        for part in _NEXT_LABEL.split(text[start : line.end()]) if opening else [line[0]]:
            found.append(_entry(part, start, is_listed=is_listing or bool(opening)))
            start += len(part)
        entries = [entry for entry in found if entry]
        if entries and (above := Reference(line.start(), entries[0].start, "", "") if opening else heading):
            yield above
        for entry in entries:
            last = last if _SAME_AS_LAST.match(entry.text) else entry.text
            yield entry._replace(text=last)
        heading, is_listing = None, is_listing and bool(entries or _LABEL.match(line[0]))


def is_bibliographic(entry: Reference) -> bool:
    """Whether it surely names a publication, by its authors and year or by its DOI."""
    return bool(_AUTHORS.match(entry.text))


def _entry(line: str, start: int, *, is_listed: bool) -> Reference | None:
    mark = _LINK_TARGET.match(line) or _LABEL.match(line)
    label = (mark["bracket"] or mark.groupdict().get("number") or "") if mark else ""
    words = line[mark.end() if mark else 0 :].strip()
    if line.startswith("#") or not (is_listed or (mark and mark["bracket"])):
        return None
    if len(words) <= _LONGEST_ENTRY and not _is_prose(words, is_labelled=bool(label)):
        return Reference(start, start + len(line.rstrip()), label, words)
    return Reference(start, start + mark.end(), label, "") if mark and label.startswith("^") else None


def _is_prose(words: str, *, is_labelled: bool) -> bool:
    """Whole sentences, where an entry has names and titles."""
    if _AUTHORS.match(words) or _NAMES_WORK.search(words) or not words.endswith((".", "!", "?")):
        return False
    sentences = [re.findall(r"\b[^\W\d]\w*", part) for part in re.split(r"[.!?] ", re.sub(ADDRESS, "", words))]
    are_whole = all(len(own) >= _FEWEST_WORDS and any(map(str.islower, own)) for own in sentences)
    return not is_labelled or (are_whole and has_verb(words))
