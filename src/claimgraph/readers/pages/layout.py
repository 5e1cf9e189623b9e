"""Finds a page's reading order: its columns, and the headers, footers and line numbers that are not part of it."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from claimgraph.readers.pages.page import Page, Span, rows_of
from claimgraph.readers.pages.tables import Row

_MARGIN = 0.14
_PAGE_NUMBER = re.compile(r"\W*(page |p\. ?)?(\d{1,4}|[ivx]{1,6})( ?(of|/) ?\d{1,4})?\W*", re.IGNORECASE)


def row_words(row: Row) -> str:
    return " ".join(span.text for span in row)


def without_furniture(pages: list[Page], body_size: float) -> list[Page]:
    """The pages without their numbers, and without the lines that recur at the same height in their margins."""
    edges = [(page, row) for page in pages for row in _edge_rows(page)]
    seen: dict[tuple[int, str], set[int]] = defaultdict(set)
    for page, row in edges:
        for key in _keys(page, row):
            seen[key].add(page.number)
    enough = 2 if len(pages) <= 5 else 3
    furniture: set[int] = set()
    for page, row in edges:
        # Large type that counts up with the pages is the heading of a slide or a chapter.
        large = row[0].size > 1.25 * body_size
        recurs = max(len(seen[key]) for key in _keys(page, row)[: 1 if large else None])
        if recurs >= enough or (not large and _is_page_number(row_words(row), page.number)):
            furniture.update(map(id, row))
    furniture.update(id(span) for page in pages for span in _line_numbers(page))
    return [page._replace(spans=[span for span in page.spans if id(span) not in furniture]) for page in pages]


def _line_numbers(page: Page) -> list[Span]:
    """Numbers that count down the margin beside running text. Beside a ranking, no line runs on or is empty."""
    rows = [row for row in rows_of(page.spans) if row[0].text.isdecimal() and row[0].right < page.width / 4]
    steps = Counter(int(two[0].text[:9]) - int(one[0].text[:9]) for one, two in pairwise(rows))
    running = sum(len(row) == 1 or (len(row) == 2 and _is_wordy(row[1]) and row[1].text[0].islower()) for row in rows)
    counts = len(rows) > 4 and max(steps[1], steps[5]) > 0.7 * len(rows)
    return [row[0] for row in rows] if counts and running > len(rows) / 8 else []


def _is_page_number(text: str, number: int) -> bool:
    match = _PAGE_NUMBER.fullmatch(text)
    ends_sentence = text.endswith(".") or (match and len(match[2]) == 4 and match[2] != str(number))
    return bool(match) and not ends_sentence


def _edge_rows(page: Page) -> Iterator[Row]:
    """Up to three rows at the top and at the bottom that lie in the margin and stand apart from the rest."""
    rows = rows_of(page.spans)
    for ordered in (rows, rows[::-1]):
        apart = 0
        for index, row in enumerate(ordered[:3]):
            if _MARGIN * page.height < row[0].y < (1 - _MARGIN) * page.height:
                break
            gap = (2.2 if row[-1].text.endswith(".") else 1.5) * row[0].size
            if index + 1 == len(ordered) or abs(ordered[index + 1][0].y - row[0].y) > gap:
                apart = index + 1
        for index, row in enumerate(ordered[:apart]):
            heads_table = index + 1 < len(ordered) and _same_columns(row, ordered[index + 1])
            if not heads_table and (len(rows) > 1 or not row[-1].text.endswith(".")):
                yield row


def _same_columns(row: Row, other: Row) -> bool:
    if len(row) < 2 or len(row) != len(other) or abs(row[0].y - other[0].y) > 2.6 * row[0].size:
        return False
    return not all(map(_is_wordy, other)) and all(
        one.left < two.right and two.left < one.right for one, two in zip(row, other, strict=True)
    )


def _keys(page: Page, row: Row) -> list[tuple[int, str]]:
    """What a running line keeps from page to page: its height, and its words with the page's number taken out."""
    text = row_words(row)
    texts = [text]
    if not text.endswith(".") or "page" in text.lower():
        texts += [
            f"{text[: match.start()]}\0{int(match[0]) - page.number}\0{text[match.end() :]}"
            for match in re.finditer(r"\d{1,5}", text)
        ]
    # A running head changes with the chapter, but its page number stands apart at one end.
    texts += [str(int(span.text) - page.number) for span in (row[0], row[-1]) if re.fullmatch(r"\d{1,4}", span.text)]
    return [(round(row[0].y / 6), text) for text in texts]


