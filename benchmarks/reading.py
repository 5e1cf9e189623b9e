"""Times the reading of PDFs in this process, on one core. Pages that need OCR are counted apart."""

import argparse
import time
from functools import partial
from pathlib import Path

from claimgraph.readers.file import File
from claimgraph.readers.pdf.reader import read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    pages, seconds = 0, 0.0
    for path in parser.parse_args().files:
        steps: list[str] = []
        start = time.perf_counter()
        list(read(File(path.name, str(path), partial(path.open, "rb"), print, progress=steps.append)))
        took, scanned = time.perf_counter() - start, sum(step.startswith("OCR") for step in steps)
        print(f"{path.name}: {len(steps) - scanned} pages, {scanned} by OCR, {took:.2f} s")
        pages, seconds = (pages, seconds) if scanned else (pages + len(steps), seconds + took)
    print(f"Files without OCR: {pages} pages, {pages / seconds:.1f} a second")


if __name__ == "__main__":
    main()
