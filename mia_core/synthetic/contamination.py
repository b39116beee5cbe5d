"""Whether the generator saw the holdout. Members then look like outsiders, whatever leaks."""

import numpy as np
from scipy import special

from mia_core.base.arrays import Floats
from mia_core.base.findings import Finding
from mia_core.evidence.significance import excess_p_value
from mia_core.space.neighbours import Neighbours, nearest, nearest_others
from mia_core.synthetic.attacks.knowledge import Scene
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE
from mia_core.tables.matching.counts import Counts
from mia_core.tables.table import Study, Table, comparable, stack

# A false alarm would hide a fail, so the evidence must be beyond doubt.
_SIGNIFICANCE = 1e-4
_NEIGHBOURS = 6
# Twins are nearer to one real row than these shares of the real rows are to another.
_TWIN_SHARES = (0.01, 0.1)
# The times more twins than expected, and the p-value of that, which prove it or ask the user.
_PROOF, _SUSPICION = (1.5, 1e-4), (1.1, 1e-3)
_DENSITIES = 5
# Exact ranks space the real rows evenly, so any new row would look like a twin.
_RANK_KNOTS = 21
_MOST_ROWS, _MOST_ROWS_OF_LARGE_TABLE = 4_000, 1_000
# Of the new values that chance would not have found in the holdout.
_LEAST_SHARE_OF_VALUES = 0.6


def check_holdout_unseen(study: Study, seed: int, *, search: bool) -> list[Finding]:
    """The user's statement settles a suspicion, and never outweighs evidence."""
    members, holdout, release = (study.tables[p] for p in ("members", "holdout", "synthetic"))
    stated = [Finding("holdout_declared")] if study.reading.holdout_unseen else []
    if search and (columns := _holdout_values(members, holdout, release)):
        return [Finding("holdout_seen", {"through": "values", "columns": columns}), *stated]
    twins = _holdout_twins(members, holdout, release, seed) if search else []
    if _exceed(twins, *_PROOF):
        return [Finding("holdout_seen", {"through": "twins"}), *stated]
    suspicions = {
        "order": study.reading.predates_holdout,
        "size": len(release) == len(members) + len(holdout),
        "twins": _exceed(twins, *_SUSPICION),
    }
    reasons = [reason for reason, applies in suspicions.items() if applies]
    return stated or [Finding("holdout_unconfirmed", {"reason": reason}) for reason in reasons[:1]]


def _exceed(twins: list[tuple[int, float]], times: float, level: float) -> bool:
    return any(count and special.pdtrc(count - 1, times * usual) < level for count, usual in twins)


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


def _holdout_twins(
    members: Table, holdout: Table, release: Table, seed: int
) -> list[tuple[int, float]]:
    """For each space and closeness: the holdout rows that have a released twin, and how many would
    if released rows singled out real ones as often as real rows do each other.

    Generators favour dense regions, where twins come more easily, so like is compared with like.
    """
    rng, size = np.random.default_rng(seed), len(members) + len(holdout)
    origins, is_large = rng.permutation(size), size > MOST_WITHOUT_SAMPLE
    most = _MOST_ROWS_OF_LARGE_TABLE if is_large else _MOST_ROWS
    drawn, targets = release.take(rng.permutation(len(release))[:most]), np.arange(min(size, most))
    candidates, share = stack(members, holdout).take(origins), len(members) / size
    scene = Scene(candidates, drawn, targets, share, seed, rank_knots=_RANK_KNOTS)
    counts = []
    for space in (scene.ranked_points, scene.whitened_points)[: 1 if is_large else 2]:
        real, released = space()
        found = nearest(released, real, _NEIGHBOURS)
        usual_ratios, usual_radii = _ratios(nearest_others(real, _NEIGHBOURS, targets))
        ratios, radii = _ratios(found)
        cuts = np.quantile(usual_radii, np.arange(1, _DENSITIES) / _DENSITIES)
        usual_strata, strata = cuts.searchsorted(usual_radii), cuts.searchsorted(radii)
        for share in _TWIN_SHARES:
            limit = min(np.quantile(usual_ratios, share), 0.9)
            twinned = np.unique(origins[found.rows[ratios <= limit, 0]])
            twins, rows = (
                np.bincount(usual_strata, w, _DENSITIES) for w in (usual_ratios <= limit, None)
            )
            expected = ((twins + 1) / (rows + 1))[strata].sum() * len(holdout) / size
            counts.append((int((twinned >= len(members)).sum()), float(expected)))
    return counts


def _ratios(found: Neighbours) -> tuple[Floats, Floats]:
    """The nearest distance over the mean of the next ones, and that mean. A tie is no twin."""
    first, radii = found.distances[:, 0], found.distances[:, 1:].mean(axis=1)
    is_alone = found.distances[:, 1] > first
    return np.divide(first, radii, out=np.ones(len(first)), where=is_alone), radii
