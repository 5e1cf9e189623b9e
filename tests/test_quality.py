"""What each quality reads, and that a verdict depends on nothing but its claim."""

import json
import random
from dataclasses import replace

import pytest
import torch
from support import MILL

from claimgraph import Checker, Evidence, InputError, Settings, Verdict
from claimgraph.core.effort import EFFORTS, THOROUGH
from claimgraph.core.records import LABELS
from claimgraph.evidence.cases import Job, find_cases
from claimgraph.evidence.search.features import sentence_features
from claimgraph.evidence.search.query import Query
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.sources import text_store
from claimgraph.models.hub import DEFAULT_NLI, LARGE_NLI, NLI_MODELS, PINNED_REVISIONS, SMALL_NLI, short_name
from claimgraph.models.saved import read_manifest
from claimgraph.settings import effort_of
from claimgraph.verdict.graph_head.verifier import SHIPPED_HEADS, GraphHeadVerifier, load_head
from claimgraph.verdict.paired import AveragingVerifier, averaged

FILLERS = [f"The Lorn school won prize {number}. A mill stood near it. It opened late." for number in range(70)]
CLAIMS = [
    "The Venn mill opened in 1902.",
    "The Venn mill closed in 1975.",
    "The Venn mill opened in 1902 and closed in 1950, after many years of grinding corn for the valley.",
    "The Lorn school won prize 7.",
    "Zoë rows.",
]


class Ranker:
    """Finds every sentence as relevant as it is told to, and notes how many it read."""

    def __init__(self, relevance):
        self.relevance, self.read = relevance, 0

    def rank(self, claims, candidates):
        self.read += sum(map(len, candidates))
        return [[replace(c, relevance=self.relevance) for c in group] for group in candidates]


def ranked(texts, relevance, effort):
    ranker = Ranker(relevance)
    (case,) = find_cases([Job(CLAIMS[0], Retriever([text_store(texts)]))], ranker, Settings(), effort=effort)
    return ranker.read, case


def test_the_ranker_reads_few_sentences_unless_none_is_a_good_match():
    texts = [MILL, *FILLERS]
    everything, _ = ranked(texts, 0.99, THOROUGH)
    few, case = ranked(texts, 0.99, EFFORTS["balanced"])
    assert few < everything == ranked(texts, 0.1, EFFORTS["balanced"])[0]
    assert len(case.candidates) > few
    assert all(unranked.relevance < 0.5 for unranked in case.candidates[few:])


@pytest.mark.parametrize(("quality", "count"), [("fast", 1), ("balanced", 2)])
def test_but_for_fast_a_document_that_the_claim_names_is_ranked_beside_one_that_repeats_it(quality, count):
    claim = "The Venn mill ground imported barley for a Danish brewery."
    texts = [claim, "The Venn mill ground only local wheat.", *FILLERS]
    (case,) = find_cases(
        [Job(claim, Retriever([text_store(texts)]))], Ranker(0.99), Settings(), effort=EFFORTS[quality]
    )
    assert [found.sentence.text for found in case.candidates if found.relevance == 0.99] == texts[:count]


@pytest.mark.models
@pytest.mark.parametrize(
    ("claim", "other"),
    [
        ("The Venn mill opened in 1902.", "The Venn mill opened in 1920."),
        ("Ada Quenby was born in Paris.", "Ada Quenby was born in Leeds."),
    ],
)
def test_a_search_finds_the_conflict_between_documents_that_the_claim_does_not_name(checker, claim, other):
    texts = [f"This page is for customers. {text}" for text in (claim, other)]
    assert checker.verify(claim, [*texts, *FILLERS]).conflict


def test_a_sentence_on_another_subject_does_not_end_the_ranking():
    claim, ranker = "The Premium plan includes free phone support.", Ranker(0.99)
    texts = ["The Basic plan includes free phone support.", "Premium customers must write by e-mail.", *FILLERS]
    (case,) = find_cases([Job(claim, Retriever([text_store(texts)]))], ranker, Settings(), effort=EFFORTS["balanced"])
    assert [found.sentence.text for found in case.candidates if found.relevance == 0.99] == texts[:2]


