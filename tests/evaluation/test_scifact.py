import math
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph import InputError
from claimgraph.evaluation.scifact import ndcg
from claimgraph.evaluation.scoring import score_rows

METRICS = ("abstract_label_only", "abstract_rationalized", "sentence_selection", "sentence_label")


def support(*sentences):
    return {"label": "SUPPORT", "sentences": list(sentences)}


def contradict(*sentences):
    return {"label": "CONTRADICT", "sentences": list(sentences)}


GOLD = {"1": [support(2, 3), support(6)], "2": [support(0)]}


def score(guesses, answers):
    rows = [[("line", {"id": id, "evidence": item}) for id, item in enumerate(side)] for side in (guesses, answers)]
    return score_rows("scifact", *rows)


@pytest.mark.parametrize(
    ("guess", "precisions", "recalls"),
    [
        ({"1": support(3, 6, 8), "9": contradict(1)}, (1 / 2, 1 / 2, 1 / 4, 1 / 4), (1 / 2, 1 / 2, 1 / 4, 1 / 4)),
        ({"1": support(7, 8, 9, 6)}, (1, 0, 1 / 4, 1 / 4), (1 / 2, 0, 1 / 4, 1 / 4)),
        ({"1": support(6, 6)}, (1, 1, 1 / 2, 1 / 2), (1 / 2, 1 / 2, 1 / 4, 1 / 4)),
        ({"1": contradict(2, 3)}, (0, 0, 1, 0), (0, 0, 1 / 2, 0)),
        ({"1": support()}, (1, 0, 0, 0), (1 / 2, 0, 0, 0)),
        ({}, (0, 0, 0, 0), (0, 0, 0, 0)),
    ],
)
def test_one_claim(guess, precisions, recalls):
    before = deepcopy((guess, GOLD))
    scores = score([guess], [GOLD])
    assert [scores[f"{metric}_precision"] for metric in METRICS] == list(precisions)
    assert [scores[f"{metric}_recall"] for metric in METRICS] == list(recalls)
    assert (guess, GOLD) == before


def test_counts_are_summed_over_claims():
    scores = score([{}, {"5": support(0)}], [GOLD, {"5": [support(0)]}])
    assert (scores["abstract_label_only_recall"], scores["abstract_label_only_f1"]) == pytest.approx((1 / 3, 1 / 2))


def test_a_correct_not_enough_info_earns_nothing():
    assert set(score([{}], [{}]).values()) == {0}


@pytest.mark.parametrize(
    ("guesses", "answers", "message"),
    [
        ([{}], [{}, GOLD], "the id 1 has no prediction"),
        ([{"1": {"label": "REFUTES", "sentences": [0]}}], [GOLD], "Give SUPPORT or CONTRADICT"),
        ([{"1": {"label": "NOT_ENOUGH_INFO", "sentences": []}}], [GOLD], "leave the abstract out"),
        ([GOLD], [GOLD], "needs one object"),
        ([{"1": support("2")}], [GOLD], "needs one object"),
        ([[]], [GOLD], "keyed by document id"),
        ([{}], [{"1": support(0)}], "predictions first"),
    ],
)
def test_malformed_rows_are_refused(guesses, answers, message):
    with pytest.raises(InputError, match=message):
        score(guesses, answers)


def test_ndcg_discounts_by_place_and_stops_at_its_depth():
    assert ndcg("xa", {"a"}) == pytest.approx(1 / math.log2(3))
    assert ndcg("a", {"a", "b"}) == pytest.approx(1 / (1 + 1 / math.log2(3)))
    assert ndcg("x" * 10 + "a", {"a"}) == ndcg("a", set()) == 0


sentences = st.lists(st.integers(0, 4), min_size=1, max_size=3, unique=True)
abstracts = st.dictionaries(
    st.sampled_from("123"), sentences.flatmap(lambda s: st.sampled_from([support(*s), contradict(*s)])), min_size=1
)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(st.lists(st.tuples(abstracts, abstracts), min_size=1, max_size=4))
def test_stricter_metrics_score_no_higher_and_the_gold_scores_one(claims):
    guesses, right = zip(*claims, strict=True)
    answers = [{document: [rationale] for document, rationale in claim.items()} for claim in right]
    label_only, rationalized, selection, labelled = (score(guesses, answers)[f"{metric}_f1"] for metric in METRICS)
    assert 0 <= rationalized <= label_only <= 1
    assert 0 <= labelled <= selection <= 1
    assert set(score(right, answers).values()) == {1}
