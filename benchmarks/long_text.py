"""Times `check` on an article against a 100-page PDF, beside `verify` on its claims, and on ten times the text.

SEGMENTS has a paragraph on each line. The PDF is set from its first ones, and the articles from sentences of theirs, a
third with a figure changed or taken from paragraphs that the PDF lacks. Linux and macOS; needs the dev extra.
"""

import argparse
import gzip
import json
import os
import random
import re
import tempfile
from pathlib import Path
from textwrap import wrap

from compare import CLAIMGRAPH, Run, run
from reportlab.pdfgen.canvas import Canvas

PAGES, LINES, COLUMNS = 100, 46, 95
WORDS = 1000


def write_pdf(path: Path, paragraphs: list[str]) -> int:
    """Returns how many paragraphs fill it."""
    lines, used = [], 0
    while len(lines) < PAGES * LINES:
        lines += [*wrap(paragraphs[used], COLUMNS), ""]
        used += 1
    canvas = Canvas(str(path))
    for first in range(0, PAGES * LINES, LINES):
        page = canvas.beginText(50, 780)
        page.setFont("Helvetica", 10, leading=15)
        page.textLines(lines[first : first + LINES])
        canvas.drawText(page)
        canvas.showPage()
    canvas.save()
    return used - 1


def article(inside: list[str], outside: list[str], words: int) -> str:
    draw, sentences = random.Random(0), {}
    while sum(len(sentence.split()) for sentence in sentences) < words:
        kind = draw.choice(["kept"] * 4 + ["changed", "outside"])
        sentence = draw.choice(
            re.split(r"(?<=[a-z]{2}\.) (?=[A-Z])", draw.choice(outside if kind == "outside" else inside))
        )
        if kind == "changed":
            sentence = re.sub(r"\d+", lambda match: str(int(match[0]) + 7), sentence, count=1)
        sentences[sentence] = None
    return "\n\n".join(sentences)


def figures(done: Run, claims: int) -> dict[str, float]:
    return {"claims": claims, "seconds": done.seconds, "peak_megabytes": done.megabytes}


def measure(paragraphs: list[str], scratch: Path) -> dict[str, object]:
    pdf, short, long, claims, one = (scratch / name for name in ("a.pdf", "1.txt", "10.txt", "claims.txt", "one.txt"))
    used = write_pdf(pdf, paragraphs)
    for path, words in ((one, 1), (short, WORDS), (long, 10 * WORDS)):
        path.write_text(article(paragraphs[:used], paragraphs[used + 1 :], words), encoding="utf-8")
    source = ["--source", pdf, "--json"]
    first, start, check, tenfold = (run(*CLAIMGRAPH, "check", path, *source) for path in (one, one, short, long))
    wordings = [claim["claim"] for claim in check.report["claims"]]
    claims.write_text("\n".join(wordings), encoding="utf-8")
    verify = run(*CLAIMGRAPH, "verify", "--claims", claims, *source)
    return {
        "one sentence, reading the PDF": figures(first, 1),
        "one sentence": figures(start, 1),
        "verify": figures(verify, len(wordings)),
        "check": figures(check, len(wordings)),
        "check, ten times the text": figures(tenfold, len(tenfold.report["claims"])),
        "check over verify": check.seconds / verify.seconds,
        "check over verify, after starting": (check.seconds - start.seconds) / (verify.seconds - start.seconds),
        "tenfold over check, after starting": (tenfold.seconds - start.seconds) / (check.seconds - start.seconds),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("segments", type=Path, help="gzipped text")
    with gzip.open(parser.parse_args().segments, "rt", encoding="utf-8") as stream:
        paragraphs = [line.strip() for line in stream if line.strip() and line.isascii()]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CLAIMGRAPH_CACHE"] = str(Path(scratch) / "cache")
        print(json.dumps(measure(paragraphs, Path(scratch)), indent=2))


if __name__ == "__main__":
    main()
