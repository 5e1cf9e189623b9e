"""Evidence recall at 5 of trained rankers beside untrained ones, and what the threshold τ keeps.

Every ranker orders the same candidates, those of the lexical cut, with no second hop. Only claims that have gold
evidence are ranked.
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import torch

from claimgraph import Index, Settings
from claimgraph.core.records import MAX_EVIDENCE, NOT_ENOUGH_INFO, Candidate
from claimgraph.evaluation import fever
from claimgraph.evaluation.analysis import intervals
from claimgraph.evidence.cases import Ranker
from claimgraph.evidence.ranking.lexical import lexical_cut
from claimgraph.evidence.ranking.threshold import above_threshold
from claimgraph.evidence.ranking.trained import build_ranker
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.models import saved
from claimgraph.models.backbone import Backbone
from claimgraph.models.runtime import Runtime, choose_runtime
from claimgraph.readers.json_rows import read_json_rows
from claimgraph.verdict.loading import load_ranker

THRESHOLDS = (0, 1e-4, 1e-3, 1e-2, 1e-1)
BATCH_CLAIMS = 64


def rankers(options: argparse.Namespace, runtime: Runtime) -> Iterator[tuple[str, Ranker]]:
    yield "The default cross-encoder", load_ranker(Settings().ranker, runtime)
    for folder in options.rankers:
        manifest = saved.read_manifest(folder, "ranker")
        torch.manual_seed(0)
        backbone = Backbone.load(options.encoder, "kgat", runtime)
        yield f"{manifest.model}, untrained", build_ranker(manifest.model, backbone, manifest.options["members"])
        yield f"{manifest.model}, trained", load_ranker(folder, runtime)


def pairs(ranked: Sequence[Sequence[Candidate]], gold: Sequence[fever.Gold]) -> list[tuple]:
    """With the right label, as an oracle would give it."""
    return [
        (fever.Prediction(answer.label, tuple(found.key[1:] for found in group[:MAX_EVIDENCE])), answer)
        for group, answer in zip(ranked, gold, strict=True)
    ]


def recall_row(name: str, ranked: Sequence[Sequence[Candidate]], gold: Sequence[fever.Gold]) -> str:
    scored = pairs(ranked, gold)
    low, high = intervals(fever.score, scored)["recall"]
    first = fever.score(scored, max_evidence=1)["recall"]
    recall = fever.score(scored)["recall"]
    return f"| {name} | {100 * recall:.1f} ({100 * low:.1f} to {100 * high:.1f}) | {100 * first:.1f} |"


def threshold_rows(ranked: Sequence[Sequence[Candidate]], gold: Sequence[fever.Gold], claims: int) -> Iterator[str]:
    for threshold in THRESHOLDS:
        kept = [above_threshold(group, threshold)[:MAX_EVIDENCE] for group in ranked]
        scores = fever.score(pairs(kept, gold))
        oracle = 1 - (1 - scores["recall"]) * len(gold) / claims
        figures = " | ".join(f"{100 * v:.1f}" for v in (oracle, scores["precision"], scores["recall"], scores["f1"]))
        yield f"| {threshold:g} | {fmean(map(len, kept)):.1f} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("claims", type=Path, help="FEVER's claims")
    parser.add_argument("rankers", nargs="+", help="folders from `train ranker`")
    parser.add_argument("--encoder", required=True, help="what they were trained from")
    options = parser.parse_args()
    rows = [row for _, row in read_json_rows(options.claims)]
    settled = [row for row in rows if row["label"] != NOT_ENOUGH_INFO]
    claims, gold = [row["claim"] for row in settled], [fever.parse_gold(row) for row in settled]
    retriever = Retriever([Index.open(options.index).store])
    cut = [lexical_cut(claim, retriever.retrieve(claim), Settings().candidates) for claim in claims]

    print("| Ranker | Recall at 5 | Recall at 1 |\n|---|---|---|")
    print(recall_row("The lexical score", cut, gold))
    tables = []
    for name, ranker in rankers(options, choose_runtime()):
        starts = range(0, len(claims), BATCH_CLAIMS)
        ranked = [
            group for n in starts for group in ranker.rank(claims[n : n + BATCH_CLAIMS], cut[n : n + BATCH_CLAIMS])
        ]
        print(recall_row(name, ranked, gold), flush=True)
        if not name.endswith("untrained"):
            tables += [f"\n{name}\n\n| τ | Sentences | Oracle FEVER score | Precision | Recall | F1 |\n{'|---' * 6}|"]
            tables += threshold_rows(ranked, gold, len(rows))
    print(*tables, sep="\n")


if __name__ == "__main__":
    main()
