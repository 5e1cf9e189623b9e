"""A job as the multilingual models take it, and what they make of it in the writer's and the sources' own words."""

from collections.abc import Iterator
from dataclasses import replace

from claimgraph.core.records import Candidate, Case, Cell, Difference, Evidence, Key, Sentence, Span, Verdict
from claimgraph.evidence.cases import Job
from claimgraph.evidence.languages.meaning import nearest
from claimgraph.evidence.languages.view import View, as_read
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.text.normalise import plain
from claimgraph.text.notation import in_english_notation
from claimgraph.text.spans import moved


def multilingual_job(job: Job) -> Job:
    """To be called while its language is being read."""
    language, retriever = job.language, job.retriever
    claim = in_english_notation(plain(job.claim), language)
    chosen = tuple(replace(own, passage=as_read(own.passage, language)) for own in job.chosen.sentences)
    return job._replace(
        claim=claim,
        context=in_english_notation(job.context, language),
        retriever=Retriever(*([View(own, language) for own in part] for part in (retriever.stores, retriever.cited))),
        chosen=job.chosen._replace(sentences=chosen),
        near=tuple(nearest(claim, retriever.stores)) if job.chosen.search else (),
    )


def as_written(claim: str, verdict: Verdict, case: Case) -> Verdict:
    """`claim` is the job's own."""
    written = dict(_written(case))
    evidence = tuple(
        _quoted(item, written.get((item.source, item.document, item.sentence))) for item in verdict.evidence
    )
    unbacked = (_span(own.start, own.end, case.claim, plain(claim)) for own in verdict.unbacked)
    differences = []
    for own in verdict.differences:
        ours, read = _span(own.start, own.end, case.claim, plain(claim)), verdict.evidence[own.evidence].text
        if ours and (theirs := _span(own.evidence_start, own.evidence_end, read, evidence[own.evidence].text)):
            differences.append(_difference(own, ours, theirs))
    return replace(
        verdict,
        claim=claim,
        evidence=evidence,
        differences=tuple(differences),
        unbacked=tuple(dict.fromkeys(filter(None, unbacked))),
    )


def _difference(read: Difference, ours: Span, theirs: Span) -> Difference:
    in_claim = replace(read, text=ours.text, start=ours.start, end=ours.end)
    return replace(in_claim, evidence_text=theirs.text, evidence_start=theirs.start, evidence_end=theirs.end)


def _written(case: Case) -> Iterator[tuple[Key, Sentence]]:
    read: list[Candidate] = [*case.candidates, *case.rows, *(own for fact in case.facts for own in fact.operands)]
    for passage in {id(own.passage): own.passage.written or own.passage for own in read}.values():
        yield from (((passage.source, passage.document, own.number), own) for own in passage.before + passage.sentences)


def _quoted(item: Evidence, sentence: Sentence | None) -> Evidence:
    if sentence is None:
        return item
    cells = zip(sentence.row.headers, sentence.row.cells, item.cells, strict=True) if sentence.row else ()
    return replace(
        item, text=sentence.text, cells=tuple(Cell(header, text, own.is_operand) for header, text, own in cells)
    )


def _span(start: int, end: int, read: str, written: str) -> Span | None:
    span = moved(start, end, read, written)
    return span and Span(written[slice(*span)], *span)
