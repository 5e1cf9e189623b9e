"""What a model reads for a claim: the best of each document that bears on it, and of several together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from claimgraph.core.records import Candidate, Case, Fact, Key, Passage, distinct
from claimgraph.evidence.ranking.lexical import rivals, with_dissenters
from claimgraph.evidence.rows import row_words
from claimgraph.text.context import antecedent, is_short, is_under_subject, lead_in, names_subject, owner, speaker
from claimgraph.text.language import current
from claimgraph.text.literals import with_phone_numbers_of
from claimgraph.text.normalise import plain
from claimgraph.text.quantities import in_terms_of, set_apart
from claimgraph.text.subject import subject_terms
from claimgraph.text.terms import terms, terms_of, word_count

# A premise's words, for each of the claim's terms past its subject, and up to twice that where no sentence is a clear
# match. Another document gets a part of that, and several together more.
_WORDS_A_TERM, _SUBJECT_TERMS, _FEWEST_WORDS, _MOST_WORDS = 14, 2, 40, 220
# The rules that find what a pronoun points to know only English, and meaning ranks less surely than a cross-encoder.
_FEWEST_ABROAD = 110
_RIVAL_SHARE, _JOINT_SHARE = 0.5, 1.2
# A sentence's worth is its rank, plus these times the share of the claim that it adds or repeats, or for a neighbour.
_ADDS, _REPEATS, _BESIDE = 3.0, 0.5, 0.2
_RANK_SCALE = 3.0
_TIE, _MOST_DOCUMENTS = 1.0, 8
_RIVAL_RELEVANCE, _NAMED_RELEVANCE, _JOINT_RELEVANCE = 0.95, 0.5, 0.02
_RIVAL_ACROSS, _NEAR_ACROSS = 0.7, 3.0
_TITLE_TERMS, _LONGEST_TITLE = 2, 300
_OPERANDS_READ, _ROWS_SHARE = 2, 0.6


@dataclass(frozen=True)
class Premise:
    """`sentences` are in the order of their worth, and `spans` has the place of each in `text`.

    `facts` follow from some of them, and end the text.
    """

    text: str
    sentences: tuple[Candidate, ...]
    spans: tuple[tuple[int, int], ...]
    facts: tuple[Fact, ...] = ()

    @property
    def is_across(self) -> bool:
        """Whether it is in another language than the claim, so that no word of the claim can be expected in it."""
        return any(map(is_across, self.sentences))

    @property
    def documents(self) -> set[tuple[str, str]]:
        return {sentence.document_key for sentence in self.sentences}


def is_across(found: Candidate) -> bool:
    return found.passage.language not in ("", current())


def document_premises(case: Case) -> list[Premise]:
    """One for the best document, then one for each other that may agree or disagree with it."""
    ranked = [found for found in case.candidates if not found.bridge]
    if not ranked:
        return []
    best, likely = ranked[0], {found.key for found in rivals(case.claim, ranked)}
    leads = {best.document_key: best}
    for found in ranked:
        is_tie = found.score >= best.score - _TIE * (2 - best.relevance)
        least = _NAMED_RELEVANCE if is_under_subject(case.claim, found) else _RIVAL_RELEVANCE
        if (
            is_tie
            or _is_rival_across(found, best)
            or (case.facts and found.document_key == case.facts[0].operands[0].document_key)
            or (found.key in likely and found.relevance >= least)
        ):
            leads.setdefault(found.document_key, found)
    premises = []
    for lead in with_dissenters(case.claim, list(leads.values()), _MOST_DOCUMENTS):
        own = [found for found in ranked if found.document_key == lead.document_key]
        named = [found for found in _named(case) if found.document_key == lead.document_key]
        share = (1.0 if lead is best else _RIVAL_SHARE) * (_ROWS_SHARE if lead.sentence.row else 1)
        if named and any(fact.columns and fact.operands[0].sentence.row for fact in case.facts):
            own, share = named, 0  # Other rows and prose would only bury what was worked out.
        premises.append(build_premise(case, _chosen(case, own, share, named)))
    return premises


def _is_rival_across(found: Candidate, best: Candidate) -> bool:
    """Across languages no words tell that two sentences are on one subject, so their likeness to the claim must."""
    is_near = found.passage.language != best.passage.language or found.score >= best.score - _NEAR_ACROSS
    return (is_across(found) or is_across(best)) and is_near and found.relevance >= _RIVAL_ACROSS


def _named(case: Case) -> list[Candidate]:
    """The first operands of each fact, and the rows that the claim names, as the ranker scored them."""
    ranked = {found.key: found for found in case.candidates}
    named = [*(own for fact in case.facts for own in fact.operands[:_OPERANDS_READ]), *case.rows]
    return [ranked.get(found.key, found) for found in distinct(named)]


def joint_premise(case: Case, first: Premise) -> Premise | None:
    """The best document with what others add to the claim's words; None if they add nothing."""
    missing = set(terms(case.claim)) - set(terms(first.text))
    own = [found for found in case.candidates if found.document_key in first.documents and not found.bridge]
    others = []
    for found in case.candidates:
        is_related = found.bridge or found.relevance >= _JOINT_RELEVANCE
        if is_related and found not in own and (added := missing.intersection(terms(found.sentence.text))):
            others.append(found)
            missing -= added
    others = distinct([*(found for found in _named(case) if found.document_key not in first.documents), *others])
    chosen = _chosen(case, own, _JOINT_SHARE, others) if others else []
    return build_premise(case, chosen) if any(found in others for found in chosen) else None


