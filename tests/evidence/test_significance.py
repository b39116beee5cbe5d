"""P-values, rates at rare false alarms, and what the verdict makes of them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from mia_core.base.arrays import mid_ranks
from mia_core.base.policy import Policy
from mia_core.evidence.accusation import accusations
from mia_core.evidence.attack import weigh_attack
from mia_core.evidence.difference import Contender, compare_attacks, holm
from mia_core.evidence.p_values import excess_p_value, overall_p_value, rank_sum_p_value
from mia_core.evidence.roc import full_roc
from mia_core.evidence.tail import tpr_at
from mia_core.evidence.verdict import decide


def test_the_p_value_holds_its_level_on_scores_of_every_shape():
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(400):
        scores = [
            rng.normal(size=300),
            rng.poisson(0.2, 300) * -1.0,
            (rng.random(300) > 0.02) * 1.0,
        ]
        alarms += overall_p_value((s[:40], s[40:]) for s in scores) < 0.05
    assert alarms <= 20


def test_the_p_value_sees_a_tail_that_the_auc_misses():
    members, holdout = (
        stats.norm.ppf(np.linspace(0.001, 0.999, 1000)),
        stats.norm.ppf(np.linspace(0.001, 0.999, 1000)),
    )
    members[::30] = -9
    assert stats.mannwhitneyu(members, holdout).pvalue > 0.1
    assert overall_p_value([(members, holdout)]) < 1e-6


def test_excess_is_fishers_test():
    expected = stats.fisher_exact([[30, 170], [4, 96]], alternative="greater").pvalue
    assert excess_p_value(30, 200, 4, 100) == pytest.approx(expected)


@pytest.mark.parametrize(("holdout", "shift"), [(150, 0), (150, 1.5), (640, 1.5), (3000, 0.5)])
def test_the_tpr_interval_counts_the_thresholds_own_error(holdout, shift):
    rng, truth = np.random.default_rng(0), stats.norm.cdf(stats.norm.ppf(0.01) + shift)
    found = [
        tpr_at(full_roc(rng.normal(-shift, 1, 1500), rng.normal(size=holdout)), 0.01)
        for _ in range(300)
    ]
    assert np.mean([low <= truth <= high for low, high in (f.interval for f in found)]) > 0.92


def test_a_rate_that_the_holdout_cannot_resolve_is_not_given():
    attack = weigh_attack("a", "target", np.arange(50.0), np.arange(999.0))
    assert (attack.tpr_at_1pct_fpr, attack.tpr_at_01pct_fpr) == (pytest.approx(0.1998), None)
    assert tpr_at(full_roc(np.arange(50.0), np.arange(99.0)), 0.01) is None


def test_precision_at_a_prior():
    # Of 10,000 candidates, 100 are members: 50 of them are accused, with 99 outsiders.
    attack = weigh_attack("a", "target", np.repeat([-1.0, 999.0], 50), np.arange(200.0))
    (accusation,) = accusations((attack,), prior=0.01)
    assert accusation.precision == pytest.approx(50 / 149)


def test_an_estimate_exactly_at_its_limit_is_inconclusive():
    attack = weigh_attack(
        "a", "target", np.append([-1.0] * 5, np.arange(5.0, 195, 2)), np.arange(200.0)
    )
    verdict = decide((attack,), 0.5, Policy(max_exposed=5), [], {})
    assert attack.tpr_at_1pct_fpr == 0.05
    assert (verdict.outcome, verdict.reasons[0].values["figure"]) == ("inconclusive", 5)


def test_the_paired_test_holds_its_level():
    rng, alarms = np.random.default_rng(0), 0
    template = weigh_attack("a", "target", np.zeros(2), np.ones(2))
    for _ in range(400):
        person = rng.normal(size=300) + np.repeat([0, 1], 150)
        pair = []
        for scores in person + rng.normal(0, 0.5, (2, 300)):
            auc = (scores[:150, None] < scores[150:]).mean()
            pair.append(Contender(replace(template, auc=auc), scores[:150], scores[150:]))
        alarms += compare_attacks(*pair).p_value < 0.05
    assert 8 <= alarms <= 32
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03])), [0.06, 0.03, 0.06])


@pytest.mark.parametrize("seed", range(40))
def test_the_tests_that_do_without_scipy_stats_agree_with_it(seed):
    rng = np.random.default_rng(seed)
    sizes = (10 ** rng.uniform(0.5, 5, 2)).astype(int).tolist()
    hits = rng.binomial(sizes, rng.choice([0, 0.001, 0.05, 0.06, 0.9, 1], 2)).tolist()
    expected = stats.hypergeom.sf(hits[0] - 1, sum(sizes), sizes[0], sum(hits))
    found = excess_p_value(hits[0], sizes[0], hits[1], sizes[1])
    assert found == pytest.approx(expected, rel=1e-7, abs=1e-290)

    members, holdout = (rng.normal(rng.random() / 9, 3, size).round(seed % 3) for size in sizes)
    pool = np.append(members, holdout)
    assert np.array_equal(mid_ranks(pool), stats.rankdata(pool))
    expected = stats.mannwhitneyu(members, holdout, method="asymptotic").pvalue
    assert rank_sum_p_value(mid_ranks(pool), sizes[0], None) == pytest.approx(expected, rel=1e-7)
