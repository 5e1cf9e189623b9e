"""Texts and small tools that many tests share."""

import json
import random
from typing import NamedTuple

MILL = "The Venn mill opened in 1902. It employed 40 people. It closed in 1950."


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def lamp_rows(count, seed=0):
    """Both lamps on supports, both off refutes, and one of each is not enough info: no one sentence tells."""
    draw, rows = random.Random(seed), []
    for number in range(count):
        states = [["on", "on"], ["off", "off"], draw.sample(["on", "off"], 2)][number % 3]
        evidence = [f"{name} {state}." for name, state in zip(draw.sample("ABCDEFGH", 2), states, strict=True)]
        rows.append({"claim": "Lit.", "evidence": evidence, "label": ["SUPPORTS", "REFUTES", "NEI"][number % 3]})
    return rows


def mill_pages_and_claims(count=20):
    """In FEVER's formats, with three claims on each page."""
    pages = [
        {
            "id": f"Mill_{n}",
            "lines": f"0\tMill {n} is old .\n1\tMill {n} has a pond .\n3\tMill {n} shut in {1900 + n} .",
        }
        for n in range(count)
    ]
    rows = []
    for n in range(count):
        gold = [[1, 1, f"Mill_{n}", 3]]
        rows += [
            {"claim": f"Mill {n} was closed in {1900 + n}.", "label": "SUPPORTS", "evidence": [gold]},
            {"claim": f"Mill {n} was closed in 1850.", "label": "REFUTES", "evidence": [gold]},
            {"claim": f"Mill {n} is red.", "label": "NOT ENOUGH INFO", "evidence": [[[1, None, None, None]]]},
        ]
    return pages, [{"id": number, **row} for number, row in enumerate(rows)]
