"""Attacks on what a release remembers in its counts and correlations."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from support.samples import people, played, typed

from mia_core.synthetic.attacks.combined import combined
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.marginals.bins import FineColumn
from mia_core.synthetic.attacks.marginals.cells import Cells
from mia_core.synthetic.attacks.marginals.network import marginals
from mia_core.synthetic.attacks.marginals.structure import recover_structure
from mia_core.synthetic.attacks.reuse import _logistic_slopes
from mia_core.tables.table import Table

# Neither deciles nor equal widths.
EDGES = np.array([0, 0.06, 0.18, 0.27, 0.41, 0.47, 0.63, 0.72, 0.86, 1])


def uniform(rows, columns, seed):
    return np.random.default_rng(seed).random((rows, columns))


def from_counts(members, seed):
    """Each run of four columns is drawn from the members' table of those four, on its own."""
    rng, bins = np.random.default_rng(seed), np.digitize(members, EDGES) - 1
    runs = np.split(bins, members.shape[1] // 4, axis=1)
    drawn = np.hstack([rng.choice(run, len(run)) for run in runs])
    return rng.uniform(EDGES[drawn], EDGES[drawn + 1])


def aucs(*arrays):
    tables = (Table({str(n): cells for n, cells in enumerate(array.T)}) for array in arrays)
    return {attack.name: attack.auc for attack in played(*tables).attacks}


def test_remembered_counts_give_away_members_who_have_no_neighbour():
    members = uniform(1200, 12, 0)
    found = aucs(members, uniform(600, 12, 1), from_counts(members, 2))
    assert found["marginals"] > 0.8 > 0.68 > found["calibrated"]


def test_the_generators_tables_and_bins_are_recovered():
    candidates = uniform(1800, 8, 0)
    release = from_counts(candidates[:1200], 2)
    structure = recover_structure(list(map(FineColumn.of, candidates.T, release.T)))
    assert set(structure.best()[:2]) == {(0, 1, 2, 3), (4, 5, 6, 7)}
    for cells, found in zip(candidates.T, structure.columns, strict=True):
        crossed = pd.crosstab(np.digitize(cells, EDGES), found.codes[:1800]).to_numpy()
        assert min(crossed.max(axis=0).sum(), crossed.max(axis=1).sum()) > 0.93 * 1800


@given(st.integers(0, 999), st.integers(1, 60))
def test_novelty_is_that_of_a_count_by_hand(seed, levels):
    first, second = np.random.default_rng(seed).integers(levels, size=(2, 50))
    rows = list(zip(first, second, strict=True))
    alone = np.mean([rows[:30].count(row) == 1 for row in rows[:30]])
    new = np.mean([row not in rows[:30] for row in rows[30:]])
    crossed = Cells(first, levels, 30).by(Cells(second, levels, 30))
    assert crossed.novelty() == pytest.approx((alone, new))
    assert Cells(first, levels, 30).novelty(Cells(second, levels, 30)) == crossed.novelty()


@given(st.integers(0, 999))
def test_the_gain_of_each_bin_is_that_of_a_count_by_hand(seed):
    rng = np.random.default_rng(seed)
    steps, contexts = rng.integers(7, size=50), rng.integers(8, size=50)
    column, context = FineColumn(Cells(steps, 7, 30), np.arange(8.0)), Cells(contexts, 8, 30)
    expected, found = context.by(column.cells).novelty()
    rate = np.clip((found + 1 / 30) / (expected + 1 / 30), 0.05, 0.9)
    gains = column._gains([context], column.cells).cumsum(axis=0).cumsum(axis=1)
    for first, last in zip(*np.triu_indices(6), strict=True):
        inside = (first <= steps) & (steps <= last)
        holders = np.bincount(contexts[:30], inside[:30], 8)[contexts]
        alone, new = (inside & (holders == 1))[:30].sum(), (inside & (holders == 0))[30:].sum()
        assert gains[first, last] == pytest.approx(
            alone * (1 - rate) * 20 / 30 + new * np.log(rate)
        )


def test_the_slopes_of_resemblance_are_scikit_learns():
    rng = np.random.default_rng(0)
    features, weights = rng.random((300, 4)), rng.random(300)
    labels = (features[:, 0] + 0.3 * rng.random(300) < 0.6).astype(int)
    model = LogisticRegression(tol=1e-9).fit(features, labels, weights)
    np.testing.assert_allclose(
        _logistic_slopes(features, labels, weights), model.coef_[0], atol=1e-3
    )


@given(st.integers(0, 999), st.integers(2, 300), st.integers(1, 200))
def test_awkward_columns_give_finite_scores(seed, real, released):
    rng, rows = np.random.default_rng(seed), real + released
    columns = {
        "mostly zero": np.where(rng.random(rows) < 0.95, 0, rng.random(rows)),
        "gaps": np.where(rng.random(rows) < rng.random(), np.nan, rng.normal(size=rows)),
        "empty in the release": np.where(np.arange(rows) < real, rng.random(rows), np.nan),
        "constant in the release": np.where(np.arange(rows) < real, rng.random(rows), 2.0),
        "vast": rng.uniform(-1, 1, rows) * 1e308,
        "codes": rng.integers(1 + seed, size=rows),
    }
    table = Table(columns)
    parts = table.take(slice(real)), table.take(slice(real, None))
    scores = marginals.run(AttackerKnowledge(*parts, np.arange(real), 0.5, 0))
    assert np.isfinite(scores.values).all()


def test_a_wide_gaussian_release_remembers_its_members_correlations():
    rng = np.random.default_rng(0)
    members, holdout = rng.normal(size=(2, 300, 40))
    found = aucs(members, holdout, rng.multivariate_normal(members.mean(0), np.cov(members.T), 300))
    assert found["correlations"] > 0.7 > found["calibrated"]


def test_no_attack_depends_on_the_order_of_the_rows():
    members = people(200, 0).drop(columns=["weight", "income"])
    tables = {"members": members, "holdout": people(150, 1)[members.columns]}
    tables["synthetic"] = members.sample(200, replace=True, random_state=0)
    shuffled = {part: table.sample(frac=1, random_state=1) for part, table in tables.items()}
    first, second = (played(*typed(**each).values()) for each in (tables, shuffled))
    assert (first.attacks, first.p_value) == (second.attacks, second.p_value)


def test_the_combined_attack_is_steady_and_learns_nothing_from_its_own_label():
    rng = np.random.default_rng(0)
    is_member, noise = rng.random(2000) < 0.7, list(rng.normal(size=(10, 2000)))
    scores = [noise[0] - 0.4 * is_member, *noise[1:]]
    first, second = (combined(scores, is_member, seed) for seed in range(2))
    assert np.corrcoef(first, second)[0, 1] > 0.995
    gaps = []
    for seed in range(10):
        labels = rng.permutation(is_member)
        found = combined(noise, labels, seed)
        gaps.append((found[~labels].mean() - found[labels].mean()) / found.std())
    assert np.mean(gaps) < 0.05
