"""From a draft to its claims, each worded to stand alone, and the spans that make none."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from claimgraph.claims import answers, lists, titles
from claimgraph.claims.draft import CODE, HEADING, ROW, Draft, Piece, text_draft
from claimgraph.claims.framing import unframed
from claimgraph.claims.referents import Referents
from claimgraph.claims.skipping import NO_STATEMENT, QUESTION, is_code, past_refusal, skip_reason
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.results import Skipped
from claimgraph.text.normalise import plain
from claimgraph.text.subject import refers_back
from claimgraph.text.terms import terms
from claimgraph.text.verbs import has_verb

_BULLET = re.compile(r"([ \t>]*)(?:[-*+•◦▪‣●■·–—]|\(?\w{1,2}[.)])[ \t]")
_MORE_BELOW = re.compile(r"[ \t]*[\r\n]\s*\S")
_EARLIER_SENTENCES = 2
_LINE_REACH = 40
_LONGEST_BARE_ANSWER = 4


class Claim(NamedTuple):
    """A sentence as it was written, the `wording` to check, and the heading, question and sentences before it."""

    start: int
    end: int
    text: str
    wording: str
    context: str = ""


class Split(NamedTuple):
    draft: Draft
    claims: Sequence[Claim] = ()
    skipped: Sequence[Skipped] = ()


def split_claims(draft: Draft, question: str | None = None) -> Split:
    """`question` is what the draft answers. It completes a short answer, and is never checked or cited."""
    question = unframed(question or "")
    reader, heading = _Reader(draft, question), ""
    claims: list[Claim] = []
    skipped, earlier = [], deque[str](maxlen=_EARLIER_SENTENCES)
    for piece, following in zip_longest(draft.pieces, draft.pieces[1:]):
        wording, reason = reader.read(piece, following)
        text = draft.text[piece.start : piece.end]
        if reason:
            skipped.append(Skipped(start=piece.start, end=piece.end, text=text, reason=reason))
        else:
            context = " ".join(filter(None, (question, heading, *earlier)))[-MAX_CLAIM_CHARACTERS:]
            claims.append(Claim(piece.start, piece.end, text, plain(wording), context))
            earlier.append(wording)
        if reason == HEADING:
            heading = plain(text.strip("#="))
            earlier.clear()
    return Split(draft, claims, skipped)


def lone_claim(text: str) -> Claim:
    """A claim that is given by itself. If it is one sentence, it is worded as it would be in a text."""
    if len(text) > MAX_CLAIM_CHARACTERS:
        return Claim(0, len(text), text, text)
    _, claims, skipped = split_claims(text_draft(text))
    return Claim(0, len(text), text, claims[0].wording if len(claims) == 1 and not skipped else plain(text))


class _Reader:
    """Goes through the pieces in order, and keeps what later ones may lean on."""

    def __init__(self, draft: Draft, question: str) -> None:
        self._draft = draft
        self._referents = Referents()
        self._lead_ins: list[tuple[int, str]] = []
        self._question = ""
        self._ask(question)

    def read(self, piece: Piece, following: Piece | None) -> tuple[str, str | None]:
        """The wording, or else the reason to skip it."""
        if piece.kind == ROW:
            return plain(piece.text), None
        if piece.kind == CODE or is_code(piece.text):
            return "", CODE
        statement = past_refusal(unframed(piece.text.strip("#") if piece.kind == HEADING else piece.text))
        reason = skip_reason(plain(piece.text), statement)
        if reason == QUESTION:
            self._ask(self._referents.resolve(statement))
        depth = self._depth(piece)
        if piece.kind == HEADING or (not reason and not depth and self._is_title(piece, statement)):
            self._enter_section("" if reason else statement)
            return "", HEADING
        if reason:
            return "", reason
        if following and 0 < depth < self._depth(following) and titles.could_be_title(statement):
            statement += ":"  # An item that only heads the items below it.
        wording = self._worded(statement, depth)
        return wording, None if wording else NO_STATEMENT

    def _worded(self, statement: str, depth: int) -> str:
        """`depth` is 0 outside a list."""
        is_fragment = lists.is_fragment(statement)
        if depth or not is_fragment or statement.endswith(":"):
            self._lead_ins = [(level, lead) for level, lead in self._lead_ins if level < depth]
        if statement.endswith(":") and titles.is_section(statement):
            self._lead_ins.append((depth, ""))
            return ""
        if statement.endswith(":"):
            statement = self._referents.resolve(statement)
            self._lead_ins.append((depth, lead := lists.lead_in(statement)))
            if lead and not has_verb(lead) and re.search(r"^The | [A-Z]", lead):
                self._referents.name(lead)
            return lists.own_statement(statement)
        question, lead = self._question, self._lead_ins[-1][1] if self._lead_ins else ""
        if not depth or not is_fragment:
            self._question = ""
        if question and not lead and answers.is_short_answer(statement) and ": " not in statement:
            return answers.as_statement(question, statement)
        if lists.is_condition(lead) or (is_fragment and (depth or lead or ": " in statement)):
            item = self._referents.resolve(statement) if refers_back(statement) else statement
            return lists.completed(item, lead, self._referents.topic)
        return self._referents.resolve(answers.without_yes_or_no(statement))

    def _ask(self, question: str) -> None:
        self._question = question
        if about := answers.question_subject(question):
            self._referents.name(about)

    def _enter_section(self, heading: str) -> None:
        self._lead_ins = []
        if titles.names_subject(heading):
            self._referents.name(heading)

    def _depth(self, piece: Piece) -> int:
        """One more than the indent of the bullet that opens its line; 0 if the piece opens no item."""
        before = self._draft.text[max(0, piece.start - _LINE_REACH) : piece.start]
        opening = re.split(r"[\r\n]", before)[-1]
        bullet = _BULLET.match(opening + piece.text)
        return len(bullet[1]) + 1 if bullet and not opening[bullet.end() :].strip() else 0

    def _is_title(self, piece: Piece, statement: str) -> bool:
        """A short line by itself, with no verb and no stop, above more text: a heading in plain text."""
        text = self._draft.text
        stands_alone = text[piece.start - 1 : piece.start] in ("", "\n", "\r") and _MORE_BELOW.match(text, piece.end)
        is_item = bool(self._lead_ins and self._lead_ins[-1][1])
        return bool(stands_alone) and titles.could_be_title(statement) and not is_item and not self._answers(statement)

    def _answers(self, line: str) -> bool:
        """Whether a bare line is the answer to the open question. A title would repeat some of its words."""
        is_new = not set(terms(line)) & set(terms(self._question)) and not titles.is_section(line)
        is_answer = re.search(r"\d", line) or (is_new and len(line.split()) <= _LONGEST_BARE_ANSWER)
        return bool(self._question and is_answer)
