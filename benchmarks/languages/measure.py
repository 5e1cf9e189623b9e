"""Forty model-written, model-labelled cases, in English and model-translated, within and across languages.

Each folder has the cases' ten documents among the translated training documents, which are in eleven languages.
The English folder has English ones in their place.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from claimgraph import Checker

sys.path.append(str(Path(__file__).parents[1] / "head"))
from written import FOLDER, documents_in

HERE = Path(__file__).parent
LANGUAGES = ("de", "es", "fr", "zh", "ar")
OTHERS = 240


def checker_on(language: str, folder: Path) -> Checker:
    """The others in the same language come first."""
    paths = FOLDER.glob("*.txt") if language == "en" else FOLDER.with_name("translated").glob("*.txt")
    paths = sorted(paths, key=lambda path: (not path.name.endswith(f".{language}.txt"), path.name))
    others = [own for path in paths for own in documents_in(path)][:OTHERS]
    folder.mkdir()
    for number, (title, body, _) in enumerate([*documents_in(HERE / f"cases.{language}.txt"), *others]):
        (folder / f"{number}.md").write_text(f"# {title}\n\n{body}" if title else body, encoding="utf-8")
    return Checker.from_sources(folder)


def score(checker: Checker, language: str) -> dict[str, object]:
    cases = [line.split(" | ") for *_, lines in documents_in(HERE / f"cases.{language}.txt") for line in lines]
    reports = checker.check_many(re.sub(r"\[\[|\]\]", "", claim) for _, claim, *_ in cases)
    found = [
        (label == "S", report.flagged is False, report.counts["REFUTES"])
        for (label, *_), report in zip(cases, reports, strict=True)
    ]
    return {
        "accuracy": 100 * sum(is_sound == passed for is_sound, passed, _ in found) / len(found),
        "sound_passed": sum(is_sound and passed for is_sound, passed, _ in found),
        "faulty_passed": sum(passed and not is_sound for is_sound, passed, _ in found),
        "sound_refuted": sum(is_sound and bool(refuted) for is_sound, _, refuted in found),
    }


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for sources in ("en", *LANGUAGES):
            checker = checker_on(sources, Path(folder, sources))
            for claims in ("en", *LANGUAGES) if sources == "en" else (sources, "en"):
                print(json.dumps({"claims": claims, "sources": sources, **score(checker, claims)}), flush=True)


if __name__ == "__main__":
    main()
