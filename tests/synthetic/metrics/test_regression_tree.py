import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

from mia_core.synthetic.metrics.regression_tree import predict


def guesses(rows, values, fitted, sizes, seed=0):
    lines = np.ascontiguousarray(rows.T, np.float32)
    orders = np.argsort(lines[:, :fitted], axis=1)
    return predict(lines, orders, values, np.arange(len(rows)) < fitted, sizes, seed)


@pytest.mark.parametrize("seed", range(5))
def test_with_all_features_tried_it_is_scikit_learns_tree(seed):
    rng = np.random.default_rng(seed)
    rows = np.hstack([rng.random((600, 3)), rng.integers(4, size=(600, 2))]).astype(np.float32)
    values = rows[:, 0] * rows[:, 3] + rng.normal(size=600)
    tree = DecisionTreeRegressor(min_samples_leaf=20).fit(rows[:400], values[:400])
    np.testing.assert_allclose(guesses(rows, values, 400, (20, 5)), tree.predict(rows))


@pytest.mark.parametrize("constant", [0, 12])
def test_with_a_few_tried_it_tells_two_groups_apart_as_well(constant):
    rng = np.random.default_rng(0)
    rows = np.hstack([rng.normal(size=(4_000, 4)), rng.random((4_000, 4 + constant)) < 0.1])
    rows[:, 8:] = 0
    values = (rows[:, 0] * rows[:, 1] + rows[:, 4] + rng.normal(size=4_000) > 0).astype(float)
    tried = int(0.3 * rows.shape[1])
    ours = sum(guesses(rows, values, 1_500, (3, tried), seed) for seed in range(30))
    trees = (
        DecisionTreeRegressor(min_samples_leaf=3, max_features=tried, random_state=seed)
        for seed in range(30)
    )
    theirs = sum(tree.fit(rows[:1_500], values[:1_500]).predict(rows) for tree in trees)
    found, expected = (roc_auc_score(values[1_500:], each[1_500:]) for each in (ours, theirs))
    assert found == pytest.approx(expected, abs=0.015)
