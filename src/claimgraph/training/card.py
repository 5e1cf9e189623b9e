"""A trained model's card and learning curve. They name files, never their paths, since they travel with the model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from claimgraph.core.version import __version__
from claimgraph.training.loop import best_point
from claimgraph.training.recipe import Recipe
from claimgraph.training.rows import Labelled
from claimgraph.training.trained import Trained

_NAMES = {
    "kgat": "KGAT (Liu et al. 2020)",
    "gear": "GEAR (Zhou et al. 2019)",
    "pair": "BERT-Pair (Zhou et al. 2019)",
    "concat": "BERT-Concat (Zhou et al. 2019)",
    "graph-head": "A graph head on a frozen NLI model",
    "esim": "An ensemble of ESIM rankers (Hanselowski et al. 2018)",
    "bert": "The pairwise BERT ranker (Liu et al. 2020)",
}
_COLUMNS = ("stage", "update", "epoch", "training_loss", "validation_loss")


def figures(trained: Trained, training: Sequence[Labelled], validation: Sequence[Labelled]) -> dict[str, Any]:
    """The kept weights' validation score; for an ensemble, its last member's."""
    last = [point for point in trained.curve if point["stage"] == trained.curve[-1]["stage"]]
    best = best_point(last, trained.metric)
    return {
        "training_claims": len(training),
        "validation_claims": len(validation),
        f"validation_{trained.metric}": best[trained.metric],
        "validation_loss": best["validation_loss"],
    }


def model_card(recipe: Recipe, trained: Trained, training: Sequence[Labelled], summary: Mapping[str, Any]) -> str:
    labels = Counter(item.label for item in training)
    settings = {
        "encoder": _short(recipe.encoder),
        "frozen": recipe.frozen,
        "seed": recipe.seed,
        "evidence": recipe.retrieved.name if recipe.retrieved else f"ranked by {_short(recipe.settings.ranker)}",
        "threshold": recipe.settings.threshold,
        **trained.options,
        **asdict(recipe.schedule),
    }
    if recipe.graph_schedule:
        settings |= {f"graph stage: {name}": value for name, value in asdict(recipe.graph_schedule).items()}
    if recipe.role == "ranker":
        settings |= {"evidence": "whole pages" if recipe.whole_pages else "lexical cut", "negatives": recipe.negatives}
    held = recipe.validation.name if recipe.validation else "claims held out from the same file"
    return f"""---
library_name: claimgraph
tags: [fact-checking, {recipe.role}, {recipe.model}]
---

# {_NAMES[recipe.model]}

A {recipe.role} trained with claimgraph {__version__}. Load it with `claimgraph verify ... --{recipe.role} FOLDER`.

It was trained on {recipe.claims.name} ({", ".join(f"{count:,} {label}" for label, count in labels.most_common())}), and
may do much worse on other kinds of text. The terms of that data and of the encoder apply to it.

## Validation

On {held}, with no gold evidence added. These claims chose the weights, so the score is optimistic: report one from
`claimgraph evaluate` on other claims.

{_table(("figure", "value"), list(summary.items()))}

## Settings

{_table(("setting", "value"), [item for item in settings.items() if item[1] is not None])}

## Learning curve

{_table((*_COLUMNS, trained.metric), [[p[name] for name in (*_COLUMNS, trained.metric)] for p in trained.curve])}
"""


def _short(model: str) -> str:
    return Path(model).resolve().name if Path(model).is_dir() else model


def _table(headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    lines = [
        headers,
        ["---"] * len(headers),
        *([f"{v:.4g}" if isinstance(v, float) else v for v in row] for row in rows),
    ]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)
