import numpy as np
import pandas as pd
import pytest
from samples import people, typed
from scipy import stats

import mia_core
from mia_core.base.policy import Policy
from mia_core.evidence.accusation import accusations
from mia_core.evidence.attack import weigh_attack
from mia_core.evidence.significance import excess_p_value, overall_p_value
from mia_core.evidence.tail import tpr_at
from mia_core.evidence.verdict import decide
from mia_core.synthetic.attacks.game import MembershipGame


def aucs(members, holdout, synthetic):
    tables = typed(members=members, holdout=holdout, synthetic=synthetic)
    return {
        attack.name: attack.auc for attack in MembershipGame(*tables.values(), seed=0).run().attacks
    }


def test_every_attack_but_pairs_sees_a_copy():
    found = aucs(people(300, 0), people(300, 1), people(300, 0))
    assert min(auc for name, auc in found.items() if name != "rare_pairs") > 0.65
    assert found["copies"] == found["nearest"] == 1


def test_value_reuse_sees_columns_that_were_resampled_apart():
    members, rng = people(600, 0), np.random.default_rng(0)
    found = aucs(members, people(600, 1), members.apply(lambda cells: rng.choice(cells, 600)))
    assert found["value_reuse"] > 0.75 > 0.58 > found["nearest"]


@pytest.mark.parametrize("seed", range(4))
def test_value_reuse_sees_values_that_are_each_handed_out_once(seed):
    members, rng = people(300, seed), np.random.default_rng(seed)
    assert aucs(members, people(300, 9), members.apply(rng.permutation))["value_reuse"] > 0.9


def test_an_attacker_who_knows_only_a_constant_learns_nothing():
    tables = [people(40, seed).assign(site="A")[["site"]] for seed in range(3)]
    assert set(aucs(*tables).values()) == {0.5}


def test_unmixing_beats_distances_on_blends():
    rng = np.random.default_rng(0)
    members, holdout = (pd.DataFrame(rng.normal(size=(400, 12))) for _ in range(2))
    found = aucs(members, holdout, mia_core.make_avatars(members, k=20))
    assert found["unmixing"] > found["calibrated"] + 0.03 > 0.7


def test_rare_pairs_sees_a_generator_that_keeps_only_pairs():
    rng = np.random.default_rng(0)
    members, holdout = (
        pd.DataFrame(rng.integers(30, size=(400, 8))).map("v{}".format) for _ in range(2)
    )
    parts = [
        members[[i, i + 1]].sample(400, replace=True, random_state=i, ignore_index=True)
        for i in (0, 2, 4, 6)
    ]
    found = aucs(members, holdout, pd.concat(parts, axis=1))
    assert found["rare_pairs"] > 0.65
    assert found["value_reuse"] == pytest.approx(0.5, abs=0.05)


POPULATIONS = {
    "mixed, 4:1": (lambda rng: people(540, rng.integers(10**6)), (240, 60)),
    "duplicates": (lambda rng: pd.DataFrame(rng.geometric(0.6, (450, 4))), (180, 90)),
    "skewed postcodes": (
        lambda rng: people(450, 0).assign(postcode=rng.zipf(1.2, 450) % 400),
        (180, 90),
    ),
    "wide": (lambda rng: pd.DataFrame(rng.normal(size=(150, 70))), (60, 30)),
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_releases_that_cannot_leak_rarely_raise_an_alarm(name):
    (population, sizes), rng = POPULATIONS[name], np.random.default_rng(0)
    table, runs = typed(members=population(rng))["members"], []
    for seed in range(20):
        parts = np.split(rng.permutation(len(table)), np.cumsum(sizes))
        runs.append(MembershipGame(*map(table.take, parts), seed=seed).run())
    assert sum(run.p_value < 0.05 for run in runs) <= stats.binom.ppf(0.95, 20, 0.05)
    means = np.mean([[attack.auc for attack in run.attacks] for run in runs], axis=0)
    np.testing.assert_allclose(means, 0.5, atol=0.05)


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
        tpr_at(rng.normal(-shift, 1, 1500), rng.normal(size=holdout), 0.01) for _ in range(300)
    ]
    assert np.mean([low <= truth <= high for low, high in (f.interval for f in found)]) > 0.92


def test_a_rate_that_the_holdout_cannot_resolve_is_not_given():
    attack = weigh_attack("a", "target", np.arange(50.0), np.arange(999.0))
    assert (attack.tpr_at_1pct_fpr, attack.tpr_at_01pct_fpr) == (pytest.approx(0.1998), None)
    assert tpr_at(np.arange(50.0), np.arange(99.0), 0.01) is None


def test_precision_at_a_prior():
    # Of 10,000 candidates, 100 are members: 50 of them are accused, with 99 outsiders.
    attack = weigh_attack("a", "target", np.repeat([-1.0, 999.0], 50), np.arange(200.0))
    (accusation,) = accusations((attack,), prior=0.01)
    assert accusation.precision == pytest.approx(50 / 149)


def test_an_estimate_exactly_at_its_limit_is_inconclusive():
    attack = weigh_attack(
        "a", "target", np.append([-1.0] * 5, np.arange(5.0, 195, 2)), np.arange(200.0)
    )
    verdict = decide((attack,), 0.5, Policy(max_exposed=5), [], 200)
    assert attack.tpr_at_1pct_fpr == 0.05
    assert (verdict.outcome, verdict.reasons[0].values) == ("inconclusive", {"rows_needed": None})
