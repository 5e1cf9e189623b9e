"""Times and scores claimgraph beside a baseline, in one run. Linux and macOS.

The baseline is run as `COMMAND BENCHMARK CORPUS CLAIMS OUTPUT`. It writes the benchmark's official prediction rows to
OUTPUT, and its last line is JSON: {"claims_per_second": ..., "seconds": {"index": ...}}.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from claimgraph.readers.json_rows import read_json_rows

CLAIMGRAPH = [sys.executable, "-m", "claimgraph"]


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: int

    @property
    def report(self) -> dict[str, Any]:
        return json.loads(self.output.splitlines()[-1])


def run(*command: object) -> Run:
    start = time.perf_counter()
    with subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {shlex.join(map(str, command))}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(output, round(time.perf_counter() - start, 2), round(peak / 1e6))


def compare(options: argparse.Namespace, scratch: Path) -> dict[str, Any]:
    claims, index, ours, theirs = (scratch / name for name in ("claims.jsonl", "index", "ours.jsonl", "theirs.jsonl"))
    rows = [row for _, row in islice(read_json_rows(options.claims), options.limit)]
    claims.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")

    indexing = run(*CLAIMGRAPH, "index", "add", index, options.corpus)
    baseline = run(*shlex.split(options.baseline), options.benchmark, options.corpus, claims, theirs)
    product = run(*CLAIMGRAPH, "evaluate", options.benchmark, claims, "--index", index, "--output", ours, "--json")
    searches = [run(*CLAIMGRAPH, "search", "--index", index, "--", row["claim"]) for row in rows[:5]]
    scores = run(*CLAIMGRAPH, "score", options.benchmark, theirs, claims, "--json").report
    return {
        "speed_ratio": product.report["claims_per_second"] / baseline.report["claims_per_second"],
        "indexing_speed_ratio": baseline.report["seconds"]["index"] / indexing.seconds,
        "claimgraph": {
            **product.report,
            "peak_megabytes": product.megabytes,
            "indexing": {"seconds": indexing.seconds, "peak_megabytes": indexing.megabytes},
            "search_seconds": median(search.seconds for search in searches),
            "help_seconds": median(run(*CLAIMGRAPH, "--help").seconds for _ in range(5)),
        },
        "baseline": {**scores, **baseline.report, "peak_megabytes": baseline.megabytes},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=["fever", "scifact"])
    parser.add_argument("corpus", type=Path, help="FEVER's pages or SciFact's abstracts")
    parser.add_argument("claims", type=Path)
    parser.add_argument("--baseline", required=True, metavar="COMMAND")
    parser.add_argument("--limit", type=int, help="use only the first claims")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(compare(options, Path(scratch)), indent=2))


if __name__ == "__main__":
    main()
