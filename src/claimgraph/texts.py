"""From a text, a chat or a row, as a user hands it over, to its claims and their evidence."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

from claimgraph.claims.claims import Split, split_claims
from claimgraph.claims.draft import Draft, read_draft, text_draft
from claimgraph.core.errors import InputError
from claimgraph.corpus import Corpus
from claimgraph.readers.chats import read_chat
from claimgraph.readers.claim_rows import TEXTS, ClaimRow, read_row
from claimgraph.readers.given import given_texts

Messages = Sequence[Any]
Item = str | tuple[str, Any] | Mapping[str, Any] | Messages


class Text(NamedTuple):
    """One that cannot be checked has an `error`, and no claims."""

    split: Split
    corpus: Corpus
    id: int | str | None = None
    error: str | None = None


def read_text(
    shared: Corpus,
    text: str | os.PathLike[str] | None,
    evidence: object,
    question: str | None,
    messages: Messages | None,
) -> Text:
    """The arguments are those of `Checker.check`."""
    if not isinstance(question, str | None):
        raise InputError(f"A question must be a string, not {type(question).__name__}. Give a chat as `messages=`.")
    if isinstance(text, list) or (text is None and messages is None):
        raise InputError("Give the text to check as a string, or a chat as `messages=`.")
    if messages is not None:
        if question is not None or not isinstance(text, str | None):
            raise InputError("A chat has its own question, and its answer is a string. Leave out one or the other.")
        text, evidence, question = read_chat(messages, text, None if evidence is None else given_texts(evidence))
    draft = read_draft(Path(text)) if isinstance(text, os.PathLike) else text_draft(cast(str, text))
    corpus = shared.with_texts(evidence)
    if not corpus and messages is None:
        raise InputError("The text has no evidence to be checked against. Give it some, or name a source.")
    split = split_claims(draft, question, corpus.names)
    if not corpus and (split.claims or not text):
        raise InputError("The chat has no tool results to be checked against. Give it evidence, or name a source.")
    return Text(split, corpus.without(Path(text)) if isinstance(text, os.PathLike) else corpus or shared.with_texts([]))


def item_text(shared: Corpus, item: Item, number: int) -> Text:
    """An item of `Checker.check_many`."""
    row = dict(zip(("text", "evidence"), item, strict=True)) if isinstance(item, tuple) and len(item) == 2 else item
    text = row_text(shared, read_row(row, number, f"Text {number}", TEXTS))
    return text._replace(split=text.split._replace(draft=replace(text.split.draft, source="")))


def row_text(shared: Corpus, row: ClaimRow) -> Text:
    """A text that makes no claim, such as a greeting, needs no evidence."""
    corpus = shared.with_texts(row.evidence)
    try:
        if row.error:
            raise InputError(row.error)
        split = split_claims(text_draft(row.claim, row.place), row.question, corpus.names)
        if split.claims and not corpus:
            cure = 'Put it under "evidence" or in a chat\'s tool results, or name a source or an index.'
            raise InputError(f"{row.place}: the text has no evidence. {cure}")
    except InputError as error:
        return Text(Split(Draft(row.place, "", ())), corpus, row.id, str(error))
    return Text(split, corpus or shared.with_texts([]), row.id)