def regions(spans: list[Span], depth: int = 0) -> list[list[Row]]:
    """The page's columns, and the stretches across them, in reading order."""
    starts = Counter(round(span.left) for span in spans if _is_wordy(span))
    rows = rows_of(spans)
    for edge in sorted(edge for edge, _ in starts.most_common(6)) if depth < 4 else ():
        bands = _bands(rows, edge - 2)
        if any(is_columns for is_columns, _ in bands):
            found = []
            for is_columns, band in bands:
                for side in _sides(band, edge - 2) if is_columns else (band,):
                    found += regions(side, depth + 1)
            return found
    return [rows] if rows else []


def _bands(rows: list[Row], gutter: float) -> list[tuple[bool, list[Span]]]:
    """The page cut across into stretches, each with whether it is set in columns on both sides of the gutter."""
    crossed = [any(span.left < gutter - 1.5 * span.size and gutter < span.right for span in row) for row in rows]
    runs = [[n for n, _ in run] for is_crossed, run in groupby(enumerate(crossed), itemgetter(1)) if not is_crossed]
    apart = {n for run in runs if _are_out_of_step([span for n in run for span in rows[n]], gutter) for n in run}
    cuts = [
        index
        for index in range(1, len(rows))
        if crossed[index] or crossed[index - 1] or rows[index][0].y - rows[index - 1][0].y > 2.4 * rows[index][0].size
    ]
    bands: list[tuple[bool, list[Span]]] = []
    for start, end in pairwise([0, *cuts, len(rows)]):
        band = [span for row in rows[start:end] for span in row]
        sides = [side for side in _sides(band, gutter) if side]
        if crossed[start] or start in apart:
            is_columns = start in apart
        elif bands and bands[-1][0]:
            is_columns = any(map(_is_prose, sides)) or (len(sides) == len(band) == 2)
        else:
            is_columns = len(sides) == 2 and all(map(_is_prose, sides))
        if bands and bands[-1][0] == is_columns:
            bands[-1][1].extend(band)
        else:
            bands.append((is_columns, band))
    # One line with a wide gap in it is not a pair of columns.
    return [(is_columns and (len(band) > 2 or len(bands) == 1), band) for is_columns, band in bands]


def _are_out_of_step(spans: list[Span], gutter: float) -> bool:
    """Whether the lines on one side keep a rhythm of their own, as no table's columns do."""
    fewer, more = sorted(map(rows_of, _sides(spans, gutter)), key=len)
    levels = sorted(row[0].y for row in more)
    shared = sum(bisect(levels, own.y - 0.12 * own.size) < bisect(levels, own.y + 0.12 * own.size) for own, *_ in fewer)
    return len(fewer) > 4 and shared < 0.35 * len(fewer) and any(map(_is_prose, _sides(spans, gutter)))


def _sides(spans: list[Span], gutter: float) -> tuple[list[Span], list[Span]]:
    return [span for span in spans if span.right <= gutter], [span for span in spans if span.right > gutter]


def _is_wordy(span: Span) -> bool:
    return span.text.count(" ") >= 3 or (span.text.count(" ") == 2 and span.text[0].islower())


def _is_prose(spans: list[Span]) -> bool:
    rows = rows_of(spans)
    return sum(all(map(_is_wordy, row)) for row in rows) >= 0.35 * len(rows)
