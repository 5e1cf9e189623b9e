"""Claims about tables: InfoTabS, TabFact, and statements made of TAT-QA's questions."""

import gzip
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

from rows import FALSE, TRUE, Row, Text, chance

from claimgraph.claims.claims import lone_claim
from claimgraph.readers.json_rows import read_json_rows

_QUESTION = re.compile(r"What (is|was|were|are) (the .*?) ?\?")
_SHARES = {"InfoTabS": 0.42, "TabFact": 0.3}


def labelled_rows(data: Path, source: str) -> Iterator[Row]:
    for _, row in read_json_rows(data / f"tables/fit/{source.lower()}.jsonl.gz"):
        if chance(row["id"], "kept") < _SHARES[source]:
            texts = [Text(text) for text in row["evidence"]]
            yield Row(source, row["group"], lone_claim(row["claim"]).wording, frozenset({row["label"]}), texts)


def tatqa_rows(data: Path) -> Iterator[Row]:
    """Each answer that is a figure, and a twin with another figure of its table or one that is well off."""
    for item in json.loads(gzip.decompress((data / "tables/fit/tatqa_questions.json.gz").read_bytes())):
        table, draw = item["table"]["table"], random.Random(item["table"]["uid"])
        lines = ["| " + " | ".join(row) + " |" for row in table]
        markdown = "\n".join([lines[0], "|" + "---|" * len(table[0]), *lines[1:]])
        scales = {own["scale"] for own in item["questions"]} - {"", "percent"}
        unit = [f"(in {scale}s)" for scale in scales if len(scales) == 1]
        texts = [Text("\n\n".join([*(own["text"] for own in item["paragraphs"]), *unit, markdown]))]
        cells = [own for row in table[1:] for cell in row[1:] if (own := _number(cell)) and not 1900 < own < 2100]
        for question in item["questions"]:
            answer, is_worked = question["answer"], question["answer_type"] == "arithmetic"
            right = answer if is_worked else _number(answer[0]) if question["answer_type"] == "span" else None
            if (
                not (asked := _QUESTION.fullmatch(question["question"].strip()))
                or not right
                or 1900 < right < 2100
                or len(scales) > 1
            ):
                continue
            others = [own for own in cells if abs(own / right - 1) > 0.15 and not is_worked]
            wrong = (
                draw.choice(others) if others else round(right * draw.choice([0.5, 0.7, 1.3, 1.6]), 2 * (right % 1 > 0))
            )
            for figure, label in ((right, TRUE), (wrong, FALSE))[: 1 + (wrong != right)]:
                scale = {"percent": "%", "": ""}.get(question["scale"], f" {question['scale']}")
                money = "$" * (scale != "%" and "$" in (question["derivation"] or str(answer)))
                claim = f"T{asked[2][1:]} {asked[1]} {money}{abs(figure):,.10g}{scale}."
                yield Row("TAT-QA", item["table"]["uid"], claim, label, texts)


def _number(text: str) -> float | None:
    match = re.fullmatch(r"\$? *(\d[\d,]*(?:\.\d+)?)%?", text.strip())
    return float(match[1].replace(",", "")) if match else None
