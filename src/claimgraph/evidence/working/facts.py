"""The stage itself: from a claim and its candidates to the rows that it names and the facts that it asks for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from claimgraph.core.records import Candidate, Case, Fact
from claimgraph.evidence.working.amounts import YEAR, Amount, prose_amounts
from claimgraph.evidence.working.asking import Asked, asked
from claimgraph.evidence.working.counts import item_count, row_counts
from claimgraph.evidence.working.naming import Named
from claimgraph.evidence.working.orders import extremes, throughout
from claimgraph.evidence.working.pairs import pair_facts
from claimgraph.evidence.working.spans import is_age, span_facts
from claimgraph.evidence.working.sums import prose_sum, share_of_sum, table_sums
from claimgraph.evidence.working.totals import TOTAL
from claimgraph.evidence.working.whole import whole_table
from claimgraph.index.stores.protocol import Store
from claimgraph.text.quantities import figures_not_in
from claimgraph.text.ratios import ratio_in

_LOOKED_AT, _MOST_TABLES, _MOST_PROSE, _MOST_FACTS, _MOST_OPERANDS, _MOST_KEYS = 12, 4, 5, 4, 30, 40
_RELATED, _MOST_ALIKE = 0.2, 8
# A table's place among the candidates counts against the words that it has in common with the claim.
_A_PLACE = 0.15
_PAIRS = {"change", "compare", "share"}
_A_SPAN = re.compile(r"\b(?:an?|one) (?:year|month|week|day|decade) (?:after|later|before)")


def worked_out(case: Case, stores: Sequence[Store]) -> Case:
    """The case with its `facts`, and with the `rows` that its words name."""
    best, question = [own for own in case.candidates[:_LOOKED_AT] if not own.bridge], asked(case.claim, case.context)
    tables = _named_tables(question, best, stores)
    if not tables and not question.operations:
        return case
    prose = [own for own in best[:_MOST_PROSE] if own.document_key == best[0].document_key or own.relevance >= _RELATED]
    facts = list(_table_facts(question, tables) if tables else ())
    facts = facts or list(_prose_facts(question, [own for own in prose if not own.sentence.row]))
    rows = tuple(own.table.sources[row] for own in tables[:1] for row in own.rows[:3] or own.table.totals[-1:])
    return replace(case, rows=rows, facts=tuple({own.text: own for own in facts}.values())[:_MOST_FACTS])


def _named_tables(question: Asked, best: Sequence[Candidate], stores: Sequence[Store]) -> list[Named]:
    """The table that the claim names best, and then others of its document."""
    leads: dict[tuple[tuple[str, str], int], int] = {}
    for place, own in enumerate(best):
        if own.sentence.row:
            leads.setdefault((own.document_key, own.sentence.row.table), place)
    found = [
        (place, Named(whole_table(best[place].passage, number, stores), question))
        for (_, number), place in islice(leads.items(), _MOST_TABLES)
    ]
    found.sort(key=lambda pair: _A_PLACE * pair[0] - pair[1].score)
    return [named for place, named in found if best[place].document_key == best[found[0][0]].document_key]


def _table_facts(question: Asked, tables: Sequence[Named]) -> Iterator[Fact]:
    named, table, operations = tables[0], tables[0].table, question.operations
    if "throughout" in operations and operations & {"change", "compare"} and not question.figures:
        yield from throughout(named)
    elif operations & _PAIRS:
        pairs = list(pair_facts(question, [amount for own in tables for amount in _operands(own)]))
        yield from pairs or (share_of_sum(named) if "share" in operations else ())
    if operations & {"sum", "mean"} and question.figures:
        yield from table_sums(named)
    if "extreme" in operations:
        yield from extremes(named)
    if len(table.headers) <= 2 and len(table.rows) < _MOST_KEYS:
        yield from span_facts(question, table.sources)
    elif "span" in operations:
        yield from span_facts(question, [table.sources[row] for row in named.rows[:2]])
    names_figures = any(question.hits(table.headers[column]) for column in named.columns)
    is_share = "share" in operations and any(len(own.rows) > 1 for own in named.mentions) and not names_figures
    if ("count" in operations and not operations & _PAIRS) or named.is_counted or is_share:
        yield from row_counts(named) if "sum" not in operations or len(question.figures) < 2 else ()
        yield from item_count(named)


def _operands(named: Named) -> list[Amount]:
    """The named cells, with the totals and the other periods that the claim may leave unsaid."""
    table, best = named.table, list(islice(named.hits.items(), _LOOKED_AT))
    rows = [*(n for n, hits in best if not any(hits < more for _, more in best)), *named.rows, *table.totals[:6]]
    alike = Counter(named.hits.values())  # Words that fit many rows name none of them.
    rows = [row for row in rows if alike[named.hits.get(row, frozenset())] <= _MOST_ALIKE]
    beside = [n + step for n in named.rows[:2] if YEAR.search(table.name(n)) for step in (-1, 1)]
    rows += [row for row in beside if 0 <= row < len(table.rows)]
    others = [n for n in table.numeric if TOTAL.match(table.headers[n]) or YEAR.search(table.headers[n])]
    columns = dict.fromkeys([*named.columns[:4], *others, *([max(table.headers)] * (len(table.headers) == 2))])
    amounts = named.amounts(list(dict.fromkeys(rows)) or table.body * (len(table.body) < 3), list(columns))
    return sorted(amounts, key=lambda own: 0.2 * own.misses - named.asked.weight(own.hits))[:_MOST_OPERANDS]


def _prose_facts(question: Asked, prose: Sequence[Candidate]) -> Iterator[Fact]:
    """Prose mostly states what is claimed of it, so it is worked on only where the claim's figure is not there."""
    if not prose or not (question.figures or question.ratio or "span" in question.operations):
        return
    lacking = {own.kind for own in figures_not_in(question.figures, " ".join(own.sentence.text for own in prose))}
    if _states_result(question, lacking, asked(prose[0].sentence.text)):
        return
    is_span = "duration" in lacking or (lacking and is_age(question)) or _A_SPAN.search(question.claim)
    if "span" in question.operations and is_span and (spans := list(span_facts(question, prose))):
        yield from spans
    elif lacking or (question.ratio and not any(ratio_in(own.sentence.text) for own in prose[:2])):
        amounts = [amount for found in prose for amount in prose_amounts(question, found)][:_MOST_OPERANDS]
        sums = list(prose_sum(question, amounts)) if question.operations & {"sum", "mean"} else []
        yield from sums or (pair_facts(question, amounts) if question.operations & _PAIRS else ())


def _states_result(question: Asked, kinds: set[str], lead: Asked) -> bool:
    """Whether the best sentence has a percentage, or a total, of its own to set against the claim's."""
    theirs = [own.kind for own in lead.figures]
    is_same_operation = bool(question.operations & lead.operations & {"sum", "mean", "share"})
    return (is_same_operation and not kinds.isdisjoint(theirs)) or ("%" in kinds and theirs.count("%") == 1)
