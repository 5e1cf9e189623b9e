"""Finds the writer's citations: numbers, footnotes, authors and years, links, files and ids."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from claimgraph.core.records import Marker
from claimgraph.text.literals import ADDRESS, DOI, FILE_NAME
from claimgraph.text.references import YEAR
from claimgraph.text.verbs import AUXILIARY, PREPOSITION

_PAGE = r"(?:[,:]? ?(?:pp?\.|pages?|slides?|ch\.|section|§) ?\d[\d.–-]*|: ?\d[\d–-]*)"
_SURNAME = (
    r"(?!(?:Jan|Febr)uary|March|April|May\b|June|July|August|(?:Septem|Octo|Novem|Decem)ber)"
    r"(?:(?:van|von|de|der|da) ){0,2}[A-ZÀ-Þ][\w'’-]+"
)
_OTHERS = rf"(?:\s+et\s+al\.?|(?:,\s+{_SURNAME}){{0,4}},?\s+(?:and|&)\s+{_SURNAME})"
_AUTHORS_AND_YEAR = re.compile(
    rf"(?P<first>{_SURNAME})(?: {_SURNAME}){{0,3}}(?P<sure>{_OTHERS},?|,)?\s+{YEAR}[a-z]?{_PAGE}?"
)
_REPORTS = r"(?:found|finds?|show(?:ed|s)?|report(?:ed|s)?|conclude[ds]?|note[ds]?|observe[ds]?|state[ds]?|says?)"
_NARRATIVE = re.compile(
    rf"(?P<lead>\bAccording to )?(?P<work>(?<![\w'’-])(?P<first>{_SURNAME})(?P<others>{_OTHERS})?"
    rf"\s+\({YEAR}[a-z]?{_PAGE}?\))"
    rf"(?P<reports>(?(lead),|(?: also)? {_REPORTS} that\b))?"
)
_BRACKETS = re.compile(
    rf"(?P<open>\()?(?<!!)\[(?P<linked>\[?[^\[\]]{{0,200}}\]?)\]\((?P<address>{ADDRESS}|[^\s()]{{1,200}}{FILE_NAME}[^\s()]*)"
    r"""(?: "[^"]{0,200}")?\)(?(open)\))"""
    r"|(?<=[a-z]{3}|..[.,;])<sup>\[?(?P<raised>[\d, –-]{1,20})\]?</sup>|\[\[(?P<double>\d{1,3})\]\]"
    r"|\\?\[(?P<square>[^\[\]]{1,200}?)\^?\\?\](?!\()|【(?P<wide>[^【】†]{1,40})(?:†[^【】]{0,80})?】|\((?P<round>[^()\[\]]{1,300})\)"
)
_POINTER = re.compile(
    r"\s*(?:see(?: also)? |from |cf\. |e\.g\.,? |(?P<sure>(?:sources?|ref|cite|citation|id): ?))?", re.I
)
_KIND = r"(?:source|doc(?:ument)?|passage|ref|context|chunk|excerpt|snippet)s?[ _#]*"
_NUMBERED_SOURCE = re.compile(
    rf"\b(?P<lead>(?:according to|as (?:stated|noted|mentioned) in) )?(?P<source>{_KIND}(?P<number>[1-9]\d?))"
    rf"(?(lead),|(?: also)? (?:{_REPORTS}|mentions|explains) that\b)",
    re.IGNORECASE,
)
_NUMBERS = re.compile(rf"(?P<kind>{_KIND}|S)?(?P<first>[1-9]\d{{0,2}})(?: ?[–-] ?(?P<last>[1-9]\d?))?{_PAGE}?", re.I)
_ID = re.compile(r"(?=.*\d)[A-Za-z]{2,}[\w]*[_:#-][\w:#.-]+")
_NAMES_WORK = re.compile(rf"(?:[^\s,;]+ ){{0,5}}[^\s,;]+{FILE_NAME}{_PAGE}?|<?{ADDRESS}>?|(?i:doi: ?)?{DOI}")
_BARE_LINK = re.compile(rf"\[?\^?(?:{_KIND})?\d*\]?|sources?|link", re.IGNORECASE)
_ENDS_CLAUSE = re.compile(r"[*_ \t\xa0]*(?:[.,;:!?|\[(【\r\n。，；：！？、।،؟]|$|and\b|but\b|while\b|whereas\b)")
_CLOSES_SENTENCE = re.compile(r"[^)]*\)[.;\s]*(?:[.;]|$)")
_NEEDS_OBJECT = re.compile(
    rf"(?:\b(?:{AUXILIARY}|{PREPOSITION}|be|an?|the|or|returns?|gives?|prints?|yields?|equals?|press|dial|select|type"
    r"|option|range|interval|list|array|vector|shape|index|key)|[=∈]) $",
    re.IGNORECASE,
)
_ACCORDING = re.compile(r"\b(?:according to|as (?:stated|noted|shown|described) in|per) $", re.IGNORECASE)
_REACH = 30
_LONGEST_RANGE = 10


