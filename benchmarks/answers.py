"""How well `flagged` finds the chatbot answers that people marked as holding an unsupported statement."""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any, NamedTuple

from claimgraph import CheckedClaim, Checker, Report, Settings
from claimgraph.core.records import REFUTES
from claimgraph.evaluation.analysis import intervals
from claimgraph.readers.json_rows import read_json_rows


class Answer(NamedTuple):
    """`faults` are the spans that people marked; `unjudged` those that they could not settle."""

    task: str
    question: str | None
    text: str
    evidence: list[str]
    faults: list[tuple[int, int]]
    unjudged: Sequence[tuple[int, int]] = ()


def ragtruth(row: dict[str, Any]) -> Answer:
    faults = [(span["start"], span["end"]) for span in row["unsupported"]]
    return Answer(row["task"], row["question"], row["text"], row["evidence"], faults)


def factcheck_bench(row: dict[str, Any]) -> Answer:
    """The evidence is what the set's own web search found for the answer's claims, and not what people looked up."""
    text, spans = row["response"], {"False": [], "True": []}
    found, unjudged = [], []
    for sentence in row["sentences"].values():
        found += [snippet for snippets in sentence["auto_evidence"] for snippet in snippets]
        # Some sentences were retyped, so each is placed by its longest run of characters that the answer has.
        start, _, size = SequenceMatcher(None, text, sentence["text"], autojunk=False).find_longest_match()
        spans.get(str(sentence["sentence_factuality_label"]), unjudged).append((start, start + size))
    return Answer("open", row["prompt"], text, list(dict.fromkeys(found)), spans["False"], unjudged)


def overlaps(claim: CheckedClaim, spans: Sequence[tuple[int, int]]) -> bool:
    return any(start < claim.end and claim.start < end for start, end in spans)


def share(hits: Sequence[bool]) -> float:
    return fmean(hits) if hits else 0.0


def score(results: Sequence[tuple[Answer, Report]]) -> dict[str, float]:
    """An answer with a claim that could not be checked, and none unsupported, is not flagged."""
    faulty = [bool(report.flagged) for answer, report in results if answer.faults]
    sound = [bool(report.flagged) for answer, report in results if not answer.faults]
    sound_claims = [c for a, report in results for c in report.claims if not overlaps(c, [*a.faults, *a.unjudged])]
    faulty_claims = [c for a, report in results for c in report.claims if overlaps(c, a.faults)]
    return {
        "balanced_accuracy": (share(faulty) + 1 - share(sound)) / 2,
        "f1": 2 * sum(faulty) / max(1, sum(faulty) + len(faulty) + sum(sound)),
        "faulty_answers_flagged": share(faulty),
        "sound_answers_flagged": share(sound),
        "sound_sentences_refuted": share([claim.label == REFUTES for claim in sound_claims]),
        "sound_sentences_unsupported": share([claim.unsupported for claim in sound_claims]),
        "faulty_sentences_unsupported": share([claim.unsupported for claim in faulty_claims]),
    }


def by_task(results: Sequence[tuple[Answer, Report]]) -> Iterator[tuple[str, dict[str, Any]]]:
    tasks = sorted({answer.task for answer, _ in results})
    for task in ["all", *tasks] if len(tasks) > 1 else ["all"]:
        own = [result for result in results if task in ("all", result[0].task)]
        counts = {"answers": len(own), "faulty": sum(bool(answer.faults) for answer, _ in own)}
        yield task, {**counts, **score(own), "intervals": intervals(score, own)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["ragtruth", "factcheck-bench"])
    parser.add_argument("answers", type=Path)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    read = ragtruth if options.benchmark == "ragtruth" else factcheck_bench
    checker, results, seconds = Checker(settings=Settings(threads=options.threads)), [], []
    checker.load()
    for _, row in read_json_rows(options.answers):
        answer, start = read(row), time.perf_counter()
        if answer.evidence:
            results.append((answer, checker.check(answer.text, answer.evidence, question=answer.question)))
            seconds.append(time.perf_counter() - start)
    cuts = quantiles(seconds, n=20)
    print(json.dumps({**dict(by_task(results)), "seconds": {"median": cuts[9], "95th": cuts[18]}}, indent=2))


if __name__ == "__main__":
    main()
