"""A table's row as a model reads it: the cells that bear on the claim, each with its unit, scale and sign."""

import re
from functools import lru_cache

from claimgraph.core.records import Candidate, Case, Row
from claimgraph.evidence.working.asking import Asked, asked
from claimgraph.evidence.working.totals import TOTAL
from claimgraph.text.cells import cell_figure, currency_of
from claimgraph.text.quantities import figures_not_in
from claimgraph.text.terms import terms

_READ_WHOLE, _MOST_CELLS = 7, 12
_PERIOD = re.compile(r"\b(?:[A-Z][a-z]+[–-][A-Z][a-z]+ )?(?:19|20)\d\d\b")
_GENERAL = re.compile(r"(field|key|item|property|attribute|name)?, (value|details?)", re.IGNORECASE)
_OR_LOSS = re.compile(
    r"(income|profit|gain|earnings) ?/? ?\((loss(?:es)?)\)|\((loss)\) ?/? ?(income|profit|gain)", re.I
)


def row_words(case: Case, found: Candidate, row: Row) -> str:
    """Without its caption. Other columns are left out only where the claim names some."""
    question, texts = asked(case.claim, case.context), cell_texts(found, row)
    if _GENERAL.fullmatch(", ".join(row.headers)):
        figure = cell_figure(row, 1)
        return f"{texts[0]}: {texts[1]}{figure.against(question.claim, question.figures) if figure else ''}"
    named = named_cells(question, row)
    first_word = next((n for n, text in enumerate(row.cells) if text[0].isalpha()), 0)
    # Beside a column that is named in full, a neighbour that has the claim's figure would only mislead.
    is_sure = any(_unnamed(question, row.headers[n]) == 0 and cell_figure(row, n) for n in named)
    given = [n for n, text in enumerate(texts) if _is_given(question, text) and not (is_sure and cell_figure(row, n))]
    kept = sorted(
        {
            0,
            first_word,
            *named,
            *given,
            *(n for n in range(len(texts)) if is_sure and row.cells[n] in question.words and len(row.cells[n]) < 3),
        }
    )
    is_named = any(found.key == own.key for own in (*case.rows[:2], *case.candidates[:1]))
    if len(texts) <= (_READ_WHOLE if is_named and not is_sure else _READ_WHOLE // 2) or not named:
        others = sorted(range(len(texts)), key=lambda n: n not in kept and not TOTAL.match(row.headers[n]))
        kept = sorted(others[: max(len(kept), _MOST_CELLS)])
    parts = []
    for n in kept:
        figure, text = cell_figure(row, n, _currency(found, row)), texts[n]
        if figure and (either := _OR_LOSS.search(row.cells[0])):
            text = f"{'a loss' if figure.number < 0 else either[1] or either[4]} of {text.lstrip('-')}"
        text += (
            figure.against(question.claim, question.bounds_on(row.headers[n]))
            if figure
            and n
            and (n in named or (not named and (len(texts) <= _READ_WHOLE or TOTAL.match(row.headers[n]))))
            else ""
        )
        parts.append(f"{row.headers[n]}: {text}" if row.headers[n] else text)
    return ". ".join(filter(None, [row.section, "; ".join(parts)]))


def cell_texts(found: Candidate, row: Row) -> list[str]:
    figures = (cell_figure(row, n, _currency(found, row)) for n in range(len(row.cells)))
    return [
        own.shown if own and not re.search(r"\d.*\(", text) else text
        for own, text in zip(figures, row.cells, strict=True)
    ]


def named_cells(question: Asked, row: Row) -> list[int]:
    """Those whose header has words of the claim, and no other header those and more."""
    hits = [frozenset(hit for hit in question.hits(header) if question.words[hit] == 1) for header in row.headers]
    hits = hits if any(hits[1:]) else list(map(question.hits, row.headers))
    named = [n for n, own in enumerate(hits) if n and own and not any(own < other for other in hits)]
    exact = {hits[n] for n in named if not _unnamed(question, row.headers[n])}
    return [n for n in named if hits[n] not in exact or not _unnamed(question, row.headers[n])]


def _unnamed(question: Asked, header: str) -> int:
    """How many of the header's words the claim lacks, its dates aside."""
    return sum(term not in question.words for term in terms(_PERIOD.sub("", header)))


def is_misplaced(case: Case, found: Candidate) -> bool:
    """Whether the row has a figure of the claim only under a header that it does not name."""
    if not (row := found.sentence.row) or not (named := named_cells(question := asked(case.claim, case.context), row)):
        return False
    texts = cell_texts(found, row)
    lacking = figures_not_in(
        [own for own in question.figures if not own.bound], "; ".join(texts[n] for n in (0, *named))
    )
    return len(figures_not_in(lacking, "; ".join(texts))) < len(lacking)


def _is_given(question: Asked, text: str) -> bool:
    exact = [own for own in question.figures if own.bound not in ("above", "below")]
    return bool(question.hits(text)) or (len(text) < 30 and len(figures_not_in(exact, text)) < len(exact))


def _currency(found: Candidate, row: Row) -> str:
    near = (own.row for own in found.passage.before + found.passage.sentences)
    return _cached_currency(tuple(own for own in near if own and own.table == row.table))


_cached_currency = lru_cache(maxsize=64)(currency_of)
