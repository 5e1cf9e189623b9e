"""The peak memory of `verify --claims` on a file, and on a tenth of it."""

import argparse
import json
import tempfile
from pathlib import Path

from compare import CLAIMGRAPH, run

from claimgraph.readers.claims import read_claims


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path)
    parser.add_argument("claims", type=Path)
    parser.add_argument("--quality", default="balanced")
    options = parser.parse_args()
    lines, peaks = [json.dumps({"claim": row.claim}) + "\n" for row in read_claims(options.claims)], {}
    with tempfile.TemporaryDirectory() as scratch:
        for chosen in (lines[::10], lines):
            claims, output = Path(scratch, "claims.jsonl"), Path(scratch, f"{len(chosen)}.jsonl")
            claims.write_text("".join(chosen), encoding="utf-8")
            files = ["--claims", claims, "--index", options.index, "--output", output]
            peaks[len(chosen)] = run(*CLAIMGRAPH, "verify", *files, "--quality", options.quality).megabytes
    print(json.dumps({"peak_megabytes_by_claims": peaks}))


if __name__ == "__main__":
    main()