class Found(NamedTuple):
    """Citations that are written as one, and the spans that are no part of the sentence's statement."""

    markers: list[Marker]
    asides: list[tuple[int, int]]

    @property
    def span(self) -> tuple[int, int]:
        return min([self.asides[0][0], *(own.start for own in self.markers)]), self.asides[-1][1]


def find_markers(text: str, entries: Mapping[str, str], names: Collection[str]) -> list[Found]:
    """`entries` are the reference list's by label; a note's is empty. `names` are the evidence's, in lower case."""
    reader = _Reader(text, entries, names)
    return sorted([*reader.bracketed(), *reader.narrated(), *reader.numbered()], key=lambda own: own.span)


def numbered_subject(sentence: str) -> tuple[Marker, ...]:
    """The one source that "Passage 2 does not say" speaks of."""
    match = re.match(rf"{_KIND}([1-9]\d?) (?!and\b)", sentence, re.IGNORECASE)
    return (Marker(match[0], *match.span(), match[1]),) if match else ()


class _Reader:
    def __init__(self, text: str, entries: Mapping[str, str], names: Collection[str]) -> None:
        self._text, self._entries, self._names = text, entries, names

    def bracketed(self) -> Iterator[Found]:
        found = [(match, own) for match in _BRACKETS.finditer(self._text) if (own := self._read(match))]
        # "items[1] holds" is no citation, unless the text has others that surely are.
        has_others = any(self._ends_clause(match) for match, _ in found)
        for match, own in found:
            start, end = match.span()
            before = self._text[max(0, start - _REACH) : start]
            if (according := _ACCORDING.search(before)) and self._text.startswith(",", end):
                yield own._replace(asides=[(start - len(according[0]), end + 1)])
            elif not re.fullmatch(r"[\d, –-]+", match["square"] or "") or self._ends_clause(match):
                yield own
            else:
                is_index = before[-1:].isalnum() and not has_others and not self._entries
                if not is_index and not _NEEDS_OBJECT.search(before):
                    yield own

    def narrated(self) -> Iterator[Found]:
        """As in "Bell et al. (2019) found that". A lone name with a year, such as a film's, must be in the list."""
        for match in _NARRATIVE.finditer(self._text):
            entry = self._entry(match["work"], match["first"])
            if entry or "et" in (match["others"] or "").split():
                marker = self._marker(*match.span("work"), "", entry)
                year = match.start("work") + match["work"].rindex("("), match.end("work")
                yield Found([marker], [match.span() if match["reports"] else year])

    def numbered(self) -> Iterator[Found]:
        """As in "Passage 2 states that", where passages came with the text and the words open a sentence."""
        for match in _NUMBERED_SOURCE.finditer(self._text) if self._names else ():
            if match[0][0].isupper() and self._text[match.start() - 1 : match.start()] not in ("(", "["):
                yield Found([self._marker(*match.span("source"), match["number"])], [match.span()])

    def _ends_clause(self, match: re.Match[str]) -> bool:
        before = self._text[max(0, match.start() - _REACH) : match.start()]
        is_last = _ENDS_CLAUSE.match(self._text, match.end()) or before.rstrip().endswith((".", ",", '"', "”", "]"))
        return bool(is_last) and not _NEEDS_OBJECT.search(before)

    def _read(self, match: re.Match[str]) -> Found | None:
        if match["address"]:
            marker = self._marker(*match.span(), "", match["address"])
            if match["open"] or _BARE_LINK.fullmatch(match["linked"]):
                return Found([marker], [match.span()])
            return Found([marker], [(match.start(), match.start("linked")), (match.end("linked"), match.end())])
        group = str(match.lastgroup)
        pointer = _POINTER.match(self._text, *match.span(group))
        assert pointer
        for separator in ("\0", ";", r"[,;]| and | & "):
            parts = list(self._parts(pointer.end(), match.end(group), separator))
            read = [self._part(*span, is_round=group == "round" and not self._has_kind(parts)) for span in parts]
            if parts and all(own is not None for own in read):
                markers = [marker for own in read for marker in own or ()]
                if len(parts) == 1:
                    markers = [own._replace(text=match[0], start=match.start(), end=match.end()) for own in markers]
                return Found(markers, [match.span()])
        if pointer["sure"]:
            words = self._text[pointer.end() : match.end(group)]
            return Found([self._marker(*match.span(), "", words)], [match.span()])
        return None

    def _has_kind(self, parts: list[tuple[int, int]]) -> bool:
        """As "(passages 1 and 3)" has."""
        return bool((numbers := _NUMBERS.fullmatch(self._text, *parts[0])) and numbers["kind"])

    def _parts(self, start: int, end: int, separator: str) -> Iterator[tuple[int, int]]:
        for part in re.split(f"({separator})", self._text[start:end]):
            if part.strip() and not re.fullmatch(separator, part):
                yield start + len(part) - len(part.lstrip()), start + len(part.rstrip())
            start += len(part)

    def _part(self, start: int, end: int, *, is_round: bool) -> list[Marker] | None:
        """None if it is no citation. A note's mark has no marker."""
        words = " ".join(self._text[start:end].split())
        if (numbers := _NUMBERS.fullmatch(words)) and not is_round:
            first = int(numbers["first"])
            labels = list(map(str, range(first, max(first, int(numbers["last"] or 0)) + 1)))
            if len(labels) > _LONGEST_RANGE:
                return None
            if numbers["kind"] and words.casefold() in self._names:
                return [self._marker(start, end, words)]
            return [self._marker(start, end, label, self._entries.get(label, "")) for label in labels]
        if not is_round and (words in self._entries or re.fullmatch(r"\^[\w-]+", words)):
            entry = self._entries.get(words)
            return [] if entry == "" else [self._marker(start, end, words.lstrip("^"), entry or "")]
        is_name = words.casefold() in self._names and not (is_round and words.isdecimal())
        if is_name or (not is_round and _ID.fullmatch(words) and _stem(words) in map(_stem, self._names)):
            return [self._marker(start, end, words)]
        if _NAMES_WORK.fullmatch(words):
            return [self._marker(start, end, "", words)]
        if work := _AUTHORS_AND_YEAR.fullmatch(words):
            entry = self._entry(words, work["first"])
            is_sure = work["sure"] and (work["sure"] != "," or _CLOSES_SENTENCE.match(self._text, end))
            return [self._marker(start, end, "", entry)] if entry or is_sure else None
        return None

    def _entry(self, work: str, surname: str) -> str:
        """The entry, or the title of a given text, that opens with the first author, and has the year."""
        year = re.findall(rf"{YEAR}[a-z]?", work)[0]
        works = (*self._entries.values(), *sorted(self._names))
        return next((own for own in works if re.search(rf"(?i)\b{surname}\b", own[: 2 * _REACH]) and year in own), "")

    def _marker(self, start: int, end: int, label: str, work: str = "") -> Marker:
        text = self._text[start:end]
        is_unlisted = label.isdecimal() and not work and any(own.lstrip("^").isdecimal() for own in self._entries)
        return Marker(text, start, end, label, work or ("" if label else text), is_unlisted=is_unlisted or "^" in text)


def _stem(id: str) -> str:
    """What "kb-12" and "kb-99" share."""
    return re.split(r"[\W\d_]", id.casefold())[0]
