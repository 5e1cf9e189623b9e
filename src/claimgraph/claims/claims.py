"""From a draft to its claims, each worded to stand alone, and the spans that make none."""

import re
from collections import deque
from collections.abc import Collection, Sequence
from itertools import zip_longest
from typing import NamedTuple

from claimgraph.claims import answers
from claimgraph.claims.citing import cited_pieces
from claimgraph.claims.clauses import halves, parted
from claimgraph.claims.draft import CODE, REFERENCE, Draft, Piece, text_draft
from claimgraph.claims.framing import uncapitalised
from claimgraph.claims.markers import numbered_subject
from claimgraph.claims.reader import PieceReader
from claimgraph.claims.statements import (
    ABSENCE,
    CLAIM,
    REFUSAL,
    absent_thing,
)
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.records import Marker
from claimgraph.core.results import Skipped
from claimgraph.text.language import ENGLISH, language_of, looks_foreign
from claimgraph.text.literals import code_literals, code_words
from claimgraph.text.normalise import plain
from claimgraph.text.terms import terms

_ASKS = re.compile(r"(?:wh(?:o|om|ose|at|ich|en|ere|y|ether)|how|if)\b", re.IGNORECASE)
_EARLIER_SENTENCES = 2
_SAMPLED_PIECES = 20


class Claim(NamedTuple):
    """A sentence as it was written, and the `wording` to check.

    Attributes:
        context: The heading, the question and the sentences before it.
        code: Its words that are set as code.
        markers: Its citations.
        absent: If it says that the sources lack something, the claim that they have it.
        unless: Why it is skipped after all, if nothing is found against it.
        language: That of its own words, or where they tell little, of its text.
    """

    start: int
    end: int
    text: str
    wording: str
    context: str = ""
    code: tuple[str, ...] = ()
    markers: tuple[Marker, ...] = ()
    absent: str = ""
    unless: str = ""
    language: str = ENGLISH


class Split(NamedTuple):
    """The `screened` spans can be found wrong, but not right: code, references, and absences."""

    draft: Draft
    claims: Sequence[Claim] = ()
    skipped: Sequence[Skipped] = ()
    screened: Sequence[Claim] = ()
    question: str | None = None

    @property
    def due(self) -> list[Claim]:
        """All that needs a verdict."""
        return [*self.claims, *self.screened]


def split_claims(
    draft: Draft, question: str | None = None, names: Collection[str] = (), *, all_claims: bool = False
) -> Split:
    """`question` is what the draft answers, and is never checked or cited. `names` are the evidence's ids and titles.

    Where the user has said that they are `all_claims`, no sentence is skipped.
    """
    reader, heading = PieceReader(draft, all_claims), ""
    heard, whole = reader.hear(question or ""), cited_pieces(draft, names)
    usual = _text_language(whole, question)
    pieces = [part for piece in whole for part in (parted(piece, draft.text) if usual == ENGLISH else [piece])]
    is_whether = usual == ENGLISH and answers.asks_whether(reader.last_question)
    if pieces and is_whether and (stance := answers.opening_yes_or_no(pieces[0].text)):
        start, rest = pieces[0].start, pieces[0].text[stance.end() :]
        pieces[:1] = halves(pieces[0], (start + stance.end(1), start + stance.end()), stance[1], rest)
    claims, screened, skipped = list[Claim](), list[Claim](), list[Skipped]()
    earlier = deque[str](maxlen=_EARLIER_SENTENCES)
    for piece, following in zip_longest(pieces, pieces[1:]):
        language = language_of(piece.text, [usual]) if usual != ENGLISH or looks_foreign(piece.text) else usual
        wording, kind, is_heading = reader.read(piece, following, language)
        text = draft.text[piece.start : piece.end]
        if is_heading:
            heading = ""
            earlier.clear()
        context = " ".join(filter(None, (heard, heading, *earlier)))[-MAX_CLAIM_CHARACTERS:]
        claim = Claim(piece.start, piece.end, text, plain(wording), context, code_words(piece.text), piece.markers)
        claim = claim._replace(language=language)
        if kind == CLAIM:
            claims.append(claim)
            if not is_heading:
                earlier.append(wording)
        elif kind == ABSENCE and (probe := _presence(absent_thing(wording), reader.last_question)):
            screened.append(claim._replace(absent=probe, code=(), markers=numbered_subject(text), unless=REFUSAL))
        elif kind in (CODE, REFERENCE) and any(code_literals(text)):
            screened.append(claim._replace(wording=text, unless=kind))
        else:
            reason = REFUSAL if kind == ABSENCE else kind
            skipped.append(Skipped(start=piece.start, end=piece.end, text=text, reason=reason))
        heading = plain(piece.text.strip("#=")) if is_heading else heading
    return Split(draft, claims, skipped, screened, question or None)


def lone_claim(text: str, names: Collection[str] = ()) -> Claim:
    """A claim that is given by itself. If it is one sentence, it is read as it would be in a text."""
    if len(text) > MAX_CLAIM_CHARACTERS:
        return Claim(0, len(text), text, text)
    split = split_claims(text_draft(text), names=names, all_claims=True)
    found = [*split.claims, *(own for own in split.screened if own.absent)]
    if len(found) == 1 and not split.skipped:
        return found[0]._replace(start=0, end=len(text), text=text)
    return Claim(0, len(text), text, plain(text), language=language_of(text))


def _text_language(pieces: Sequence[Piece], question: str | None) -> str:
    prose = " ".join(piece.text for piece in pieces[:_SAMPLED_PIECES] if piece.kind not in (CODE, REFERENCE))
    return language_of(prose, [language_of(question)] if question and looks_foreign(question) else ())


def _presence(thing: str, question: str) -> str:
    """The claim that the sources have the thing. Where the writer only points back, that is the question's answer."""
    if not terms(thing):
        return question and f'The text answers the question "{question}"'
    return f"The text {'says' if _ASKS.match(thing) else 'gives'} {uncapitalised(thing)}."
