"""How many misplaced citations `check` catches, and what citing rightly costs.

It takes the sound rows of a file that benchmarks/sentences.py reads. Each row's evidence is shuffled among two
passages of other groups. The sentence then cites nothing, the passage of its own that shares most words with it, all
of its own, or one of the two others.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from claimgraph import Checker
from claimgraph.readers.json_rows import read_json_rows
from claimgraph.text.terms import terms


def cited(sentence: str, numbers: list[int]) -> str:
    return re.sub(r"[.!?]?$", lambda stop: f" {numbers}{stop[0]}", sentence, count=1) if numbers else sentence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--limit", type=int)
    options, draw, checker = parser.parse_args(), random.Random(0), Checker()
    rows, passed = [row for _, row in read_json_rows(options.rows)], defaultdict(list)
    for row in [row for row in rows if row["supported"]][: options.limit]:
        others = [own["evidence"][0] for own in draw.sample([own for own in rows if own["group"] != row["group"]], 2)]
        evidence = draw.sample([*row["evidence"], *others], len(row["evidence"]) + 2)
        closest = max(row["evidence"], key=lambda text: len(set(terms(text)) & set(terms(row["claim"]))))
        ways = {"uncited": [], "closest": [closest], "all": row["evidence"], "moved": others[:1]}
        texts = {way: cited(row["claim"], sorted({evidence.index(own) + 1 for own in ways[way]})) for way in ways}
        reports = {text: checker.check(text, evidence, question=row["question"]) for text in set(texts.values())}
        for way, text in texts.items():
            passed[way].append(not reports[text].flagged)
        moved = (own for claim in reports[texts["moved"]].claims for own in claim.citations)
        passed["moved_caught"].append(any(own.fails for own in moved))
    print(json.dumps({"rows": len(passed["moved"])} | {way: round(100 * fmean(own), 1) for way, own in passed.items()}))


if __name__ == "__main__":
    main()
