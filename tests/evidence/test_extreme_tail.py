from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from mia_core.evidence.extreme_tail import extreme_tail, longest_run_by_chance


@pytest.mark.parametrize("scores", [np.arange(14.0), np.arange(14.0) // 3])
@pytest.mark.parametrize("members", [4, 7, 11])
def test_the_p_value_holds_over_every_possible_labelling(scores, members):
    p_values = []
    for chosen in map(list, combinations(range(14), members)):
        tail = extreme_tail(scores[chosen], np.delete(scores, chosen), (members, 14 - members))
        p_values.append(tail.p_value)
    assert min(p_values) < 0.1
    for level in (0.005, 0.02, 0.1, 0.5):
        assert np.mean(np.array(p_values) <= level) <= level


def test_a_run_of_members_costs_about_twice_fishers_p_value():
    tail = extreme_tail(np.arange(60.0), np.arange(49.5, 90), (60_000, 15_000))
    exact = stats.fisher_exact([[50, 59_950], [0, 15_000]], alternative="greater").pvalue
    assert (tail.members, tail.holdout) == (50, 0)
    assert exact < tail.p_value < 2 * exact


@pytest.mark.parametrize(("members", "holdout"), [(800, 200), (50, 500), (30_000, 700)])
def test_the_longest_run_is_the_hypergeometric_quantile(members, holdout):
    run = longest_run_by_chance(members, holdout, 0.001)
    chance, longer = (stats.hypergeom.pmf(n, members + holdout, members, n) for n in (run, run + 1))
    assert chance > 0.001 >= longer
