"""Studies of an encoder's heads and layers, of attention over graphs, and of verdicts. Needs the `lab` extra.

Each function returns a study with NumPy arrays, whose `save(folder)` writes results.json, report.html and the figures.
`model` is a Hugging Face name or folder, or the folder of a trained verifier. Heads are named from 1: "8-11" is
`[7, 10]` in an array.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from claimgraph.checker import Checker
from claimgraph.core.errors import InputError
from claimgraph.studies import defaults
from claimgraph.studies.pooling.choices import AttentionName, NetworkName, Options

try:
    from claimgraph.studies.attention.results import AttentionStudy
    from claimgraph.studies.attention.study import study_attention
    from claimgraph.studies.coreference.results import CoreferenceStudy
    from claimgraph.studies.coreference.study import study_coreference
    from claimgraph.studies.layers.agreement.results import AgreementStudy
    from claimgraph.studies.layers.agreement.study import study_agreement
    from claimgraph.studies.layers.composition.results import CompositionStudy
    from claimgraph.studies.layers.composition.study import study_composition
    from claimgraph.studies.layers.dependencies import TreeStudy, study_tree
    from claimgraph.studies.layers.probe.results import ProbeStudy
    from claimgraph.studies.layers.probe.study import study_probe
    from claimgraph.studies.layers.spans.results import SpansStudy
    from claimgraph.studies.layers.spans.study import study_spans
    from claimgraph.studies.model import Model
    from claimgraph.studies.pooling.results import PoolingStudy
    from claimgraph.studies.pooling.study import study_pooling
    from claimgraph.studies.syntax.results import SyntaxStudy
    from claimgraph.studies.syntax.study import study_syntax
    from claimgraph.studies.verdicts.ablation.results import AblationStudy
    from claimgraph.studies.verdicts.ablation.study import study_ablation
    from claimgraph.studies.verdicts.attention.kernels import study_kernels
    from claimgraph.studies.verdicts.attention.kernels_results import KernelsStudy
    from claimgraph.studies.verdicts.attention.supervision import study_supervision
    from claimgraph.studies.verdicts.attention.supervision_results import SupervisionStudy
    from claimgraph.studies.verdicts.drift.models import load_both
    from claimgraph.studies.verdicts.drift.results import DriftStudy
    from claimgraph.studies.verdicts.drift.study import study_drift
    from claimgraph.studies.verdicts.examples import Files
    from claimgraph.studies.verdicts.explanation.results import Explanation
    from claimgraph.studies.verdicts.explanation.study import study_explanation
    from claimgraph.studies.verdicts.robustness.results import RobustnessStudy
    from claimgraph.studies.verdicts.robustness.study import study_robustness
    from claimgraph.studies.verdicts.weights.results import WeightsStudy
    from claimgraph.studies.verdicts.weights.study import study_weights
    from claimgraph.studies.viewer.study import View, study_view
except ModuleNotFoundError:
    defaults.require_extra()
    raise

__all__ = [
    "AblationStudy",
    "AgreementStudy",
    "AttentionStudy",
    "CompositionStudy",
    "CoreferenceStudy",
    "DriftStudy",
    "Explanation",
    "KernelsStudy",
    "PoolingStudy",
    "ProbeStudy",
    "RobustnessStudy",
    "SpansStudy",
    "SupervisionStudy",
    "SyntaxStudy",
    "TreeStudy",
    "View",
    "WeightsStudy",
    "ablate",
    "agreement",
    "attention",
    "composition",
    "coreference",
    "drift",
    "explain",
    "kernels",
    "pooling",
    "probe",
    "robustness",
    "spans",
    "supervision",
    "syntax",
    "tree",
    "view",
    "weights",
]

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


def pooling(
    data: _Path,
    *,
    images: _Path | None = None,
    methods: Sequence[str] | None = None,
    seeds: int | None = None,
    seed: int = 0,
    network: NetworkName | None = None,
    attention: AttentionName | None = None,
    threshold: float | None = None,
    top_k: float | None = None,
    pool_after: Sequence[int] | None = None,
    beta: float | None = None,
    train_graphs: int | None = None,
    test_graphs: int | None = None,
    epochs: int | None = None,
    max_nodes: int | None = None,
    trials: int | None = None,
    starts: int = 0,
    depths: bool = False,
    quick: bool = False,
    device: str = "auto",
    threads: int | None = None,
) -> PoolingStudy:
    """When attention over nodes helps a graph network on larger or noisier graphs, after Knyazev et al. (2019).

    An option that is None takes the data set's default.

    Args:
        data: "colors", "triangles", "mnist", or a folder of graphs in the TU format.
        images: For "mnist", the folder of its idx files.
        methods: Of "global", "unsupervised", "supervised", "weak" and "true". By default all but "true".
        seeds: The runs of each method, counted up from `seed`, which also draws the graphs.
        threshold: Pooling keeps the nodes with more attention than this.
        top_k: Pooling keeps this share of the nodes instead.
        pool_after: The layers to pool after, from 1.
        beta: The weight of the attention loss.
        max_nodes: For a folder, the size of the largest graph to train on.
        trials: For a folder, how many settings of the pooling to cross-validate.
        starts: For "colors", also train from this many starting cosines, from -1 to 1.
        depths: Also compare pooling after the first layer with pooling after the last.
        quick: A run of a few seconds, whose scores mean nothing.
    """
    options = Options(
        data=data if isinstance(data, str) else Path(data),
        images=None if images is None else Path(images),
        methods=methods,
        seeds=seeds,
        seed=seed,
        network=network,
        attention=attention,
        threshold=threshold,
        top_k=top_k,
        pool_after=pool_after,
        beta=beta,
        train_graphs=train_graphs,
        test_graphs=test_graphs,
        epochs=epochs,
        max_nodes=max_nodes,
        trials=trials,
        starts=starts,
        depths=depths,
        quick=quick,
    )
    return study_pooling(options, device=device, threads=threads)


def spans(
    paths: _Path | Sequence[_Path],
    *,
    model: _Path = defaults.MODEL,
    limit: int | None = None,
    quick: bool = False,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> SpansStudy:
    """How well each layer tells the kinds of phrase apart.

    Args:
        paths: Files of bracketed trees, or of CoNLL-2000 chunks.
        limit: The most spans to sample; by default 3,500.
        quick: A trial, on 400 examples and with little training.
    """
    loaded = Model.load(model, device=device, threads=threads)
    return study_spans(loaded, _listed(paths), limit=limit, quick=quick, seed=seed)


def probe(
    paths: _Path | Sequence[_Path],
    *,
    model: _Path = defaults.MODEL,
    tasks: str | Sequence[str] | None = None,
    limit: int | None = None,
    standardise: bool = True,
    quick: bool = False,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> ProbeStudy:
    """Ten sentence tasks, probed on each layer's [CLS] vector and on that of an untrained encoder.

    Args:
        paths: SentEval's probing files or their folder; or files of bracketed trees, to build the tasks from.
        tasks: Such as ["SentLen", "BShift"]. By default all that have enough examples.
        limit: About how many sentences a task takes; by default 6,000.
        standardise: Scale each of the probe's inputs to mean 0 and variance 1.
    """
    loaded = Model.load(model, device=device, threads=threads)
    return study_probe(
        loaded, _listed(paths), tasks=tasks, limit=limit, standardise=standardise, quick=quick, seed=seed
    )


def agreement(
    path: _Path,
    *,
    model: _Path = defaults.MODEL,
    limit: int | None = None,
    standardise: bool = True,
    quick: bool = False,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> AgreementStudy:
    """Subject-verb agreement by layer and by number of attractors, with a probe and without.

    Args:
        path: NAME.text, with NAME.gold beside it.
        limit: The most sentences to sample; by default 20,000.
    """
    loaded = Model.load(model, device=device, threads=threads)
    return study_agreement(loaded, Path(path), limit=limit, standardise=standardise, quick=quick, seed=seed)


def composition(
    paths: _Path | Sequence[_Path],
    *,
    model: _Path = defaults.MODEL,
    limit: int | None = None,
    filler_width: int = defaults.FILLER_WIDTH,
    quick: bool = False,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> CompositionStudy:
    """Which of six schemes of roles best describes each layer's [CLS] vector.

    Args:
        paths: SNLI's JSON Lines, or files of bracketed trees.
        limit: The most sentences to sample; by default 20,000.
        filler_width: The width of a word's vector in the network.
    """
    loaded = Model.load(model, device=device, threads=threads)
    return study_composition(loaded, _listed(paths), limit=limit, filler_width=filler_width, quick=quick, seed=seed)


def tree(
    text: str | None = None,
    *,
    model: _Path = defaults.MODEL,
    head: str | None = None,
    root: int | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> TreeStudy:
    """The dependency tree that one head's attention implies, by default on the paper's sentence and with head 2-11.

    `root` is the number of the root word, from 1. Without it, the root is the one that gives the heaviest tree.
    """
    return study_tree(Model.load(model, device=device, threads=threads), text, head=head, root=root)


def robustness(
    claims: _Path,
    checker: Checker | None = None,
    *,
    limit: int | None = None,
    plant: bool = True,
    compare: bool = True,
    distractors: int = defaults.DISTRACTORS,
    seed: int = 0,
) -> RobustnessStudy:
    """What a fabricated page, or unrelated sentences, do to verdicts.

    Args:
        claims: A file of labelled claims. Its rows bring their own evidence, unless `checker` has some.
        checker: The verifier, its settings and its corpus; by default `Checker()`.
        plant: Add pages that say the opposite of the truth.
        compare: Also judge each sentence alone, and five jointly.
        distractors: How many sentences of other rows to add to a row's own evidence.
    """
    return study_robustness(
        checker or Checker(),
        Path(claims),
        limit=limit,
        plant=plant,
        compare=compare,
        distractors=distractors,
        seed=seed,
    )


def weights(claims: _Path, checker: Checker | None = None, *, limit: int | None = None) -> WeightsStudy:
    """Whether a verdict rests most on the sentence with the most `weight`. The claims need no labels."""
    return study_weights(checker or Checker(), Path(claims), limit=limit)


def explain(claim: str, evidence: str | Sequence[str] | None = None, checker: Checker | None = None) -> Explanation:
    """One verdict's graph, and how it changes without each sentence and each word."""
    return study_explanation(checker or Checker(), claim, evidence)


