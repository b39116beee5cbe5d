"""Whether two tables can be told apart, and by which columns."""

from dataclasses import dataclass

import numpy as np
import scipy

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints
from mia_core.base.scikit_learn import IMPORTING
from mia_core.tables.table import Table, stack

# On large tables any difference is significant. Below these, it cannot move a verdict.
_SMALLEST_GAP = 0.05
_SMALLEST_AUC = 0.55
_ROWS_FOR_COLUMNS = 50_000
_ROWS_FOR_FOREST = 3_000
_FEWEST_EXPECTED = 10


@dataclass(frozen=True)
class Drift:
    """``columns`` are those responsible, the most different first."""

    columns: tuple[str, ...]
    is_joint: bool


def find_drift(first: Table, second: Table, seed: int) -> Drift | None:
    """Test each column, then their combinations. Large tables are sampled, with the seed."""
    if columns := differing_columns(first, second, seed):
        return Drift(columns, is_joint=False)
    # The forest would recognise a person by their relatives.
    if first.households is not None:
        return None
    rng = np.random.default_rng(seed)
    first, second = (t.take(rng.permutation(len(t))[:_ROWS_FOR_FOREST]) for t in (first, second))
    return _joint_drift(first, second, rng)


def differing_columns(first: Table, second: Table, seed: int) -> tuple[str, ...]:
    """Return the columns whose distributions differ, the most different first."""
    rng = np.random.default_rng(seed)
    first, second = (t.take(rng.permutation(len(t))[:_ROWS_FOR_COLUMNS]) for t in (first, second))
    effect = max(map(_worst_design_effect, (first, second)))
    tests = [
        (name, *test)
        for name, cells in first.columns.items()
        for test in _compare(cells, second.columns[name], effect)
    ]
    gaps = {
        name: gap
        for name, gap, p_value in sorted(tests, key=lambda test: test[1])
        if p_value * len(tests) < significance.DRIFT and gap >= _SMALLEST_GAP
    }
    return tuple(sorted(gaps, key=gaps.__getitem__, reverse=True))


def _worst_design_effect(table: Table) -> float:
    """Return that of a column in which relatives always agree: the size of a person's household."""
    if table.households is None:
        return 1
    return float(np.bincount(table.households)[table.households].mean())


def _compare(a: Floats | Ints, b: Floats | Ints, effect: float) -> list[tuple[float, float]]:
    """For each test that applies, the largest gap in share that it sees and its p-value."""
    if a.dtype.kind == "i":
        return _compare_levels(a.astype(np.int64), b.astype(np.int64), effect)
    tests = _compare_levels(np.isnan(a).astype(np.int64), np.isnan(b).astype(np.int64), effect)
    a, b = a[~np.isnan(a)], b[~np.isnan(b)]
    if min(len(a), len(b)) > 1:
        gap = float(scipy.stats.ks_2samp(a, b, method="asymp").statistic)
        size = max(1, round(len(a) * len(b) / (len(a) + len(b)) / effect))
        tests.append((gap, float(scipy.stats.kstwo.sf(gap, size))))
    return tests


def _compare_levels(a: Ints, b: Ints, effect: float) -> list[tuple[float, float]]:
    size = max(a.max(), b.max()) + 1
    counts = np.array([np.bincount(codes, minlength=size) for codes in (a, b)])
    # The chi-squared law needs well-filled cells, so rare levels are gathered with the next ones.
    needed = effect * _FEWEST_EXPECTED * (len(a) + len(b)) / min(len(a), len(b))
    totals = counts.sum(axis=0)
    rare = np.where(totals < needed, totals, 0)
    bundles = np.minimum(rare.cumsum() // (2 * needed), max(0, rare.sum() // (2 * needed) - 1))
    groups = np.where(totals < needed, size + bundles, np.arange(size)).astype(np.int64)
    table = np.array([np.bincount(groups, weights=row) for row in counts])
    table = table[:, table.sum(axis=0) > 0]
    if table.shape[1] < 2:
        return []
    gap = float(np.abs(table[0] / len(a) - table[1] / len(b)).sum() / 2)
    if table.shape[1] == 2:
        return [(gap, float(scipy.stats.fisher_exact(np.round(table / effect).astype(int)).pvalue))]
    return [(gap, float(scipy.stats.chi2_contingency(table / effect).pvalue))]


def _joint_drift(first: Table, second: Table, rng: np.random.Generator) -> Drift | None:
    """A forest learns on half of the rows, and is tested on the half that it never saw."""
    with IMPORTING:
        from sklearn.ensemble import ExtraTreesClassifier

    pool = stack(first, second)
    # Ranks fit any unit into the forest's float32.
    ranks = [scipy.stats.rankdata(cells, nan_policy="omit") for cells in pool.columns.values()]
    features = np.nan_to_num(np.column_stack(ranks), nan=-1)
    is_first = np.arange(len(pool)) < len(first)
    forest = ExtraTreesClassifier(
        50, min_samples_leaf=5, class_weight="balanced", random_state=int(rng.integers(2**31))
    ).fit(features[::2], is_first[::2])
    scores, truth = forest.predict_proba(features[1::2])[:, 1], is_first[1::2]
    test = scipy.stats.mannwhitneyu(scores[truth], scores[~truth], alternative="greater")
    auc = test.statistic / (truth.sum() * (~truth).sum())
    if not (test.pvalue < significance.DRIFT and auc >= _SMALLEST_AUC):
        return None
    weights, names = forest.feature_importances_, list(pool.columns)
    leading = [names[i] for i in np.argsort(-weights)[:3] if weights[i] >= weights.mean()]
    return Drift(tuple(leading), is_joint=True)
