"""What a person can do to a review. Each is one transaction, and refuses to write over what its author has not seen."""

import hashlib
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.exceptions import HTTPException

from claimgraph.claims.claims import split_claims
from claimgraph.claims.draft import Draft, edited_draft, read_draft, text_draft
from claimgraph.core.errors import InputError
from claimgraph.core.limits import MAX_CLAIM_CHARACTERS
from claimgraph.core.records import Evidence
from claimgraph.reports.signoff import Choice, Decision
from claimgraph.server import limits
from claimgraph.server.desk.database import Database
from claimgraph.server.desk.excerpts import passage_key
from claimgraph.server.desk.matching import matched
from claimgraph.server.desk.records import Entry, Review

_LONGEST = {
    "title": 200,
    "question": MAX_CLAIM_CHARACTERS,
    "typed": limits.MAX_REQUEST_TEXT_CHARACTERS,
    "evidence": limits.MAX_EVIDENCE_CHARACTERS,
    "note": limits.MAX_NOTE_CHARACTERS,
}


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def set_field(database: Database, name: str, value: Any, was: Any) -> None:
    with database.change():
        review = database.review()
        _check_field(name, value, was, getattr(review, name))
        database.put_review(replace(review, **{name: value}))


def set_note(database: Database, id: int, note: str, was: str) -> None:
    with database.change():
        entry = database.entry(id)
        _check_field("note", note, was, entry.note)
        database.put_entry(replace(entry, note=note))


def decide(database: Database, id: int, choice: Choice | None, seen: str) -> None:
    with database.change():
        entry = _as_seen(database, id, seen)
        decision = choice and Decision(choice, date.today().isoformat(), entry.claim.text, entry.claim.wording)
        database.put_entry(replace(entry, decision=decision))


def attach(database: Database, id: int, item: Evidence) -> None:
    with database.change():
        entry = database.entry(id)
        database.put_entry(replace(entry, attached=tuple(dict.fromkeys([*entry.attached, item]))))


def detach(database: Database, id: int, key: str) -> None:
    with database.change():
        entry = database.entry(id)
        database.put_entry(replace(entry, attached=tuple(own for own in entry.attached if passage_key(own) != key)))


def take_typed(database: Database) -> None:
    """Makes the typed text the draft. A new question also changes how its sentences are read."""
    review = database.review()
    if review.draft and review.typed is None:
        if review.question != review.split_with:
            _put_draft(database, review, review.draft)
    elif review.typed and review.typed.strip():
        _put_draft(
            database, review, edited_draft(review.draft, review.typed) if review.draft else text_draft(review.typed)
        )
    else:
        raise InputError("There is no text to check. Paste one, or choose a file.")


def take_file(database: Database, name: str, data: bytes) -> None:
    with TemporaryDirectory(prefix="claimgraph-") as folder:
        (path := Path(folder, "text")).write_bytes(data)
        draft = read_draft(path, name=name)
    _put_draft(database, database.review(), draft, data)


def edit(database: Database, id: int, text: str, seen: str) -> None:
    review, claim = database.review(), _as_seen(database, id, seen).claim
    if review.draft is None or review.typed is not None:
        raise HTTPException(409, "The whole text is being edited. Check it, or cancel that, and try again.")
    before, after = review.draft.text[: claim.start], review.draft.text[claim.end :]
    whole = before + text + (after if text else after.removeprefix(" "))
    _put_draft(database, review, edited_draft(review.draft, whole), edited=id if text.strip() else 0)


def _put_draft(database: Database, seen: Review, draft: Draft, file: bytes | None = None, edited: int = 0) -> None:
    """Splitting runs a model, so it is done before the transaction."""
    limits.check_text(draft.text)
    split = split_claims(draft, seen.question)
    count = len(split.claims) + len(split.screened)
    limits.check_limit(count, limits.MAX_CLAIMS, "The text", "claims", "Review it in parts.")
    with database.change():
        _, review, _, entries = database.snapshot()
        if (review.draft, review.typed) != (seen.draft, seen.typed):
            raise HTTPException(409, "The text has just been changed in another tab. Look at it, and try again.")
        if file is not None:
            database.put_original(file)
            review = replace(review, file=fingerprint(file), title=review.title or draft.source)
        database.put_review(replace(review, draft=draft, typed=None, split_with=seen.question))
        database.put_entries(matched(entries, split, is_from_file=file is not None, edited=edited))


def _as_seen(database: Database, id: int, seen: str) -> Entry:
    if (entry := database.entry(id)).is_removed or entry.claim.text != seen:
        raise HTTPException(409, "This sentence has been changed in another tab. Read it again first.")
    return entry


def _check_field(name: str, value: Any, was: Any, now: Any) -> None:
    if isinstance(value, str):
        limits.check_limit(len(value), _LONGEST[name], "That", "characters", "Shorten it.")
    if now not in (was, value):
        raise HTTPException(
            409, "Another tab has changed this too, so what you typed here is not saved. Copy it, and reload the page."
        )
