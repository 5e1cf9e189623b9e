"""Quoted words, which a source must have as they are."""

import re
from collections.abc import Iterable, Iterator

from claimgraph.text.normalise import plain

_QUOTED = re.compile(r"""["“]([^"“”]{1,1000})["”]|(?<![\w'’])['‘](\w(?:[^'‘’]|(?<=\w)['’](?=\w)){1,1000})['’](?!\w)""")
_GAP = re.compile(r"\. ?\. ?\.|…|\[[^\[\]]*\]")
_WORD = re.compile(r"[^\W_]+")


def quotations(text: str) -> Iterator[tuple[int, int]]:
    """The span inside each pair of quotation marks. One word in quotes is more often a term than a quotation."""
    for match in _QUOTED.finditer(text):
        group = 1 if match[1] else 2
        if len(match[group].split()) > 1:
            yield match.span(group)


def misquotations(text: str, sources: Iterable[str]) -> list[tuple[int, int]]:
    """The quotations that no source has."""
    spans = list(quotations(text))
    sources = list(sources) if spans else []
    return [span for span in spans if not any(is_quoted_from(text[slice(*span)], source) for source in sources)]


def is_quoted_from(quotation: str, source: str) -> bool:
    """Case and punctuation may differ, and an ellipsis or a [bracket] stands for any words."""
    words, position = _bare(source), 0
    for stretch in filter(str.strip, map(_bare, _GAP.split(quotation))):
        if (position := words.find(stretch, position)) < 0:
            return False
        position += len(stretch) - 1
    return True


def _bare(text: str) -> str:
    return f" {' '.join(_WORD.findall(plain(text).casefold()))} "
