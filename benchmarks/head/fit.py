"""Rebuilds a shipped graph head, or with --compare, scores other designs by cross-validation.

Each quality has a head. What the encoders work out is kept in --cache, so a run can be stopped and repeated.
"""

import argparse
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from cache import remember
from data import handed_over, made_up

from claimgraph import Index, Settings
from claimgraph.core.effort import EFFORTS, THOROUGH
from claimgraph.core.records import LABELS
from claimgraph.evaluation.analysis import calibration_error
from claimgraph.evidence.ranking.cross_encoder import CrossEncoderRanker
from claimgraph.index.stores.protocol import Store
from claimgraph.models import saved
from claimgraph.models.encoder import Encoder
from claimgraph.models.hub import DEFAULT_RANKER, NLI_MODELS, PINNED_REVISIONS
from claimgraph.settings import GRAPH_HEAD
from claimgraph.training.checkpoint import write_tensors
from claimgraph.training.evidence import Example, find_examples
from claimgraph.training.graph_head import HeadTask, Lesson, read_lessons
from claimgraph.training.loop import Stage, Trainer
from claimgraph.training.recipe import Schedule
from claimgraph.training.rows import Labelled, read_labelled
from claimgraph.training.run import Silent, start_processes
from claimgraph.verdict.cascade import Cascade
from claimgraph.verdict.graph_head.network import Design, GraphHead
from claimgraph.verdict.graph_head.verifier import SHIPPED_HEADS

BATCH_CLAIMS = 64
MADE_UP = 900
# Every how many of FEVER's claims are taken.
STEPS = {"fast": 2, "balanced": 1, "best": 2}
FOLDS = 3
LEAST_LESSONS = 40_000
EPOCHS = 6
SCHEDULE = Schedule(epochs=1, batch_size=128, micro_batch=128, learning_rate=1e-2, weight_decay=0.1)
# The smaller sets are seen more often, or the head would fit Wikipedia at their cost.
REPEATS = {"SciFact": 2, "Generated": 2}


class Item(NamedTuple):
    source: str
    fold: int
    lessons: list[Lesson]


def gather(options: argparse.Namespace, ranker: CrossEncoderRanker, cascade: Cascade, trainer: Trainer) -> list[Item]:
    items, effort = [], EFFORTS["fast"] if options.quality == "fast" else THOROUGH

    def add(source: str, labelled: Sequence[Labelled], stores: Sequence[Store] = ()) -> list[Example]:
        found = trainer.shared(
            lambda part: find_examples(part, stores, ranker, Settings(), effort), labelled, BATCH_CLAIMS
        )
        usable = [example for example in found if example.case.candidates]
        for example, lessons in zip(usable, read_lessons(usable, cascade, trainer, source), strict=True):
            items.append(Item(source, hashlib.sha256(example.item.topic.encode()).digest()[0] % FOLDS, lessons))
        print(f"{source}: {len(usable):,} claims", flush=True)
        return found

    wiki, abstracts = [Index.open(options.wiki)._store], [Index.open(options.abstracts)._store]
    fever = add("FEVER", read_labelled(options.fever, wiki, on_missing=print)[:: STEPS[options.quality]], wiki)
    add("FEVER, handed over", handed_over(fever[::4] + fever[1::4]))
    scifact = add("SciFact", read_labelled(options.scifact, abstracts, on_missing=print), abstracts)
    add("SciFact, handed over", handed_over(scifact))
    add("Generated", made_up(MADE_UP))
    return items


