"""Whether an analyst would reach the same conclusions from the release as from the members."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.evidence.auc import estimate_auc
from mia_core.synthetic.metrics.features import design_matrices
from mia_core.synthetic.metrics.prediction import Prediction
from mia_core.synthetic.metrics.regression_tree import predict
from mia_core.synthetic.metrics.statistics import MATERIAL
from mia_core.tables.checks.rules import Rules
from mia_core.tables.table import Table

_MOST_ROWS, _MOST_ROWS_TOLD_APART, _MOST_ROWS_OF_RULES = 20_000, 2_000, 100_000
_TREES, _LEAF, _SHARE_TRIED = 20, 3, 0.3
_MOST_RULES_LISTED = 5
# What two sets of intervals share on average when a release is a fresh draw from the members.
_BEST_OVERLAP = 0.8


@dataclass(frozen=True)
class BrokenRule:
    """As in `Rule`, with the share of the released rows that break it."""

    kind: str
    columns: tuple[str, ...]
    share: float


@dataclass(frozen=True)
class Fidelity:
    """``overall`` is the weakest of the ``aspects`` that could be measured. All are out of 100."""

    overall: float
    aspects: Mapping[str, float]
    # A forest's AUC at telling released rows from members; 0.5 is best.
    told_apart: float | None
    broken_share: float
    broken_rules: tuple[BrokenRule, ...]

    @property
    def weakest(self) -> str:
        return min(self.aspects, key=self.aspects.__getitem__)

    def with_prediction(self, prediction: Prediction) -> "Fidelity":
        skill, aspects = prediction.from_members - prediction.chance, dict(self.aspects)
        # Where the members predict next to nothing, there is nothing to keep.
        if skill > 0.05:
            kept = (
                0
                if prediction.from_release is None
                else prediction.from_release - prediction.chance
            )
            aspects["prediction"] = _score(kept / skill)
        if prediction.overlap is not None:
            aspects["regression"] = _score(prediction.overlap / _BEST_OVERLAP)
        return replace(self, aspects=aspects, overall=min(aspects.values()))


def measure_fidelity(
    members: Table, release: Table, distances: Sequence[float], shift: float
) -> Fidelity:
    """``distances`` are Hellinger's, for each of the members' columns. ``shift`` is the largest of
    a rate or a median, or 0."""
    # These draws only bound the work, and give the same figures for the same rows in any order.
    rng = np.random.default_rng(0)
    members, release = (t.take(rng.permutation(t.order)) for t in (members, release))
    real, released, owners = design_matrices(
        *(t.take(slice(_MOST_ROWS)) for t in (members, release))
    )
    # One lost column halves it, whatever the number of the others.
    aspects = {"columns": _score(1 - (float(np.mean(distances)) + max(distances)) / 2)}
    if shift:
        # The least that an analyst would mind halves it.
        aspects["shifts"] = _score(MATERIAL / shift / 2)
    if (pairs := _associations_kept(real, released, owners)) is not None:
        aspects["pairs"] = _score(pairs)
    is_kept = np.isin(owners, list(release.columns))
    if (auc := _told_apart(real[:, is_kept], released[:, is_kept])) is not None:
        aspects["realism"] = _score(2 * (1 - auc))
    rules = Rules(members.take(slice(_MOST_ROWS_OF_RULES)))
    checked = release.take(slice(_MOST_ROWS))
    is_broken, broken = np.zeros(len(checked), dtype=bool), []
    for rule, rows in rules.broken(checked):
        is_broken |= rows
        broken += [BrokenRule(rule.kind, rule.columns, float(rows.mean()))] * bool(rows.any())
    if rules.rules:
        aspects["rules"] = _score(1 - float(is_broken.mean()))
    worst = tuple(sorted(broken, key=lambda rule: -rule.share)[:_MOST_RULES_LISTED])
    return Fidelity(min(aspects.values()), aspects, auc, float(is_broken.mean()), worst)


def _score(share: float) -> float:
    return 100 * float(np.clip(share, 0, 1))


def _associations_kept(real: Floats, released: Floats, owners: Sequence[str]) -> float | None:
    """One less the error in the correlations over their size, both net of sampling noise."""
    across = np.array(owners)[:, None] != np.array(owners)
    before, after = (_correlations(side)[across] for side in (real, released))
    noise = across.sum() / len(real), across.sum() / len(released)
    if (size := (before**2).sum() - noise[0]) <= 2 * noise[0]:
        return None
    return float(1 - np.sqrt(max(((after - before) ** 2).sum() - sum(noise), 0) / size))


def _correlations(features: Floats) -> Floats:
    centred = features - features.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    return np.asarray(centred.T @ centred)


def _told_apart(real: Floats, released: Floats) -> float | None:
    """Each row is judged by trees that were not fitted on it."""
    size = min(len(real), len(released), _MOST_ROWS_TOLD_APART)
    if size < 2 * SMALLEST_GROUP or not real.shape[1]:
        return None
    features = np.ascontiguousarray(np.vstack([real[:size], released[:size]]).T, np.float32)
    orders, rng = np.argsort(features, axis=1, kind="stable"), np.random.default_rng(0)
    is_released, totals = np.repeat([0.0, 1.0], size), np.zeros(2 * size)
    sizes = _LEAF, max(1, int(_SHARE_TRIED * len(features)))
    for number in range(_TREES // 2):
        half = np.concatenate([rng.permutation(size) % 2 for _side in range(2)]) == 0
        for fitted in (half, ~half):
            own = orders[fitted[orders]].reshape(len(orders), -1)
            totals += ~fitted * predict(features, own, is_released, fitted, sizes, number)
    return estimate_auc(totals[:size], totals[size:]).value