def kernels(
    claims: _Path,
    checker: Checker | None = None,
    *,
    train: _Path | None = None,
    limit: int | None = None,
    train_limit: int = defaults.TRAINING_CLAIMS,
    seeds: int = defaults.SEEDS,
) -> KernelsStudy:
    """Kernel, dot-product and uniform attention, in KGAT heads that are trained anew on the verifier's encoder.

    Args:
        claims: Labelled claims to score, `limit` of them at most.
        train: Labelled claims to train on, `train_limit` of them at most. Without them, `claims` is halved.
    """
    return study_kernels(checker or Checker(), _files(claims, train, limit, train_limit), seeds=seeds)


def supervision(
    claims: _Path,
    checker: Checker | None = None,
    *,
    train: _Path | None = None,
    limit: int | None = None,
    train_limit: int = defaults.TRAINING_CLAIMS,
    seeds: int = defaults.SEEDS,
    pool: float = defaults.POOL,
) -> SupervisionStudy:
    """Supervised attention on nodes, trained on five and tested on 10 and 20. The claims are as for `kernels`.

    Pooling drops the nodes with no more attention than `pool`.
    """
    return study_supervision(checker or Checker(), _files(claims, train, limit, train_limit), seeds=seeds, pool=pool)


def ablate(
    claims: _Path,
    checker: Checker | None = None,
    *,
    train: _Path | None = None,
    limit: int = defaults.ABLATED_CLAIMS,
    train_limit: int = defaults.TRAINING_CLAIMS,
    parts: str | Sequence[str] | None = None,
    confirm: int = defaults.CONFIRMED_HEADS,
    seed: int = 0,
) -> AblationStudy:
    """The accuracy that a verifier loses without each of its parts. The claims are as for `kernels`.

    Args:
        parts: Of "heads", "layers", "pretraining", "evidence", "edges" and "weights". By default all.
        confirm: How many of the most important heads, and of the least, to remove one by one.
    """
    files = _files(claims, train, limit, train_limit)
    return study_ablation(checker or Checker(), files, parts=parts, confirm=confirm, seed=seed)


