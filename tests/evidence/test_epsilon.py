"""The lower bound on epsilon, against mechanisms whose epsilon is known."""

import numpy as np
import pytest
import scipy

from mia_core.evidence.epsilon import Scored, lower_bound, weigh_claim


def randomised_response(epsilon, people, seed, share=0.5):
    """Return the scores of the mechanism that leaks all that its epsilon allows."""
    rng = np.random.default_rng(seed)
    is_in = rng.random(people) < share
    is_true = rng.random(people) < scipy.special.expit(epsilon)
    return Scored((is_in != is_true).astype(float), is_in, share)


@pytest.mark.parametrize("share", [0.5, 0.7])
@pytest.mark.parametrize("epsilon", [0, 1, 3])
def test_the_bound_is_close_to_a_tight_epsilon_and_seldom_above(epsilon, share):
    bounds = np.array(
        [lower_bound([randomised_response(epsilon, 4_000, n, share)], 0) for n in range(100)]
    )
    assert (bounds > epsilon).mean() <= 0.05
    assert np.median(bounds) >= 0.8 * epsilon


def test_many_attacks_on_noise_refute_nothing():
    def bound(seed):
        rng = np.random.default_rng(seed)
        is_in = rng.random(500) < 0.5
        return lower_bound([Scored(rng.random(500), is_in, 0.5) for _ in range(30)], 0)

    assert np.mean([bound(seed) > 0 for seed in range(60)]) <= 0.05


def test_perfect_guesses_give_what_scipy_gives_and_no_more_can_be_refuted():
    is_in = np.arange(64) % 2 == 0
    found = weigh_claim([Scored((~is_in).astype(float), is_in, 0.5)], 1.0, 0.0)
    # Thresholds at 8, 16, 32 and 64 guesses from each end, and one in the middle.
    least = scipy.stats.binomtest(64, 64, alternative="greater").proportion_ci(1 - 0.05 / 9).low
    assert found.lower_bound == found.most_refutable == pytest.approx(scipy.special.logit(least))
    assert found.refuted


def test_a_delta_and_households_lower_the_bound():
    scored = randomised_response(3, 1_000, 0)
    bounds = [lower_bound([scored], delta) for delta in (0, 1e-6, 1e-4, 0.1)]
    assert bounds == sorted(bounds, reverse=True)
    assert bounds[-1] < bounds[0]
    pairs = Scored.of_people(scored.scores.repeat(2), scored.is_in.repeat(2), np.r_[:2_000] // 2)
    assert lower_bound([pairs], 0) == pytest.approx(bounds[0] / 2, rel=0.1)
