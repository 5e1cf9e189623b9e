import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from claimgraph.core.shares import paired_difference, share
from claimgraph.evaluation.cut import auc, cross_validated, fit_cut


def risks(draw, count, gap=1.5):
    """In logits the two kinds are normal, so the best cut is halfway between them, at a risk of one half."""
    return [1 / (1 + np.exp(-draw.normal(side * gap / 2, 1, count))) for side in (-1, 1)]


def test_the_cut_is_near_the_true_best_whatever_the_order_of_the_rows():
    sound, faulty = risks(np.random.default_rng(0), 400)
    assert fit_cut(sound, faulty) == fit_cut(sound[::-1], faulty[::-1]) == pytest.approx(0.5, abs=0.06)


def test_labels_that_a_cut_can_part_are_parted():
    assert 0.70 < fit_cut(np.array([0, 0, 0, 0, 0.7]), np.array([0.71, 1])) < 0.71


def test_a_wanted_recall_is_reached_on_new_texts():
    draw = np.random.default_rng(0)
    reached = [(risks(draw, 500)[1] > fit_cut(*risks(draw, 60), recall=0.9)).mean() for _ in range(200)]
    assert np.mean(reached) == pytest.approx(0.9, abs=0.01)


def test_cross_validation_does_not_flatter_labels_that_mean_nothing():
    draw = np.random.default_rng(0)
    found = [cross_validated(*risks(draw, 20, gap=0))["balanced_accuracy"] for _ in range(20)]
    assert np.mean(found) == pytest.approx(0.5, abs=0.05)


def test_the_auc_is_scikit_learns_with_ties():
    sound, faulty = (own.round(1) for own in risks(np.random.default_rng(0), 50))
    assert auc(sound, faulty) == pytest.approx(roc_auc_score([0] * 50 + [1] * 50, [*sound, *faulty]))


@pytest.mark.parametrize(("gains", "losses", "pairs"), [(0.1, 0.1, 30), (0.02, 0.0, 50), (0.3, 0.1, 200)])
def test_intervals_hold_the_truth_about_19_times_in_20(gains, losses, pairs):
    drawn = np.random.default_rng(0).multinomial(pairs, [gains, losses, 1 - gains - losses], 2000)
    changes, shares = (
        [paired_difference(up, down, pairs) for up, down, _ in drawn],
        [share(own[0], pairs) for own in drawn],
    )
    assert np.mean([own.low <= gains - losses <= own.high for own in changes]) > 0.93
    assert 0.9 < np.mean([own.low <= gains <= own.high for own in shares]) < 0.99
    assert np.mean([own.high - own.low for own in changes]) < 4.5 * np.sqrt((gains + losses + 2 / pairs) / pairs)