def _chosen(case: Case, ranked: Sequence[Candidate], share: float, others: Sequence[Candidate] = ()) -> list[Candidate]:
    """A document's best sentence and the `others`, then whichever of its own is worth most, while there is room."""
    wanted = set(terms(case.claim))
    pool = _on_subject(case.claim, distinct([*ranked, *(_around(ranked) if case.widens else ())]))
    ranked = [found for found in ranked if found.key in pool]
    best = ranked[0] if ranked else next(iter(pool.values()))
    room = max(_WORDS_A_TERM * (len(wanted) - _SUBJECT_TERMS), _FEWEST_WORDS) * (2 - best.relevance)
    room = share * min(max(room, _FEWEST_ABROAD * bool(best.passage.language)), _MOST_WORDS)
    held = {key: wanted.intersection(terms(found.sentence.text)) for key, found in pool.items()}
    worth = {key: _REPEATS * len(own) / max(1, len(wanted)) for key, own in held.items()}
    for found in ranked:
        worth[found.key] += math.exp((found.score - best.score) / _RANK_SCALE)
    missing = wanted - terms_of([best.passage.title, best.sentence.heading])
    chosen: dict[Key, Candidate] = {}
    waiting = [best, *others]
    while waiting or (left := [key for key in pool if key in worth and key not in chosen]):
        if waiting:
            found = waiting.pop(0)
        else:
            found = pool[max(left, key=lambda key: worth[key] + _ADDS * len(held[key] & missing) / max(1, len(wanted)))]
        worth.pop(found.key, None)
        new = [own for own in distinct([found, *_leant_on(found)]) if own.key not in chosen]
        words = sum(word_count(_words(case, own)) for own in new)
        if chosen and words > room and not (found in others[:_OPERANDS_READ] and (case.facts or case.rows)):
            continue
        room -= words
        chosen |= {own.key: pool.get(own.key, own) for own in new}
        missing -= terms_of(own.sentence.text for own in new)
        for step in (-1, 1):
            if (key := (*found.document_key, found.sentence.number + step)) in worth:
                worth[key] += _BESIDE
    return list(chosen.values())


