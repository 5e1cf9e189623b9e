"""What is measured of one graph's judgement (batch of one). A figure that does not apply is NaN."""

import math
import random
from collections.abc import Sequence

import torch
from torch import Tensor

from claimgraph.core.records import LABELS, MAX_EVIDENCE
from claimgraph.studies.verdicts.attention.bench import Trial
from claimgraph.training.rows import is_settled
from claimgraph.verdict.papers.head import Judgement

_TOP_SHARE = 10


def accuracies(trial: Trial, judgement: Judgement) -> dict[str, float]:
    """A claim needs `multiple` sentences if every gold group has two or more."""
    item = trial.example.item
    right = float(LABELS[int(judgement.log_probabilities[0].argmax())] == item.label)
    fewest = min(map(len, item.groups), default=0) if is_settled(item) else 0
    kinds = {"single": fewest == 1, "multiple": fewest > 1, "not_enough_info": not is_settled(item)}
    return {"accuracy": right} | {f"accuracy_{kind}": right if holds else math.nan for kind, holds in kinds.items()}


def focus(weights: Tensor, sizes: Tensor) -> dict[str, float]:
    """Means over the rows of `weights`, each a distribution over `sizes` entries and then zeros."""
    weights, sizes = weights[sizes > 1], sizes[sizes > 1]
    entropy = -torch.xlogy(weights, weights).sum(1)
    ranked = weights.sort(1, descending=True).values.cumsum(1)
    figures = {
        "entropy": entropy,
        "relative_entropy": entropy / sizes.log(),
        "largest": ranked[:, 0],
        "top_tenth": ranked.gather(1, (sizes[:, None] - 1) // _TOP_SHARE),
    }
    return {name: float(values.mean()) for name, values in figures.items()}


def recalls(trial: Trial, weights: Sequence[float]) -> dict[str, float]:
    """Whether the heaviest nodes hold a whole gold group, by depth. Ties fall at random, not in the ranker's order."""
    places = random.Random(trial.example.case.claim).sample(range(len(weights)), len(weights))
    ranked, groups = sorted(places, key=lambda place: -weights[place]), trial.groups
    return {
        f"recall_{depth}": any(group <= set(ranked[:depth]) for group in groups) if trial.example.gold else math.nan
        for depth in range(1, MAX_EVIDENCE + 1)
    }


def gold_attention(trial: Trial, weights: Sequence[float]) -> dict[str, float]:
    """The weight on gold nodes, and the chance that a gold node outweighs another, where a graph has both kinds."""
    keys = {sentence.key for sentence in trial.example.gold}
    gold = [weight for weight, sentence in zip(weights, trial.sentences, strict=True) if sentence.key in keys]
    others = [weight for weight, sentence in zip(weights, trial.sentences, strict=True) if sentence.key not in keys]
    wins = [(own > other) + (own == other) / 2 for own in gold for other in others]
    return {"gold_weight": sum(gold) if wins else math.nan, "auc": sum(wins) / len(wins) if wins else math.nan}