def test_the_default_holds_nothing_back_where_the_claim_does_not_name_the_best_document():
    texts = [f"This page is for customers. {MILL}", *FILLERS]
    assert ranked(texts, 0.99, EFFORTS["balanced"]) == ranked(texts, 0.99, THOROUGH)


def test_passages_that_were_handed_over_are_all_read_in_any_quality():
    assert ranked([MILL, FILLERS[0]], 0.99, EFFORTS["fast"]) == ranked([MILL, FILLERS[0]], 0.99, THOROUGH)


@pytest.mark.parametrize("own", [{"candidates": 30}, {"threshold": 0.1}, {"verifier": "mine"}, {"ranker": "mine"}])
def test_a_cut_or_a_verifier_of_ones_own_is_not_held_back(own):
    assert effort_of(Settings(**own)) == THOROUGH != effort_of(Settings())


def test_a_quality_is_refused_beside_another_verifier():
    with pytest.raises(InputError, match="built-in verifiers"):
        Settings(quality="best", verifier="mine")


@pytest.mark.parametrize("seed", range(10))
def test_scoring_lazily_gives_the_order_of_scoring_every_sentence(seed):
    draw = random.Random(seed)
    subjects, rest = ["Venn mill", "It", "Ada Lorn", "She", "The school"], ["opened", "closed in 1950", "left Venn"]
    texts = [" ".join(f"{draw.choice(subjects)} {draw.choice(rest)}." for _ in range(6)) for _ in range(9)]
    stores, claim = [text_store(texts)], f"{draw.choice(subjects)} {draw.choice(rest)}."
    retriever, query = Retriever(stores), Query.parse(claim, stores)
    every = [row.score() for passage in retriever.passages(query) for row in sentence_features(query, passage)]
    assert [found.score for found in retriever.retrieve(claim)] == sorted(every, reverse=True)


@pytest.mark.parametrize("quality", list(EFFORTS))
def test_each_quality_ships_a_head_for_its_own_model(quality):
    manifest = read_manifest(SHIPPED_HEADS[quality])
    assert short_name(manifest.encoder) == NLI_MODELS[quality]
    assert load_head(SHIPPED_HEADS[quality], manifest.options["width"]).output.weight.abs().sum() > 0


@pytest.mark.parametrize(("quality", "model"), [("fast", SMALL_NLI), ("best", LARGE_NLI)])
def test_the_models_of_a_quality_are_listed(cli, quality, model):
    listed = json.loads(cli("models", "list", "--quality", quality, "--json").out)
    assert (listed["verifier"]["name"], listed["verifier"]["revision"]) == (model, PINNED_REVISIONS[model])
    assert listed["second verifier"]["name"] == DEFAULT_NLI


@pytest.mark.models
def test_fast_leaves_only_its_doubts_to_the_default_model():
    models = Checker(settings=Settings(quality="fast"))._load()
    evidence = [[MILL], ["The Venn mill opened in 1902.", "The Venn mill opened in 1920."]]
    jobs = [Job(CLAIMS[0], Retriever([text_store(texts)])) for texts in evidence]
    cases = find_cases(jobs, models.ranker, Settings())
    small, larger = GraphHeadVerifier.verify(models.verifier, cases), models.verifier.default.verify(cases)
    assert small[0] != larger[0] and small[1] != larger[1]
    assert models.verifier.verify(cases) == [small[0], larger[1]]


def verdict(name, *shares, conflict=False):
    label = LABELS[shares.index(max(shares))]
    place = {"title": "", "source": "", "location": "", "sentence": 0, "start": 0, "end": len(MILL)}
    cited = Evidence(document=name, text=MILL, relevance=1.0, label=label, **place)
    probabilities = dict(zip(LABELS, shares, strict=True))
    return Verdict(claim=CLAIMS[0], label=label, probabilities=probabilities, conflict=conflict, evidence=(cited,))


