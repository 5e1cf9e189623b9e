"""Indexes FEVER's pages alone and among generated ones, and times the same claims against both.

A generated page is a real page's length of sentences drawn from all pages. Each round of them spells the rarest words
anew, so that the vocabulary grows as a real one does, while common words get more common.
"""

import argparse
import gzip
import json
import random
import shutil
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import count, product
from pathlib import Path

from compare import CLAIMGRAPH, run

from claimgraph.readers.json_rows import read_json_rows

RARE = 1
MARK = "\0"
ENDINGS = ["".join(letters) for letters in product("kmrvz", "aoui", "nk")]


def real_pages(corpus: Path) -> Iterator[tuple[str, list[str]]]:
    for file in sorted(corpus.iterdir()):
        for _, row in read_json_rows(file):
            lines = (line.split("\t") for line in row["lines"].split("\n"))
            yield row["id"], [fields[1] for fields in lines if len(fields) > 1 and fields[1]]


def generate(corpus: Path, times: int, folder: Path) -> dict[str, int]:
    """Writes `times` - 1 files, and gives the numbers of distinct words before and after."""
    pages = list(real_pages(corpus))
    counts = Counter(word for _, sentences in pages for sentence in sentences for word in sentence.split())
    marked = {word: word + MARK for word, seen in counts.items() if seen <= RARE and word.isalpha()}
    pool = [" ".join(marked.get(word, word) for word in text.split()) for _, sentences in pages for text in sentences]
    title_words = [word for title, _ in pages for word in title.split("_") if word.isalpha()]
    draw, taken, coined = random.Random(0), {title for title, _ in pages}, 0
    for ending in ENDINGS[: times - 1]:
        used = set()
        with gzip.open(folder / f"wiki-{ending}.jsonl.gz", "wt", compresslevel=1, encoding="utf-8") as stream:
            for _, real in pages:
                title = next(t for n in count(2) if (t := "_".join(draw.choices(title_words, k=n))) not in taken)
                taken.add(title)
                drawn = draw.choices(pool, k=len(real))
                used.update(word for text in drawn if MARK in text for word in text.split() if word[-1] == MARK)
                lines = "\n".join(f"{number}\t{text}" for number, text in enumerate(drawn)).replace(MARK, ending)
                stream.write(json.dumps({"id": title, "text": " ".join(drawn).replace(MARK, ending), "lines": lines}))
                stream.write("\n")
        coined += len(used)
    return {"real_words": len(counts), "all_words": len(counts) + coined}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder of FEVER's pages")
    parser.add_argument("claims", type=Path)
    parser.add_argument("--scratch", type=Path, required=True, metavar="DIR", help="generated pages are kept there")
    parser.add_argument("--times", type=int, default=10)
    parser.add_argument("--limit", type=int, default=320)
    parser.add_argument("--generate-only", action="store_true")
    options = parser.parse_args()
    generated, note = options.scratch / f"pages-{options.times}", options.scratch / f"words-{options.times}.json"
    if not note.is_file():
        generated.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(1) as apart:  # Or its memory would count as that of the commands below.
            note.write_text(json.dumps(apart.submit(generate, options.corpus, options.times, generated).result()))
    if options.generate_only:
        return
    report, corpora = json.loads(note.read_text()), {"real": [options.corpus], "all": [options.corpus, generated]}
    for name, paths in corpora.items():
        shutil.rmtree(options.scratch / name, ignore_errors=True)
        built = run(*CLAIMGRAPH, "index", "build", options.scratch / name, *paths)
        size = sum(file.stat().st_size for file in (options.scratch / name).iterdir())
        report[name] = {"index_seconds": built.seconds, "peak_megabytes": built.megabytes, "megabytes": size // 10**6}
    for name in corpora:
        output = ["--output", options.scratch / "rows.jsonl", "--overwrite", "--json", "--limit", options.limit]
        scores = run(
            *CLAIMGRAPH, "evaluate", "fever", options.claims, "--index", options.scratch / name, *output
        ).report
        report[name] |= {key: scores[key] for key in ("claims_per_second", "seconds", "label_accuracy", "recall")}
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