def drift(
    first: _Path,
    second: _Path | None = None,
    *,
    claims: _Path | None = None,
    checker: Checker | None = None,
    sentences: _Path | Sequence[_Path] | None = None,
    tasks: str | Sequence[str] | None = None,
    limit: int | None = None,
    seed: int = 0,
    device: str = "auto",
    threads: int | None = None,
) -> DriftStudy:
    """How two encoders differ in attention and in what each layer knows. `second` defaults to the first one's base.

    Args:
        claims: Labelled claims, whose evidence `checker` finds. Without them, pairs are generated from templates.
        sentences: Files for the sentence `tasks` of `probe`.
        limit: The most claims, and about how many sentences a task takes.
    """
    return study_drift(
        *load_both(first, second, device=device, threads=threads),
        checker or Checker(),
        claims=None if claims is None else Path(claims),
        limit=limit,
        sentences=[] if sentences is None else _listed(sentences),
        tasks=tasks,
        seed=seed,
    )


def _files(claims: _Path, train: _Path | None, limit: int | None, train_limit: int) -> Files:
    return Files(Path(claims), None if train is None else Path(train), limit, train_limit)


def _listed(paths: _Path | Sequence[_Path]) -> list[Path]:
    if listed := [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]:
        return listed
    raise InputError("`paths` is empty. Give a file, or a list of files.")