@pytest.mark.parametrize(
    ("first", "second", "label", "cited"),
    [
        ((0.9, 0.0, 0.1), (0.7, 0.1, 0.2), "SUPPORTS", "first"),
        ((0.4, 0.1, 0.5), (0.8, 0.1, 0.1), "SUPPORTS", "second"),
        ((0.6, 0.0, 0.4), (0.0, 0.6, 0.4), "NOT ENOUGH INFO", "first"),
    ],
)
def test_best_takes_a_side_only_with_the_citations_of_a_model_that_takes_it(first, second, label, cited):
    both = averaged(verdict("first", *first), verdict("second", *second))
    assert list(both.probabilities.values()) == [(a + b) / 2 for a, b in zip(first, second, strict=True)]
    assert (both.label, both.evidence[0].label, both.evidence[0].document) == (label, label, cited)


def test_best_gives_its_likeliest_label_and_cites_for_that():
    generator = random.Random(0)
    for _ in range(2000):
        drawn = [[generator.random() for _ in LABELS] for _ in range(2)]
        pair = [verdict(str(n), *(share / sum(own) for share in own)) for n, own in enumerate(drawn)]
        both = averaged(*pair)
        assert both.confidence == max(both.probabilities.values())
        assert both.evidence[0].label == both.label
        assert both.label in (pair[int(both.evidence[0].document)].label, "NOT ENOUGH INFO")


def test_best_keeps_a_conflict_that_either_model_finds():
    sure, conflict = verdict("one", 0.9, 0.0, 0.1), verdict("two", 0.4, 0.5, 0.1, conflict=True)
    assert averaged(sure, conflict) == averaged(conflict, sure) == conflict


@pytest.mark.models
def test_best_asks_both_of_its_verifiers(checker):
    default, small = checker.load(), Checker(settings=Settings(quality="fast"))._load().verifier
    cases = find_cases([Job(CLAIMS[0], Retriever([text_store([MILL])]))], default.ranker, Settings())
    (both,) = AveragingVerifier(small, default.verifier).verify(cases)
    ((one,), (other,)) = GraphHeadVerifier.verify(small, cases), default.verifier.verify(cases)
    assert both.confidence == (one.confidence + other.confidence) / 2 != one.confidence


@pytest.mark.models
def test_fast_verifies_claims_and_checks_texts(cli):
    run = cli("verify", *CLAIMS[:2], "--evidence", MILL, "--quality", "fast", "--json")
    assert [row["label"] for row in run.rows] == ["SUPPORTS", "REFUTES"]
    report = Checker(settings=Settings(quality="fast")).check(" ".join(CLAIMS[:2]), MILL)
    assert [claim.label for claim in report.claims] == ["SUPPORTS", "REFUTES"]
    assert report.made_with["models"]["verifier"]["name"] == SMALL_NLI


@pytest.mark.models
def test_only_with_the_kernel_does_each_lane_get_claims_of_its_own(checker):
    plain = Checker(settings=Settings(precision="float32"))._load()
    kernel, before = checker.load().ranker.encoder.kernel, torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        assert plain.in_parts(len, range(12)) == [12]
        assert checker.load().in_parts(len, range(12)) == ([3, 2, 2, 2, 2, 1] if kernel else [12])
    finally:
        torch.set_num_threads(before)


@pytest.mark.models
@pytest.mark.parametrize("precision", ["auto", "bfloat16", "float32"])
def test_a_verdict_depends_on_neither_its_batch_mates_nor_the_threads(precision):
    checker, evidence = Checker(settings=Settings(precision=precision)), [MILL, *FILLERS]
    alone, before = [checker.verify(claim, evidence) for claim in CLAIMS], torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        assert list(checker.verify_many(CLAIMS[::-1], evidence))[::-1] == alone
        assert list(checker.verify_many(CLAIMS * 3, evidence)) == alone * 3  # Enough for each lane to get claims.
    finally:
        torch.set_num_threads(before)
