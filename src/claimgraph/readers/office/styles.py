"""What a cell's or a run's type means for its text."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from claimgraph.readers.typography import LOWER, RAISE, in_font

_PRIVATE = re.compile("[\uf020-\uf0ff]")
_AS_SYMBOLS = {ord(key): 0xF000 + ord(key) for key in "abcdefghiklmnpqrstuwxyzDFGLPQSWY£³´"}


class Style(NamedTuple):
    is_bold: bool = False
    is_struck: bool = False
    is_raised: bool = False
    font: str = ""
    code: str = "General"


def strike_in(properties: Mapping[str, str]) -> str:
    """What an OpenDocument style itself says of a line through its text: "solid", "none" or nothing."""
    values = {properties.get(f"text-line-through-{name}", "") for name in ("style", "type")}
    return "solid" if values - {"", "none"} else max(values)


def styled(runs: Iterable[tuple[str, Style]]) -> str:
    """The text that stands, for `tidy`."""
    parts = []
    for text, style in runs:
        if style.font == "Symbol" and not _PRIVATE.search(text):
            text = text.translate(_AS_SYMBOLS)
        text = in_font(text, style.font)
        if not style.is_struck:
            parts.append(RAISE + text + LOWER if style.is_raised else text)
    return "".join(parts)
