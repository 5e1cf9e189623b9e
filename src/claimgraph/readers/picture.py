"""One page of a PDF or a scan as a JPEG, and where a sentence stands on it. It runs in the readers' worker."""

import io
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any

import pypdfium2

from claimgraph.core.records import Box
from claimgraph.readers.file import File
from claimgraph.readers.scans.image import frames

_WIDTH = 1400
_MOST_HEIGHT = 4000


def read(file: File, text: str, lines: Sequence[Box]) -> Iterator[tuple[bytes, Sequence[Box]]]:
    """`lines` are those of one page that hold the text."""
    number = lines[0].page
    if b"%PDF-" in file.head(1024):
        with closing(pypdfium2.PdfDocument(file.read_bytes())) as pdf:
            pdf.init_forms()
            with closing(pdf[number - 1]) as page:
                image = page.render(min(_WIDTH / page.get_width(), _MOST_HEIGHT / page.get_height())).to_pil()
                lines = _narrowed(page, text, lines)
    else:
        (image,) = islice(frames(file), number - 1, number)
    image.convert("RGB").save(output := io.BytesIO(), "JPEG", quality=80)
    yield output.getvalue(), lines


def _narrowed(page: Any, text: str, lines: Sequence[Box]) -> Sequence[Box]:
    """The lines without the words of other sentences, if the page has the text to the letter."""
    characters, wanted = list(_characters(page)), _letters(text)
    held = [
        (letter, line, left, right)
        for line in lines
        for character, left, right, middle in characters
        if line.left <= (left + right) / 2 <= line.right and line.top <= middle <= line.bottom
        for letter in _letters(character)
    ]
    if not wanted or (at := "".join(own[0] for own in held).find(wanted)) < 0:
        return lines
    edges: dict[Box, list[int]] = {}
    for _, line, left, right in held[at : at + len(wanted)]:
        edges.setdefault(line, []).extend((left, right))
    return [line._replace(left=min(own), right=max(own)) for line, own in edges.items()]


def _characters(page: Any) -> Iterator[tuple[str, int, int, float]]:
    """Each with its left, right and middle height, in a box's units."""
    shown = pypdfium2.PdfPosConv(page, (0, 0, 1000, 1000, 0)).to_bitmap
    with closing(page.get_textpage()) as words:
        for index in range(words.count_chars()):
            left, bottom, right, top = words.get_charbox(index)
            (x, y), (other_x, other_y) = shown(left, top), shown(right, bottom)
            yield words.get_text_range(index, 1), min(x, other_x), max(x, other_x), (y + other_y) / 2


def _letters(text: str) -> str:
    return "".join(own for own in unicodedata.normalize("NFKC", text) if unicodedata.category(own)[0] in "LNS")
