"""Sentences that hold a claim beside a courtesy, a refusal, or a remark that the sources lack something."""

import re
from collections.abc import Iterator

from claimgraph.claims.draft import SENTENCE, Piece
from claimgraph.claims.framing import capitalised, unframed
from claimgraph.claims.statements import ABSENCE, CLAIM, DENIES, NO_STATEMENT, REFUSAL, kind_of
from claimgraph.text.normalise import plain
from claimgraph.text.verbs import has_verb

_JOINT = re.compile(r"(?:,? (?:but|although|though)|; however,|;|, and|, so|, only that) ")
_BREAK = re.compile(rf"{_JOINT.pattern}|[,:] | [-–—] |—")
_ASKED_JOINTS = 3
# Words are dropped only if they are this surely no claim.
_DROPPING_DOUBT = 0.05


def parted(piece: Piece, text: str) -> Iterator[Piece]:
    """An absence is checked apart from the rest of its sentence. `text` is the draft's."""
    joints = _JOINT.finditer(piece.text) if piece.kind == SENTENCE and DENIES.search(piece.text) else ()
    for joint in list(joints)[:_ASKED_JOINTS]:
        left, right = piece.text[: joint.start()], piece.text[joint.end() :]
        at = text.find(joint[0], piece.start + joint.start(), piece.end)
        if at >= 0 and {_clause_kind(left), _clause_kind(right)} == {ABSENCE, CLAIM} and has_verb(right):
            yield from halves(piece, (at, at + len(joint[0])), f"{left}.", right)
            return
    yield piece


def halves(piece: Piece, joint: tuple[int, int], left: str, right: str) -> tuple[Piece, Piece]:
    before, after = (tuple(own for own in piece.markers if (own.start < joint[0]) is side) for side in (True, False))
    return Piece(piece.start, joint[0], left, markers=before), Piece(
        joint[1], piece.end, capitalised(right), markers=after
    )


def past_courtesy(statement: str) -> str:
    """What "I can't be sure, but" or "Sorry for the slip," goes on to say; any other statement as it is."""
    for joint in list(_BREAK.finditer(statement))[:_ASKED_JOINTS]:
        left, right = statement[: joint.start()], statement[joint.end() :]
        is_own_clause = not re.match(r"(?i)if\b|.*\d", left) and not re.match(r"(?:who|which|whose|and|or)\b", right)
        if is_own_clause and _clause_kind(left, _DROPPING_DOUBT) in (REFUSAL, NO_STATEMENT):
            rest = unframed(capitalised(right))
            if has_verb(rest) and _clause_kind(rest) in (CLAIM, ABSENCE):
                return past_courtesy(rest)
    return statement


def _clause_kind(words: str, doubt: float = 0.5) -> str:
    return kind_of(f"{capitalised(plain(words)).rstrip('.')}.", doubt=doubt)
