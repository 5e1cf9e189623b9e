"""Reads the documents and claims in written/, which a language model wrote and labelled for this project.

A file has documents, each opened by "=== TITLE", and after each "--- claims" and lines of three fields:

    R | The sentence before. >> The claim, with [[the words at fault]]. | words of a needed sentence ;; [[of]] another

S is supported, R refuted and N not enough info. W takes a sum and may be right or wrong, so it is passed over.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from rows import FALSE, OPEN, TRUE, Place, Row, Text, chance, in_wording

from claimgraph.claims.claims import lone_claim, split_claims
from claimgraph.claims.draft import text_draft

FOLDER = Path(__file__).with_name("written")
_LABELS = {"S": TRUE, "R": FALSE, "N": OPEN}
_SOURCES = {"short": "Written, short", "tables": "Written, tables", "sums": "Written, tables"}
_MARKED = re.compile(r"\[\[(.*?)\]\]")


def written_rows(*, are_worked: bool = False) -> Iterator[Row]:
    for source, text, among, lines in written_texts():
        if (source == "Written, tables") == are_worked:
            yield from (_row(source, line, text, among) for line in lines if line[:1] in _LABELS)


def written_texts() -> Iterator[tuple[str, Text, str | None, list[str]]]:
    """Half of the documents are files among others, and so is each that has a table."""
    for path in sorted(FOLDER.glob("*.txt")):
        source = _SOURCES.get(path.name.partition("-")[0], "Written")
        for block in re.split(r"(?m)^===", path.read_text(encoding="utf-8"))[1:]:
            title, _, rest = block.partition("\n")
            body, _, lines = rest.partition("\n--- claims\n")
            is_pooled, title = chance(body, "pooled") < 0.5, title.strip()
            is_file = is_pooled or "|--" in body.replace(" ", "")
            text = Text(body, title, True) if is_file else Text(f"{title}\n\n{body}".strip())
            yield source, text, "others" if is_pooled else None, lines.split("\n")


def _row(source: str, line: str, text: Text, among: str | None) -> Row:
    label, sentences, fragments, *_ = (part.strip() for part in f"{line} | ".split(" | "))
    before, _, marked = sentences.rpartition(" >> ")
    question, before = (before, "") if before.endswith("?") else (None, before)
    sentence, faults = _unmarked(marked)
    whole = f"{before} {sentence}".strip()
    start = len(whole) - len(sentence)
    claims = [claim for claim in split_claims(text_draft(whole), question).claims if claim.end > start]
    if len(claims) != 1 or claims[0].start != start:
        claims = [lone_claim(sentence)._replace(start=start, end=len(whole), context=question or before)]
    gold = [_place(text, fragment.strip()) for fragment in fragments.split(" ;; ") if fragment.strip(" |")]
    spans = in_wording(claims[0], [(start + a, start + b) for a, b in faults])
    if label != "S" and not faults:
        spans = [(0, len(claims[0].wording))]
    groups = [gold] if gold else []
    return Row(source, text.id, claims[0].wording, _LABELS[label], [text], among, claims[0].context, groups, spans)


def _unmarked(marked: str) -> tuple[str, list[tuple[int, int]]]:
    spans = [(found.start() - 4 * n, found.end() - 4 * n - 4) for n, found in enumerate(_MARKED.finditer(marked))]
    return _MARKED.sub(r"\1", marked), spans


def _place(text: Text, fragment: str) -> Place:
    words, spans = _unmarked(fragment)
    start, end = spans[0] if spans else (0, 0)
    return Place(text.id, character=text.text.index(words) + start, words=words[start:end])
