"""`check_many` beside `check --texts`: their times on the same rows, and memory over a long run of short answers."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import psutil

from claimgraph import Checker
from claimgraph.readers.json_rows import read_json_rows

_IN_PYTHON = """
import json, sys
from claimgraph import Checker
for report in Checker().check_many(map(json.loads, open(sys.argv[1]))):
    print(json.dumps(report.to_dict()))
"""


def times(path: Path, limit: int) -> dict[str, list[float]]:
    """Each is a process of its own, and they take turns."""
    commands = {"check --texts": ["-m", "claimgraph", "check", "--json", "--texts"], "check_many": ["-c", _IN_PYTHON]}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "rows.jsonl")
        rows.write_text("".join(json.dumps(row) + "\n" for _, row in islice(read_json_rows(path), limit)))
        for name in [*commands, *reversed(commands)]:
            start = time.perf_counter()
            subprocess.run([sys.executable, *commands[name], rows], capture_output=True, check=True)
            seconds[name].append(round(time.perf_counter() - start, 1))
    return seconds


def megabytes(count: int) -> dict[int, int]:
    """No two answers are alike, and every tenth is wrong."""
    rows = (
        (f"Mill {n} opened in {1800 + n % 99 + (n % 10 == 0)}.", f"Mill {n} opened in {1800 + n % 99}.")
        for n in range(count)
    )
    checker, held = Checker(), {}
    checker.load().load_second()
    for report in checker.check_many(rows):
        if report.id % (count // 10) == 0:
            held[report.id] = psutil.Process().memory_info().rss // 2**20
    return held


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("answers", type=Path, help="Rows as for `check --texts`, as JSON Lines.")
    parser.add_argument("--timed", type=int, default=30)
    parser.add_argument("--long", type=int, default=10_000)
    options = parser.parse_args()
    print(json.dumps({"seconds": times(options.answers, options.timed), "megabytes": megabytes(options.long)}))


if __name__ == "__main__":
    main()
