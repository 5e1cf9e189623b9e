"""Leaves out a document's list of references: the titles of other works are not its author's statements."""

import re
from collections.abc import Sequence
from dataclasses import replace

from claimgraph.core.records import Document, Sentence
from claimgraph.text.literals import ADDRESS
from claimgraph.text.references import YEAR, is_list_heading, names_work

_MARK = re.compile(rf"\b{YEAR}[a-z]?\b|{ADDRESS}|\bn\.d\.")
_CITATION = re.compile(rf"\([A-Z][^()]* {YEAR}[a-z]?\)|(?<!, )\b[A-Z]\w+( et al\.)? \({YEAR}[a-z]?\)(?=,? [a-z])")
_OPENS_PROSE = re.compile(r"(The|Th[ie]se?|There|It|Its|In|We|They|Our|An?) [a-z\d]")
_LONGEST_ENTRY = 90


def without_bibliography(document: Document) -> Document:
    sentences, dropped, end = document.sentences, set[int](), 0
    for start, sentence in enumerate(sentences):
        opens_section = not start or sentence.heading != sentences[start - 1].heading
        if start >= end and (is_list_heading(sentence.text) or (opens_section and is_list_heading(sentence.heading))):
            end = start + _length(sentences, start)
            dropped.update(range(start, end))
    kept = (sentence for number, sentence in enumerate(sentences) if number not in dropped)
    return replace(document, sentences=tuple(kept)) if dropped else document


def _length(sentences: Sequence[Sentence], start: int) -> int:
    """The list goes on while years and addresses come thick, and to the end of the last one's paragraph."""
    end, words, is_prose = start, 0, False
    for number in range(start, len(sentences)):
        sentence = sentences[number]
        words += sentence.text.count(" ") + 1
        if sentence.heading != sentences[start].heading or words > _LONGEST_ENTRY:
            break
        if number == start + 30 and not _are_entries(sentences[start:number]):
            return 0
        opens = number == start or sentence.start - sentences[number - 1].end > 1
        if opens or is_prose:
            is_prose = (not opens or bool(_OPENS_PROSE.match(sentence.text))) and not _are_entries([sentence])
        if _MARK.search(sentence.text) and not is_prose:
            end, words = number + 1, 0
        elif end == number and not opens:
            end += 1
    return end - start if _are_entries(sentences[start : min(end, start + 30)]) else 0


def _are_entries(sentences: Sequence[Sentence]) -> bool:
    """Prose names works too, where it cites them."""
    return names_work(_CITATION.sub("", " ".join(sentence.text for sentence in sentences)))
