"""Whether the generator saw the holdout. Members then look like outsiders, whatever leaks."""

import numpy as np
from scipy import special

from mia_core.arrays import Floats, Ints
from mia_core.evidence.significance import excess_p_value
from mia_core.findings import Finding
from mia_core.space.neighbours import Neighbours, nearest, nearest_others
from mia_core.synthetic.attacks.scene import Scene
from mia_core.synthetic.targets import MOST_WITHOUT_SAMPLE
from mia_core.tables.matching.counts import Counts
from mia_core.tables.table import Study, Table, comparable, stack

# A false alarm here would hide a fail, so the evidence must be beyond doubt.
_SIGNIFICANCE = 1e-4
_NEIGHBOURS = 6
# Twins are nearer to one real row than these shares of the real rows are to another.
_TWIN_SHARES = (0.01, 0.1)
_LEAST_RATIO = 2
_DENSITIES = 5
_MOST_ROWS, _MOST_ROWS_OF_LARGE_TABLE = 4_000, 1_000
# Of the new values that chance would not have found in the holdout.
_LEAST_SHARE_OF_VALUES = 0.6


def check_holdout_unseen(study: Study, seed: int, *, search: bool) -> list[Finding]:
    """The user's statement settles a suspicion, and never outweighs evidence."""
    members, holdout, release = (study.tables[p] for p in ("members", "holdout", "synthetic"))
    stated = [Finding("holdout_declared")] if study.reading.holdout_unseen else []
    if search:
        if columns := _holdout_values(members, holdout, release):
            return [Finding("holdout_seen", {"through": "values", "columns": columns}), *stated]
        if _has_holdout_twins(members, holdout, release, seed):
            return [Finding("holdout_seen", {"through": "twins"}), *stated]
    if not stated and study.reading.predates_holdout:
        return [Finding("holdout_unconfirmed", {"reason": "order"})]
    if not stated and len(release) == len(members) + len(holdout):
        return [Finding("holdout_unconfirmed", {"reason": "size"})]
    return stated


def _holdout_values(members: Table, holdout: Table, release: Table) -> list[str]:
    """Columns in which the release's new values are the holdout's own.

    A value that one member alone holds is new to the others, and shows what chance gives.
    """
    found = []
    for name, cells in members.columns.items():
        ours, theirs, released = (
            Counts.of(comparable(column))
            for column in (cells, holdout.columns[name], release.columns[name])
        )
        if not (len(ours) and len(theirs)):
            continue
        new, unique = (
            released.values[ours.count_of(released.values) == 0],
            ours.values[ours.counts == 1],
        )
        if not (len(new) and len(unique)):
            continue
        hits, usual = (int(np.count_nonzero(theirs.count_of(values))) for values in (new, unique))
        chance = usual / len(unique)
        is_large = hits / len(new) - chance >= _LEAST_SHARE_OF_VALUES * (1 - chance)
        p_value = excess_p_value(hits, len(new), usual, len(unique)) if is_large else 1
        if p_value * len(members.columns) < _SIGNIFICANCE:
            found.append(name)
    return found


def _has_holdout_twins(members: Table, holdout: Table, release: Table, seed: int) -> bool:
    """Whether released rows single out holdout rows more often than real rows do each other.

    Generators favour dense regions, where twins come more easily, so like is compared with like.
    """
    rng, size = np.random.default_rng(seed), len(members) + len(holdout)
    origins = rng.permutation(size)
    most = _MOST_ROWS if size <= MOST_WITHOUT_SAMPLE else _MOST_ROWS_OF_LARGE_TABLE
    drawn = release.take(rng.permutation(len(release))[:most])
    targets = np.arange(min(size, most))
    real, released = Scene(
        stack(members, holdout).take(origins), drawn, targets, 0.5, seed
    ).ranked_points()
    usual, found = nearest_others(real, _NEIGHBOURS, targets), nearest(released, real, _NEIGHBOURS)
    (usual_ratios, usual_radii), (ratios, radii) = _ratios(usual), _ratios(found)

    cuts = np.quantile(usual_radii, np.arange(1, _DENSITIES) / _DENSITIES)
    usual_strata, strata = cuts.searchsorted(usual_radii), cuts.searchsorted(radii)
    for share in _TWIN_SHARES:
        limit = min(np.quantile(usual_ratios, share), 0.9)
        twinned: Ints = np.unique(origins[found.rows[ratios <= limit, 0]])
        twins, rows = (
            np.bincount(usual_strata, w, _DENSITIES) for w in (usual_ratios <= limit, None)
        )
        expected = ((twins + 1) / (rows + 1))[strata].sum() * len(holdout) / size
        count = int((twinned >= len(members)).sum())
        if count and special.pdtrc(count - 1, _LEAST_RATIO * expected) < _SIGNIFICANCE * 10:
            return True
    return False


def _ratios(found: Neighbours) -> tuple[Floats, Floats]:
    """The nearest distance over the mean of the next ones, and that mean. A tie is no twin."""
    first, radii = found.distances[:, 0], found.distances[:, 1:].mean(axis=1)
    is_alone = found.distances[:, 1] > first
    return np.divide(first, radii, out=np.ones(len(first)), where=is_alone), radii
