"""Reads the documents and claims in written/, which a language model wrote and labelled for this project.

A file has documents, each opened by "=== TITLE", and after each "--- claims" and lines of three fields:

    R | The sentence before. >> The claim, with [[the words at fault]]. | words of a needed sentence ;; [[of]] another

S is supported, R refuted and N not enough info. W takes a sum and may be right or wrong, so it is passed over.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rows import FALSE, OPEN, TRUE, Place, Row, Text, chance, in_wording

from claimgraph.claims.claims import lone_claim, split_claims
from claimgraph.claims.draft import text_draft
from claimgraph.text.language import ENGLISH

FOLDER = Path(__file__).with_name("written")
POOLED_SHARE = 1 / 3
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
        for title, body, lines in documents_in(path):
            text = _text(title, body)
            yield source, text, "others" if chance(body, "pooled") < 0.5 else None, lines


def documents_in(path: Path) -> Iterator[tuple[str, str, list[str]]]:
    """Each one's title, text and lines of claims."""
    for block in re.split(r"(?m)^===", path.read_text(encoding="utf-8"))[1:]:
        title, _, rest = block.partition("\n")
        body, _, lines = rest.partition("\n--- claims\n")
        yield title.strip(), body, [line for line in lines.split("\n") if line[:1] in _LABELS]


def _text(title: str, body: str) -> Text:
    is_file = chance(body, "pooled") < 0.5 or "|--" in body.replace(" ", "")
    return Text(body, title, True) if is_file else Text(f"{title}\n\n{body}".strip())


def translated_texts(share: float = 1.0) -> Iterator[tuple[Text, list[str]]]:
    """That share of the translated documents, each with its lines of claims."""
    for path in sorted(FOLDER.with_name("translated").glob("*.txt")):
        for english, theirs in zip(
            documents_in(FOLDER / f"{path.name.split('.')[0]}.txt"), documents_in(path), strict=True
        ):
            if chance(english[1], "among") < share:
                yield _text(*theirs[:2]), theirs[2]


def translated_rows() -> Iterator[Row]:
    """Each claim of translated/ against its document in the same language, and one way or the other across languages.

    A third are among other documents. All are in the group of the English document.
    """
    for path in sorted(FOLDER.with_name("translated").glob("*.txt")):
        name, language, _ = path.name.split(".")
        source = _SOURCES.get(name.partition("-")[0], "Written")
        for english, theirs in zip(documents_in(FOLDER / f"{name}.txt"), documents_in(path), strict=True):
            for lines in zip(english[2], theirs[2], strict=True):
                texts, fields = [_text(*english[:2]), _text(*theirs[:2])], [f"{own} | ".split(" | ") for own in lines]
                pools = ("others", "translations") if chance(english[1], "among") < POOLED_SHARE else (None, None)
                for claim, text in ((1, 1), (0, 1) if chance(lines[0], "across") < 0.5 else (1, 0)):
                    row = _row(source, " | ".join([*fields[claim][:2], fields[text][2]]), texts[text], pools[text])
                    yield replace(row, group=texts[0].id, language=language if claim else ENGLISH)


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
