"""Scores what is checked and what is skipped, on spans that no model was fitted on.

With files of sentences, as benchmarks/sentences.py reads them, it lists those in which nothing is checked.
"""

import argparse
from collections import Counter
from pathlib import Path

from fit import HERE, written

from claimgraph import Checker
from claimgraph.claims.claims import split_claims
from claimgraph.claims.draft import text_draft
from claimgraph.readers.json_rows import read_json_rows


def is_checked(text: str, question: str | None = None) -> bool:
    return bool(split_claims(text_draft(text), question).claims)


def spans() -> None:
    counts = Counter((span.kind == 0, is_checked("# " * span.is_heading + span.text)) for span in written("held_out"))
    print(f"Claims: {counts[True, False]} skipped, {counts[True, True]} checked")
    print(f"Other spans: {counts[False, False]} skipped, {counts[False, True]} checked")


def absences() -> None:
    """The rows come in pairs. Every other pair served to choose how an absence is put to the reader."""
    rows = [row for n, (_, row) in enumerate(read_json_rows(HERE / "held_out/absences.jsonl")) if n // 2 % 2]
    checker = Checker()
    counts = Counter(
        (row["true"], checker.check(row["text"], row["evidence"], question=row["question"]).flagged) for row in rows
    )
    for is_true, name in ((True, "True"), (False, "False")):
        print(f"{name} remarks that the sources lack something: {counts[is_true, True]} of {len(rows) // 2} flagged")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", type=Path, nargs="*")
    files = parser.parse_args().sentences
    for path in files:
        for _, row in read_json_rows(path):
            if not is_checked(row["claim"], row.get("question")):
                print(path.name, row["claim"], sep=": ")
    if not files:
        spans()
        absences()


if __name__ == "__main__":
    main()
