"""Joins printed lines, and tells the typesetter's hyphens from the author's."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from claimgraph.text.language import english_words

# As in "pre- and post-war".
_SUSPENDED = re.compile(r"[-‐](and|or|to) \w+[-‐]\w")


class Joiner:
    """The document's own spelling decides first, and then a dictionary."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words = {word for text in texts for word in re.findall(r"[\w-]+", text.lower())}

    def join(self, lines: Sequence[str]) -> tuple[str, list[int]]:
        """The lines as one text, and where each starts in it."""
        pieces = []
        for line, following in pairwise(lines):
            if not re.search(r"\w[-‐–—/]$|//$", line[-2:]) or _SUSPENDED.match(line[-1] + following):
                pieces.append(line + " ")
            else:
                pieces.append(line[:-1] if self._is_broken_word(line, following) else line)
        return "".join(pieces) + lines[-1], list(accumulate(map(len, pieces), initial=0))

    def _is_broken_word(self, line: str, following: str) -> bool:
        head, tail = re.search(r"([\w-]+)[-‐]$", line[-60:]), re.match(r"[^\W\d]+", following)
        if not head or not tail:
            return False
        start, end = head[1].lower(), tail[0].lower()
        if f"{start}-{end}" in self._words or start + end in self._words:
            return start + end in self._words
        if not (tail[0].islower() or (head[1].isupper() and tail[0].isupper())) or re.search(r"\d", start):
            return False
        start, known = start.rpartition("-")[2], english_words()
        return start + end in known or not (min(len(start), len(end)) > 2 and start in known and end in known)
