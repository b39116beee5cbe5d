import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from mia_core.space.blends import blend_weights


@given(st.integers(0, 999), st.sampled_from([1, 3, 12, 60]), st.integers(1, 40), st.booleans())
def test_blends_fit_as_well_as_scipys(seed, axes, count, is_discrete):
    rng = np.random.default_rng(seed)
    points, blends = (
        rng.normal(size=(rows, axes)).round(0 if is_discrete else 9) for rows in (50, 8)
    )
    nearby = np.array([rng.permutation(50)[:count] for _ in blends])
    costs = 0.1 * np.linalg.norm(points[nearby] - blends[:, None], axis=2)
    found = blend_weights(points, nearby, blends, costs)
    assert (found >= 0).all()
    np.testing.assert_allclose(found.sum(axis=1), 1)
    for weights, offsets, cost in zip(found, points[nearby] - blends[:, None], costs, strict=True):
        system = np.vstack([offsets.T / (np.sqrt((offsets**2).sum() / count) + 1e-12), cost])
        expected = nnls(np.vstack([system, np.ones(count)]), np.eye(axes + 2)[-1])[0]
        errors = [np.linalg.norm(system @ w) for w in (weights, expected / expected.sum())]
        assert abs(errors[0] - errors[1]) < 1e-5
