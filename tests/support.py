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
