"""Whether the sources that the writer cited are those that back the sentence."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Verdict
from claimgraph.core.results import Citation
from claimgraph.evidence.cases import Job
from claimgraph.evidence.catalogue import Cited
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.stores.protocol import Store
from claimgraph.text.terms import terms, terms_of

# A verdict rests on some documents, so that they need not be read again alone, if they have this much of its weight.
_RESTS_ON = 0.9
# One of several sources backs its part of the sentence if it has this many of the part's words, beside the best.
_SHARE_OF_BEST = 0.34

_Group = tuple[Store, ...]


class Citing(NamedTuple):
    """A claim that has its verdict from all the evidence."""

    job: Job
    verdict: Verdict
    cited: Sequence[Cited]


def judge_citations(
    claims: Mapping[int, Citing], verify: Callable[[Sequence[Job]], Sequence[Verdict]]
) -> dict[int, tuple[Citation, ...]]:
    """Each claim is judged against each source that it cites, and against all of them together."""
    verdicts = {n: dict.fromkeys(_groups(claim), claim.verdict) for n, claim in claims.items()}
    asked = [(n, group) for n, own in verdicts.items() for group in own if not _rests_on(claims[n], group)]
    jobs = [claims[n].job._replace(retriever=Retriever(group)) for n, group in asked]
    for (n, group), verdict in zip(asked, verify(jobs), strict=True):
        verdicts[n][group] = verdict
    return {n: tuple(_citation(claim, own, verdicts[n]) for own in claim.cited) for n, claim in claims.items()}


def _stores(claim: Citing) -> _Group:
    return tuple(dict.fromkeys(own.store for own in claim.cited if own.store))


def _groups(claim: Citing) -> list[_Group]:
    stores = _stores(claim)
    return [*((own,) for own in stores), stores] if stores else []


def _rests_on(claim: Citing, group: _Group) -> bool:
    documents = (own for cited in claim.cited if cited.store in group for own in cited.documents)
    keys = {(own.source, own.id, sentence.number) for own in documents for sentence in own.sentences}
    weight = sum(item.weight for item in claim.verdict.evidence if (item.source, item.document, item.sentence) in keys)
    return weight >= _RESTS_ON and not claim.verdict.conflict


def _citation(claim: Citing, cited: Cited, verdicts: Mapping[_Group, Verdict]) -> Citation:
    marker, ids = cited.marker, {own.id: own for own in cited.documents}
    written = partial(Citation, text=marker.text, start=marker.start, end=marker.end, reference=marker.work)
    if cited.store is None:
        outcome = "not a source" if cited.is_known else "no reference"
        return written(outcome=outcome, fails=cited.is_owed or not cited.is_known)
    alone = verdicts[cited.store,]
    backers = (item.document for item in claim.verdict.evidence if item.weight and item.label == SUPPORTS)
    other = next((id for id in backers if id not in ids), None)
    if alone.label != NOT_ENOUGH_INFO:
        outcome = {SUPPORTS: "backs", REFUTES: "contradicts", None: "unchecked"}[alone.label]
    elif verdicts[_stores(claim)].label == SUPPORTS and _has_its_part(claim, cited):
        outcome = "backs part"
    else:
        outcome = "elsewhere" if other else "does not back"
    document = next((ids[item.document] for item in alone.evidence if item.document in ids), cited.documents[0])
    return written(
        document=document.id,
        source=document.source,
        label=alone.label,
        outcome=outcome,
        fails=outcome in ("contradicts", "elsewhere", "does not back"),
        backed_by=other if outcome == "elsewhere" else None,
    )


def _has_its_part(claim: Citing, cited: Cited) -> bool:
    wanted = set(terms(cited.marker.part or claim.job.claim))

    def held(source: Cited) -> int:
        return len(wanted & terms_of(sentence.text for own in source.documents for sentence in own.sentences))

    return held(cited) >= _SHARE_OF_BEST * max(map(held, claim.cited))