def _on_subject(claim: str, sentences: Sequence[Candidate]) -> dict[Key, Candidate]:
    """Where the claim's subject has a row or an "it" of its own, other things' would only be mixed up with it."""
    owners, wanted = [owner(found) for found in sentences], set(terms(claim))
    is_there, about = names_subject(claim, owners), subject_terms(claim)
    return {
        found.key: found
        for found, name in zip(sentences, owners, strict=True)
        if not (is_there and name and wanted.isdisjoint(terms(name))) or about.issubset(terms(found.sentence.text))
    }


def _around(ranked: Sequence[Candidate]) -> Iterator[Candidate]:
    for passage in dict.fromkeys(found.passage for found in ranked):
        yield from _sentences(passage)


def _sentences(passage: Passage) -> list[Candidate]:
    whole = replace(passage, sentences=passage.before + passage.sentences, before=())
    return [Candidate(whole, position, -math.inf, 0.0) for position in range(len(whole.sentences))]


def _leant_on(found: Candidate) -> Iterator[Candidate]:
    """The sentence that its pronoun points to, its list's lead-in, and the one that led to its document."""
    if needed := [sentence for sentence in (antecedent(found), lead_in(found)) if sentence]:
        yield from (other for other in _sentences(found.passage) if other.sentence in needed)
    if found.bridge:
        yield found.bridge


def build_premise(case: Case, sentences: Sequence[Candidate]) -> Premise:
    """Each document's sentences in their own order, under its title and their headings and speakers."""
    claim, documents = plain(case.claim), list(dict.fromkeys(found.document_key for found in sentences))
    ordered = sorted(sentences, key=lambda found: (documents.index(found.document_key), found.sentence.number))
    text, spans = "", {}
    for _, group in groupby(ordered, lambda found: found.document_key):
        last: Candidate | None = None
        for found in group:
            words = in_terms_of(claim, with_phone_numbers_of(claim, plain(_words(case, found))))
            words = set_apart(claim, words) if found.passage.language else words
            labels = [name for name in _labels(case, found, last) if name and not words.startswith(name)]
            is_apart = last is not None and found.sentence.number > last.sentence.number + 1
            text += "… " * is_apart + "".join(f"{plain(name).rstrip('.:')}: " for name in dict.fromkeys(labels))
            spans[found.key] = len(text), len(text) + len(words)
            text += words + (" " if words.endswith((".", "!", "?", '"', ":", "。", "।")) else ". ")
            last = found
    facts = [fact for fact in case.facts if all(own.document_key in documents for own in fact.operands)]
    text += "".join(f"So: {in_terms_of(claim, plain(fact.text))} " for fact in facts)
    return Premise(text.strip(), tuple(sentences), tuple(spans[found.key] for found in sentences), tuple(facts))


def _words(case: Case, found: Candidate) -> str:
    return row_words(case, found, found.sentence.row) if found.sentence.row else found.sentence.text


def _labels(case: Case, found: Candidate, last: Candidate | None) -> Iterator[str]:
    """What the sentence stands under, and the one before it in the premise has not shown."""
    title, heading = found.passage.title, found.sentence.heading
    if last is None and len(title) < _LONGEST_TITLE:
        # A file's number would only mislead. A paper's long title often states its finding.
        shared = len(terms_of([title]) & terms_of([case.claim, case.context]))
        if shared >= _TITLE_TERMS or (is_short(title) and (shared or not any(map(str.isdigit, title)))):
            yield title
    if is_short(heading) and (last is None or heading != last.sentence.heading):
        yield heading
    row, last_row = found.sentence.row, last and last.sentence.row
    if (
        row
        and not (last_row and last_row.caption == row.caption)
        and not (last and last.sentence.text.startswith(row.caption))
    ):
        yield row.caption
    is_next = last is not None and found.sentence.number == last.sentence.number + 1
    if last is None or not is_next or found.sentence.speaker != last.sentence.speaker:
        yield speaker(found)
