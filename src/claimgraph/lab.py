"""Studies of what an encoder's attention heads do, after Clark et al. (2019). Needs the `lab` extra.

Each function returns a study with NumPy arrays, whose `save(folder)` writes results.json, report.html and the figures.
`model` is a Hugging Face name or folder, or the folder of a trained verifier. Heads are named from 1: "8-11" is
`[7, 10]` in an array.
"""

import os
from pathlib import Path

from claimgraph._lab import defaults

try:
    from claimgraph._lab.attention.study import AttentionStudy, study_attention
    from claimgraph._lab.coreference.study import CoreferenceStudy, study_coreference
    from claimgraph._lab.model import Model
    from claimgraph._lab.syntax.study import SyntaxStudy, study_syntax
    from claimgraph._lab.viewer.study import View, study_view
except ModuleNotFoundError:
    defaults.require_extra()
    raise

__all__ = ["AttentionStudy", "CoreferenceStudy", "SyntaxStudy", "View", "attention", "coreference", "syntax", "view"]

_Path = str | os.PathLike[str]


def attention(
    segments: _Path,
    *,
    model: _Path = defaults.MODEL,
    limit: int = defaults.SEGMENTS,
    max_tokens: int | None = None,
    segment_ids: defaults.SegmentIds = "auto",
    gradient_limit: int = defaults.GRADIENT_SEGMENTS,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> AttentionStudy:
    """What each head attends to, how broadly, which heads are alike, and whether attention to [SEP] is a no-op.

    Args:
        segments: Plain text, with a paragraph on each line and a blank line between documents.
        limit: The most segments to read.
        max_tokens: A segment's length; by default 128.
        segment_ids: "zero" for all tokens, as published, or "pair" for 0 then 1. "auto" is "pair" for a classifier
            or verifier, which was trained so, and otherwise "zero".
        gradient_limit: How many of the segments the gradient test takes; 0 turns it off.
    """
    return study_attention(
        Model.load(model, device=device, threads=threads),
        Path(segments),
        limit=limit,
        max_tokens=max_tokens,
        segment_ids=segment_ids,
        gradient_limit=gradient_limit,
        seed=seed,
    )


def view(
    text: str,
    second: str | None = None,
    *,
    model: _Path = defaults.MODEL,
    title: str = "",
    head: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> View:
    """The attention on one text or a pair. A notebook shows the result as an interactive page.

    For a verifier, `text` is the claim, `second` the evidence and `title` its page's title. `head` is shown first.
    """
    return study_view(Model.load(model, device=device, threads=threads), text, second, title=title, head=head)


def syntax(
    treebank: _Path,
    *,
    model: _Path = defaults.MODEL,
    train: _Path | None = None,
    vectors: _Path | None = None,
    probes: bool = True,
    limit: int | None = None,
    min_count: int = defaults.MIN_COUNT,
    max_tokens: int | None = None,
    pooling: defaults.Pooling = "mean",
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> SyntaxStudy:
    """Each head as a predictor of each dependency relation, and probes that parse from all heads.

    Args:
        treebank: CoNLL-U or CoNLL-X.
        train: A treebank for the probes to learn from. Without it, they are scored on a fifth of `treebank`.
        vectors: Word vectors in GloVe's text format. Without them, the model's input embeddings stand in.
        limit: The most sentences to read from each file.
        min_count: A relation with fewer words is not reported.
        max_tokens: Longer sentences are dropped and counted; by default 128.
        pooling: How the rows of a word's pieces are joined.
    """
    return study_syntax(
        Model.load(model, device=device, threads=threads),
        Path(treebank),
        train=None if train is None else Path(train),
        vectors=None if vectors is None else Path(vectors),
        probes=probes,
        limit=limit,
        min_count=min_count,
        max_tokens=max_tokens,
        pooling=pooling,
        seed=seed,
    )


def coreference(
    treebank: _Path,
    *,
    model: _Path = defaults.MODEL,
    limit: int | None = None,
    max_tokens: int | None = None,
    pooling: defaults.Pooling = "mean",
    device: str = "auto",
    threads: int | None = None,
) -> CoreferenceStudy:
    """Each head as a picker of antecedents, against three baselines.

    Args:
        treebank: CoNLL-U with `Entity` marks in its last column.
        limit: The most documents to read.
        max_tokens: A window's length; by default 128.
        pooling: How the rows of a word's pieces are joined.
    """
    loaded = Model.load(model, device=device, threads=threads)
    return study_coreference(loaded, Path(treebank), limit=limit, max_tokens=max_tokens, pooling=pooling)
