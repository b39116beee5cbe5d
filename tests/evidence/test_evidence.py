import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from mia_core.evidence.auc import Auc, estimate_auc
from mia_core.evidence.roc import full_roc
from mia_core.evidence.shareable.histogram import histograms

tied_scores = st.lists(st.integers(0, 6).map(float), min_size=2, max_size=60).map(np.array)


@given(tied_scores, tied_scores)
def test_auc_is_the_mann_whitney_statistic_ties_included(members, holdout):
    expected = stats.mannwhitneyu(holdout, members).statistic / (len(members) * len(holdout))
    assert estimate_auc(members, holdout).value == pytest.approx(expected, abs=1e-12)


@given(tied_scores, tied_scores)
def test_standard_error_is_delongs(members, holdout):
    wins = (members[:, None] < holdout) + 0.5 * (members[:, None] == holdout)
    variance = wins.mean(1).var(ddof=1) / len(members) + wins.mean(0).var(ddof=1) / len(holdout)
    assert estimate_auc(members, holdout).standard_error == pytest.approx(np.sqrt(variance))


def test_the_interval_covers_the_true_area_95_times_in_100():
    rng, truth = np.random.default_rng(0), stats.norm.cdf(0.5 / np.sqrt(2))
    draws = [estimate_auc(rng.normal(0, 1, 200), rng.normal(0.5, 1, 80)) for _ in range(1000)]
    assert 0.93 < np.mean([auc.interval[0] <= truth <= auc.interval[1] for auc in draws]) < 0.97


def test_pooled_draws_give_the_mean_area_and_a_curve_of_that_area():
    rng = np.random.default_rng(0)
    members, holdout = rng.normal(size=(90, 1)), rng.normal(0.4, size=(30, 7))
    areas = [stats.mannwhitneyu(draw, members[:, 0]).statistic / 2700 for draw in holdout.T]
    assert estimate_auc(members, holdout).value == pytest.approx(np.mean(areas))
    curve = full_roc(members, holdout)
    assert metrics.auc(curve.fpr, curve.tpr) == pytest.approx(np.mean(areas))


@pytest.mark.parametrize(
    ("auc", "protection", "interval"),
    [(0.7, 60, (50, 70)), (0.3, 60, (50, 70)), (0.52, 96, (86, 100)), (0.98, 4, (0, 14))],
)
def test_protection_folds_the_interval_at_one_half(auc, protection, interval):
    rate = Auc(auc, 0.05 / stats.norm.ppf(0.975)).rate
    assert (rate.protection, *rate.interval) == pytest.approx((protection, *interval))


@given(tied_scores, tied_scores)
def test_roc_matches_scikit_learn(members, holdout):
    labels = np.repeat([1, 0], [len(members), len(holdout)])
    expected = metrics.roc_curve(labels, -np.append(members, holdout), drop_intermediate=False)
    curve = full_roc(members, holdout)
    np.testing.assert_allclose((curve.fpr, curve.tpr), expected[:2])


def test_the_stored_curve_is_short_and_keeps_its_area():
    rng = np.random.default_rng(0)
    members, holdout = rng.normal(size=20_000), rng.normal(1, size=9_000)
    roc = full_roc(members, holdout).thinned()
    assert len(roc.fpr) < 140
    assert metrics.auc(roc.fpr, roc.tpr) == pytest.approx(stats.norm.cdf(2**-0.5), abs=0.01)


@given(st.integers(0, 999), st.integers(10, 500))
def test_histograms_count_everyone_and_show_no_small_group(seed, size):
    scores = np.random.default_rng(seed).lognormal(size=size)
    scores[0] = 123_456.0
    bars = histograms(scores, scores[:10]).members
    counts = np.round(np.array(bars.shares) * size)
    assert np.array_equal(counts, np.histogram(scores, [*bars.edges[:-1], np.inf])[0])
    assert counts.sum() == size
    assert ((counts == 0) | (counts >= 10)).all()
    assert bars.edges[-1] < 1000