def fit(design: Design, items: Sequence[Item], trainer: Trainer) -> GraphHead:
    """The epochs are given to the loop as one, so that the last weights are kept and no claim need be held out."""
    torch.manual_seed(0)
    head, claims = GraphHead(design), [item.lessons for item in items for _ in range(REPEATS.get(item.source, 1))]
    epochs = max(EPOCHS, LEAST_LESSONS // len(claims))
    trainer.fit(Stage(GRAPH_HEAD, HeadTask(head), claims * epochs, claims[:BATCH_CLAIMS], SCHEDULE))
    return head.eval()


def designs(shipped: Design) -> Mapping[str, tuple[Design, bool]]:
    """Each design, and whether it sees only the cascade's first pass."""
    linear = replace(shipped, hidden=0, state_rank=0, edges=False)
    return {
        "Linear, first pass only": (linear, True),
        "Linear": (linear, False),
        "No `[CLS]` state": (replace(shipped, state_rank=0), False),
        "No edges": (replace(shipped, edges=False), False),
        "Shipped": (shipped, False),
    }


def held_out(design: Design, items: Sequence[Item], trainer: Trainer) -> Iterator[tuple[str, torch.Tensor, int]]:
    """Each claim's source, log-probabilities and label, from a head that has not seen its gold page."""
    for fold in range(FOLDS):
        head = fit(design, [item for item in items if item.fold != fold], trainer)
        test = [item for item in items if item.fold == fold]
        with torch.no_grad():
            rows = head([item.lessons[0].nodes for item in test]).logsumexp(1)
        for item, row in zip(test, rows, strict=True):
            yield item.source, row, LABELS.index(min(item.lessons[0].right))


def compare(shipped: Design, items: Sequence[Item], trainer: Trainer) -> None:
    sources = list(dict.fromkeys(item.source for item in items))
    first_passes = [i._replace(lessons=[i.lessons[0]._replace(nodes=i.lessons[0].nodes.only([0]))]) for i in items]
    print(f"\n| Design | {' | '.join(sources)} | Loss | Calibration error |\n{'|---' * (len(sources) + 3)}|")
    for name, (design, is_first_only) in designs(shipped).items():
        results = list(held_out(design, first_passes if is_first_only else items, trainer))
        hits = [(source, float(row.exp().max()), int(row.argmax()) == label) for source, row, label in results]
        accuracies = [f"{100 * fmean(hit for own, _, hit in hits if own == source):.1f}" for source in sources]
        loss, error = fmean(-float(row[label]) for _, row, label in results), calibration_error([h[1:] for h in hits])
        print(f"| {name} | {' | '.join(accuracies)} | {loss:.3f} | {error:.3f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wiki", type=Path, help="an index of FEVER's pages")
    parser.add_argument("fever", type=Path, help="FEVER's paper_dev")
    parser.add_argument("abstracts", type=Path, help="an index of SciFact's corpus")
    parser.add_argument("scifact", type=Path, help="SciFact's training claims")
    parser.add_argument("--cache", type=Path, required=True, metavar="DIR")
    parser.add_argument("--compare", action="store_true")
    parser.add_argument("--quality", choices=list(STEPS), default="balanced")
    options = parser.parse_args()
    accelerator, runtime = start_processes("cpu", "auto", None)
    options.cache.mkdir(parents=True, exist_ok=True)
    ranker = CrossEncoderRanker(remember(Encoder.load(DEFAULT_RANKER, runtime), options.cache / "ranker.sqlite"))
    name, folder = NLI_MODELS[options.quality], SHIPPED_HEADS[options.quality]
    kept = options.cache / f"{options.quality}.sqlite"
    cascade = Cascade(remember(Encoder.load(name, runtime), kept))
    trainer = Trainer(accelerator, Silent(), 0)
    items, design = gather(options, ranker, cascade, trainer), Design(width=cascade.encoder.width)
    if options.compare:
        compare(design, items, trainer)
        return
    folder.mkdir(exist_ok=True)
    write_tensors(fit(design, items, trainer).state_dict(), folder / saved.WEIGHTS)
    encoder = f"{name}@{PINNED_REVISIONS[name]}"
    saved.Manifest("verifier", GRAPH_HEAD, encoder, asdict(design)).write(folder)


if __name__ == "__main__":
    main()
