import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from mia_core.evidence.dealings import Dealings
from mia_core.synthetic.rounds.pooled_attacks import overall_p_value, weigh_ranks


def ranks_of(scores):
    return (stats.rankdata(scores, axis=-1) - 0.5) / scores.shape[-1]


def test_everyone_is_left_out_once_a_dealing_and_with_their_unit():
    units = np.append(np.arange(97), [3, 3, 50])
    dealings = Dealings.draw(units, 10, 0)
    assert len(dealings) == 12
    assert (dealings.is_out.reshape(3, 4, -1).sum(axis=1) == 1).all()
    assert (dealings.is_out == dealings.is_out[:, units]).all()
    assert (Dealings.draw(units, 4, 0).folds == dealings.folds[:1]).all()


def test_the_pooled_auc_is_the_mean_of_the_rounds():
    dealings, rng = Dealings.draw(np.arange(200), 8, 0), np.random.default_rng(0)
    scores = rng.normal(size=(8, 200)) + dealings.is_out
    [found] = weigh_ranks(dealings, [("toy", "target", False)], ranks_of(scores)[None])
    each = [roc_auc_score(*pair) for pair in zip(dealings.is_out, scores, strict=True)]
    assert found.auc == pytest.approx(np.mean(each))
    low, high = found.tpr_at_1pct_fpr_interval
    assert low < stats.norm.cdf(1 + stats.norm.ppf(0.01)) < high


def test_the_same_people_recurring_adds_no_false_alarm_and_no_false_precision():
    """People differ far more from each other than from round to round, and come in twos."""
    alarms = covered = 0
    for seed in range(60):
        rng, units = np.random.default_rng(seed), np.arange(120) // 2
        dealings = Dealings.draw(units, 8, seed)
        ranks = ranks_of(
            (3 * rng.normal(size=(3, 1, 60)) + rng.normal(size=(3, 8, 60)))[..., units]
        )
        alarms += overall_p_value(dealings, ranks) < 0.05
        low, high = weigh_ranks(dealings, [("toy", "target", False)], ranks[:1])[0].auc_interval
        covered += low <= 0.5 <= high
    assert alarms <= stats.binom.ppf(0.99, 60, 0.05)
    assert covered >= stats.binom.ppf(0.01, 60, 0.95)
