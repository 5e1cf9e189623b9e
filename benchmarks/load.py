"""Starts `claimgraph serve`, and times a claim a request: from one client, from many, and beside a long text.

Each row of CLAIMS brings its own evidence, if it has any. Other options, such as --index, go to the server.
"""

import argparse
import asyncio
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

import httpx2

from claimgraph.readers.claim_rows import ClaimRow
from claimgraph.readers.claims import read_claims

LONG_TEXT_SENTENCES = 1000
BESIDE_CLAIMS = 40


class Answer(NamedTuple):
    verdict: dict[str, Any] | None
    seconds: float


@contextmanager
def serving(options: Sequence[str]) -> Iterator[str]:
    command = [sys.executable, "-m", "claimgraph", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr:
                if ready := re.match(r"Ready\. Open (\S+)", line):
                    yield ready[1]
                    return
                print(line, end="", file=sys.stderr)
            sys.exit("The server did not start.")
        finally:
            server.terminate()


async def ask(client: httpx2.AsyncClient, row: ClaimRow) -> Answer:
    """The verdict is None if the server is busy."""
    start = time.perf_counter()
    answer = await client.post("/api/verify", json={"claims": [row.claim], "evidence": row.evidence})
    verdict = None if answer.status_code == 429 else answer.raise_for_status().json()[0]
    return Answer(verdict, time.perf_counter() - start)


async def run(
    name: str, client: httpx2.AsyncClient, rows: Sequence[ClaimRow], clients: int, alone: Sequence[Answer] = ()
) -> list[Answer]:
    """Prints a row of the table. `alone` holds the answers to compare with."""
    turns = asyncio.Semaphore(clients)

    async def in_turn(row: ClaimRow) -> Answer:
        async with turns:
            return await ask(client, row)

    start = time.perf_counter()
    answers = await asyncio.gather(*map(in_turn, rows))
    elapsed = time.perf_counter() - start
    waits = [1000 * answer.seconds for answer in answers if answer.verdict]
    pairs = [(own.verdict, other.verdict) for own, other in zip(answers, alone or answers, strict=False) if own.verdict]
    shifts = [
        abs(p - other["probabilities"][label]) for own, other in pairs for label, p in own["probabilities"].items()
    ]
    cells = [
        name,
        f"{len(waits) / elapsed:.1f}",
        f"{median(waits):,.0f}",
        f"{quantiles(waits, n=20, method='inclusive')[-1]:,.0f}",
        len(answers) - len(waits),
        f"{sum(own['label'] == other['label'] for own, other in pairs)} of {len(pairs)}",
        f"{max(shifts):.2g}",
    ]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return answers


async def measure(url: str, rows: Sequence[ClaimRow], clients: int) -> None:
    print("| Clients | Claims a second | Median, ms | 95th percentile, ms | Busy | Label as alone | Largest shift |")
    print("|---" * 7 + "|")
    limits = httpx2.Limits(max_connections=None)
    async with httpx2.AsyncClient(base_url=url, timeout=None, limits=limits, trust_env=False) as client:
        alone = await run("1", client, rows, 1)
        await run(str(clients), client, rows, clients, alone)

        text = "\n\n".join(row.claim for row in islice(cycle(rows), LONG_TEXT_SENTENCES))
        evidence = [text for row in rows for text in row.evidence or ()][:LONG_TEXT_SENTENCES] or None
        checked = (await client.get("/api/info")).json()["claims_checked"]
        long = asyncio.create_task(client.post("/api/check", json={"text": text, "evidence": evidence}))
        while (await client.get("/api/info")).json()["claims_checked"] == checked and not long.done():
            await asyncio.sleep(0.1)
        await run("1, beside a long text", client, rows[:BESIDE_CLAIMS], 1, alone)
        if not long.cancel():
            sys.exit(f"The long text ended early, with the status {long.result().status_code}. The last row is void.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("claims", type=Path)
    parser.add_argument("--limit", type=int, default=300)
    parser.add_argument("--clients", type=int, default=32)
    arguments, options = parser.parse_known_args()
    rows = list(islice(read_claims(arguments.claims), arguments.limit))
    with serving(options) as url:
        asyncio.run(measure(url, rows, arguments.clients))


if __name__ == "__main__":
    main()
