from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph import InputError
from claimgraph.core.records import LABELS, NOT_ENOUGH_INFO
from claimgraph.evaluation.scoring import score_rows

FIGURES = ("fever_score", "label_accuracy", "precision", "recall", "f1")


def lines(names):
    return [[name[0], int(name[1:])] for name in names.split()]


def answer(label="SUPPORTS", groups=("A1 B2", "C3"), id=1):
    return {"id": id, "label": label, "evidence": [[[9, 9, *line] for line in lines(group)] for group in groups]}


def guess(label, names, id=1):
    return {"id": id, "predicted_label": label, "predicted_evidence": lines(names)}


def figures(guesses, answers, **options):
    placed = [[(f"line {number}", row) for number, row in enumerate(rows, 1)] for rows in (guesses, answers)]
    scores = score_rows("fever", *placed, **options)
    assert scores.keys() == set(FIGURES)
    return tuple(scores[name] for name in FIGURES)


@pytest.mark.parametrize(
    ("label", "names", "expected"),
    [
        ("SUPPORTS", "", (0, 1, 1, 0, 0)),
        ("SUPPORTS", "C3 C3 X0", (1, 1, 2 / 3, 1, 0.8)),
        ("SUPPORTS", "A1 X0 X1 X2 X3 B2", (0, 1, 0.2, 0, 0)),
        ("REFUTES", "C3", (0, 0, 1, 1, 1)),
        ("supports", "C3", (1, 1, 1, 1, 1)),
        ("SUPPORTS", "X0", (0, 1, 0, 0, 0)),
        ("SUPPORTS", "A1 A1 A1 A1 A1 B2", (0, 1, 1, 0, 0)),
        ("SUPPORTS", "c3", (0, 1, 0, 0, 0)),
        (NOT_ENOUGH_INFO, "B2 A1", (0, 0, 1, 1, 1)),
    ],
)
def test_one_claim(label, names, expected):
    assert figures([guess(label, names)], [answer()]) == pytest.approx(expected)


def test_evidence_for_an_unverifiable_claim_is_ignored():
    gold = {"id": 1, "label": NOT_ENOUGH_INFO, "evidence": [[[9, None, None, None]]]}
    assert figures([guess(NOT_ENOUGH_INFO, "X0")], [gold]) == (1, 1, 1, 0, 0)


@pytest.mark.parametrize(("groups", "expected"), [((), (0, 1, 1, 1, 1)), (("",), (1, 1, 1, 1, 1))])
def test_an_empty_gold_list_or_group(groups, expected):
    assert figures([guess("SUPPORTS", "")], [answer(groups=groups)]) == expected


def test_page_ids_are_not_normalised():
    gold = {"id": 1, "label": "SUPPORTS", "evidence": [[[9, 9, "Zoe\u0308", 0]]]}
    assert figures([{**guess("SUPPORTS", ""), "predicted_evidence": [["Zo\u00eb", 0]]}], [gold])[0] == 0


def test_f1_comes_from_the_averages():
    guesses = [guess("SUPPORTS", ""), guess("SUPPORTS", "C3 X0", id=2)]
    assert figures(guesses, [answer(), answer(id=2)])[2:] == pytest.approx((0.75, 0.5, 0.6))


def test_the_cap_is_a_parameter_and_the_input_is_unchanged():
    rows = [guess("SUPPORTS", "A4 A7 A9")], [answer(groups=["A4 A7"])]
    before = deepcopy(rows)
    assert [figures(*rows, max_evidence=cap)[0] for cap in (1, 3, None)] == [0, 1, 1]
    assert rows == before


def test_rows_are_joined_by_id_unless_asked_otherwise():
    rows = [guess("REFUTES", "C3", "3"), guess("SUPPORTS", "C3", 7)], [answer(id=7), answer("REFUTES", id=3)]
    assert figures(*rows)[0] == 1
    assert figures(*rows, by_position=True)[0] == 0


@pytest.mark.parametrize(
    ("predicted", "gold", "message"),
    [
        ([3], [7, 3], "line 1: the id 7 has no prediction"),
        ([3, 7], [3], "line 2: the id 7 is not in the gold file"),
        ([3, 3], [3], "line 2: the id 3 was already used"),
        ([3], [3, 3], "line 2: the id 3 was already used"),
        ([None], [3], "has no id"),
        ([], [], "no gold claims"),
    ],
)
def test_ids_that_do_not_match_are_named(predicted, gold, message):
    with pytest.raises(InputError, match=message):
        figures([guess("SUPPORTS", "", id) for id in predicted], [answer(id=id) for id in gold])


@pytest.mark.parametrize("evidence", [None, "A", ["A", 1], [["A", "1"]], [["A", True]], [["A", 1, 2]], [[1, 1]]])
def test_evidence_is_validated_even_when_the_label_is_wrong(evidence):
    with pytest.raises(InputError, match=r'line 1: "predicted_evidence"'):
        figures([{**guess("REFUTES", ""), "predicted_evidence": evidence}], [answer()])


@pytest.mark.parametrize("label", [None, "TRUE", 1, ["SUPPORTS"]])
def test_an_unknown_label_is_refused(label):
    with pytest.raises(InputError, match="Give one of SUPPORTS"):
        figures([guess(label, "")], [answer()])


labels = st.sampled_from(LABELS)
groups = st.lists(st.sampled_from(["A1", "A2", "B1", "B2"]), min_size=1, max_size=5).map(" ".join)
claims = st.lists(st.tuples(labels, groups, labels, st.lists(groups, min_size=1, max_size=3)), min_size=1, max_size=6)


@settings(derandomize=True, deadline=None, database=None, max_examples=60)
@given(claims)
def test_scores_are_bounded_ignore_order_and_are_full_for_the_gold(claims):
    guesses = [guess(claim[0], claim[1], id) for id, claim in enumerate(claims)]
    answers = [answer(claim[2], claim[3], id) for id, claim in enumerate(claims)]
    strict, accuracy, precision, recall, f1 = scores = figures(guesses, answers)
    assert 0 <= strict <= accuracy <= 1
    assert min(precision, recall) - 1e-9 <= f1 <= max(precision, recall) + 1e-9
    assert figures(guesses[::-1], answers) == scores
    assert figures(guesses, answers, max_evidence=1)[3] <= recall
    assert figures([guess(claim[2], claim[3][0], id) for id, claim in enumerate(claims)], answers)[:3] == (1, 1, 1)
