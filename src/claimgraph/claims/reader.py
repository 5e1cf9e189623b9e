"""Says of each piece of a draft what kind it is, and words it to stand alone."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from claimgraph.claims import answers, lists, titles
from claimgraph.claims.abroad import ASKS, LEADS_IN, beside, kind_abroad
from claimgraph.claims.clauses import past_courtesy
from claimgraph.claims.draft import CODE, REASONING, REFERENCE, ROW, Draft, Piece
from claimgraph.claims.framing import unframed
from claimgraph.claims.referents import Referents
from claimgraph.claims.statements import (
    ABSENCE,
    CLAIM,
    HEADING,
    NO_STATEMENT,
    OPINION,
    QUESTION,
    REFUSAL,
    is_absence,
    kind_of,
)
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.text.language import ENGLISH
from claimgraph.text.literals import literals
from claimgraph.text.normalise import plain
from claimgraph.text.sentences import sentence_spans
from claimgraph.text.subject import refers_back
from claimgraph.text.terms import terms, word_count
from claimgraph.text.verbs import has_verb

_UNFENCED_CODE = re.compile(
    r"`[^`]+`$|\$ \w|(?:def|import|from \S+ import|SELECT|#include) .*[^.]$|(?:[^ ]*|.*[(=].*)[{}]$|.*\w\(.*\);$"
)
# The items under such a heading mean the opposite without it.
_EXCLUDES = re.compile(r"n't|\b(?:not|never|exclu\w+|avoid|banned|prohibited)\b", re.IGNORECASE)
_SPEAKER = re.compile(r"^(?:user|human|customer|q|(assistant|ai|bot|agent|a)): *", re.IGNORECASE | re.MULTILINE)
_BULLET = re.compile(r"([ \t>]*)(?:[-*+•◦▪‣●■·–—]|\(?\w{1,2}[.)])[ \t]")
_MORE_BELOW = re.compile(r"[ \t]*[\r\n]\s*\S")
_LINE_REACH = 40
_LONGEST_BARE_ANSWER, _LONGEST_LEAD_IN = 4, 8


class _Read(NamedTuple):
    wording: str
    kind: str
    is_heading: bool = False


class PieceReader:
    """Goes through the pieces in order, and keeps what later ones may lean on."""

    def __init__(self, draft: Draft, all_claims: bool) -> None:
        self._draft, self._all_claims = draft, all_claims
        self._referents = Referents()
        self._lead_ins: list[tuple[int, str]] = []
        self._question = self.last_question = ""

    def hear(self, turns: str) -> str:
        """Takes in the question, or the chat that ends in it, and gives it as plain text."""
        parts, heard = ["", *_SPEAKER.split(turns[-MAX_CLAIM_CHARACTERS:])], []
        for assistant, turn in zip(parts[::2], parts[1::2], strict=True):
            said = [unframed(turn[start:end]) for start, end in sentence_spans(turn)]
            if assistant:
                self._hear_answer(said)
            elif said:
                self._hear_question(said, unframed(turn.strip().rpartition("\n")[2]))
            heard += said
        return " ".join(heard)

    def _hear_question(self, said: Sequence[str], last_line: str) -> None:
        asked = [own for own in said if own.endswith(ASKS)]
        if not asked and self._question and answers.is_short_answer(said[-1]):
            self._referents.name(said[-1].rstrip(".!"))  # It only tells which thing the open question meant.
            return
        for sentence in asked or said[-1:]:
            if len(said) == 1 and answers.asks_nothing_new(sentence):
                self._question = self.last_question = ""
            else:
                self._ask(sentence)
        if last_line.count("?") > 1:
            self._question = last_line

    def _hear_answer(self, said: Sequence[str]) -> None:
        """The people that it names may be asked about next, but "it" stays what the user asked about."""
        topic = self._referents.topic
        for sentence in (own for own in said if not own.endswith("?")):
            if self._question.startswith("Who ") and (person := answers.person_in(sentence)):
                self._referents.name(person)
            else:
                self._referents.resolve(sentence)
        if topic:
            self._referents.name(topic)
        if said and not said[-1].startswith("Which "):
            self._question = ""

    def read(self, piece: Piece, following: Piece | None, language: str) -> _Read:
        if piece.kind == ROW:
            return _Read(plain(piece.text), CLAIM)
        if piece.kind in (CODE, REASONING, REFERENCE):
            return _Read("", piece.kind)
        if _UNFENCED_CODE.match(piece.text):
            return _Read("", CODE)
        return self._read_english(piece, following) if language == ENGLISH else self._read_abroad(piece, language)

    def _read_abroad(self, piece: Piece, language: str) -> _Read:
        written, depth = unframed(piece.text.strip("#")), self._depth(piece)
        if not any(map(str.isalnum, written)):
            return _Read("", NO_STATEMENT)
        if piece.kind == HEADING:
            self._lead_ins, states = [], word_count(written) > _LONGEST_BARE_ANSWER and re.search(r"\d", written)
            return _Read(written, CLAIM if states else HEADING, is_heading=True)
        self._lead_ins = [(level, lead) for level, lead in self._lead_ins if level < depth]
        before = self._lead_ins[-1][1] if self._lead_ins else self._question
        if written.endswith(LEADS_IN):
            self._lead_ins.append((depth, written))
            is_long = word_count(written) > _LONGEST_LEAD_IN and kind_abroad(written, language) == CLAIM
            return _Read(written, CLAIM if is_long or re.search(r"\d\d", written) else NO_STATEMENT)
        is_claim = self._all_claims or piece.markers or depth or literals(written)
        kind = CLAIM if is_claim else kind_abroad(written, language)
        if before and kind not in (QUESTION, REFUSAL) and word_count(written) <= _LONGEST_BARE_ANSWER:
            # A name or a yes looks like a courtesy, but that is seldom all of an answer, and often exclaims.
            kind = kind if len(self._draft.pieces) > 1 and written.endswith(("!", "！")) else CLAIM
        if kind in (CLAIM, QUESTION):
            self._question = written if kind == QUESTION else self._question * bool(depth)
        return _Read(beside(before, written), kind)

    def _read_english(self, piece: Piece, following: Piece | None) -> _Read:
        written = plain(piece.text.strip("#") if piece.kind == HEADING else piece.text)
        statement, depth = past_courtesy(unframed(written)), self._depth(piece)
        is_courtesy = answers.is_request(self._question) and answers.is_yes_or_no(written, is_alone=True)
        if is_courtesy or not any(map(str.isalnum, statement)):
            return _Read("", NO_STATEMENT)
        if piece.kind == HEADING or (not depth and self._is_title(piece, statement)):
            return self._heading(statement)
        # The model need not be asked about what has a citation or an address, is a list's item, or is a bare figure.
        is_item = depth and not written.endswith(("?", ":"))
        is_claim = (
            self._all_claims or piece.markers or is_item or literals(written) or not re.search(r"[^\W\d]", written)
        )
        is_answer = self._question and answers.is_yes_or_no(written, is_alone=following is None)
        kind = CLAIM if (is_claim or is_answer) and not is_absence(written) else kind_of(written)
        if kind in (NO_STATEMENT, OPINION) and self._question and len(self._draft.pieces) == 1:
            kind = CLAIM if answers.is_short_answer(statement) else kind  # A bare name looks like a signature.
        if kind not in (CLAIM, ABSENCE) and statement.endswith("?"):
            kind = QUESTION
            self._ask(statement)
        elif statement != written and is_absence(statement):
            kind = ABSENCE
        if following and 0 < depth < self._depth(following) and titles.could_be_title(statement):
            statement += ":"  # An item that only heads the items below it.
        if kind not in (CLAIM, HEADING) and not statement.endswith(":"):
            return _Read(statement, kind)
        wording = self._worded(statement, depth, is_claim=kind == CLAIM)
        return _Read(wording, CLAIM if wording else NO_STATEMENT)

    def _heading(self, statement: str) -> _Read:
        self._lead_ins = []
        if kind_of(statement, is_heading=True) == CLAIM:
            return _Read(self._referents.resolve(statement), CLAIM, is_heading=True)
        if statement.endswith("?"):
            self._ask(statement)
        elif _EXCLUDES.search(statement):
            self._lead_ins = [(0, statement)]
        elif titles.names_subject(statement):
            self._referents.name(statement)
        return _Read("", HEADING, is_heading=True)

    def _worded(self, statement: str, depth: int, *, is_claim: bool) -> str:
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
            return lists.own_statement(statement) if is_claim else ""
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
        self._question = self.last_question = answers.with_subject(question, self._referents.meant)
        about = answers.question_subject(self._question)
        if about and not refers_back(about) and about.partition(" ")[0] not in ("You", "I", "We"):
            self._referents.name(about)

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
