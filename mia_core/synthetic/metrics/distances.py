"""The distances behind the raw and the normalised protection rate."""

import math
from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.space.neighbours import nearest, nearest_distance, suits_a_tree
from mia_core.space.points import Points
from mia_core.synthetic.sampling import RowSample

_EPSILON = 1e-10
# One draw's noise falls as the root of the smaller group's size. Drawing until this many scores
# are pooled keeps the seed's effect on the rate well under a point at any size.
_POOLED_SCORES = 100_000
_MOST_DRAWS = 2_000
_LONGEST_SHORTLIST = 64


@dataclass(frozen=True)
class Distances:
    """One row a person; normalised scores also have one column for each draw."""

    members: Floats
    holdout: Floats


def raw_distances(members: Points, holdout: Points, synthetic: Points) -> Distances:
    """Each real row's distance to the nearest synthetic row."""
    if suits_a_tree(synthetic):
        return Distances(nearest_distance(members, synthetic), nearest_distance(holdout, synthetic))
    # Any other search prepares the release anew, so it is done once for both.
    both = nearest_distance(members.joined(holdout), synthetic)
    return Distances(both[: len(members)], both[len(members) :])


def opposite_distances(
    members: Points, holdout: Points, seed: int, sample: RowSample | None = None
) -> Distances:
    """Each real row's distance to the other group, the larger group being cut to equal size.

    Without the cut, the smaller group would find nearer neighbours, and that alone looks like
    a leak.
    """
    rng = np.random.default_rng(seed)
    if sample is None:
        return Distances(
            _to_subsamples(members, holdout, rng), _to_subsamples(holdout, members, rng)
        )
    size = min(len(members), len(holdout))
    return Distances(
        _to_one_subsample(members.take(sample.members), holdout, size, rng),
        _to_one_subsample(holdout.take(sample.holdout), members, size, rng),
    )


def normalised_distances(raw: Distances, opposite: Distances) -> Distances:
    return Distances(
        raw.members[:, None] / (opposite.members + _EPSILON),
        raw.holdout[:, None] / (opposite.holdout + _EPSILON),
    )


def _to_one_subsample(
    queries: Points, others: Points, size: int, rng: np.random.Generator
) -> Floats:
    if len(others) > size:
        others = others.take(rng.choice(len(others), size, replace=False))
    return nearest(queries, others).distances


def _to_subsamples(queries: Points, others: Points, rng: np.random.Generator) -> Floats:
    size = len(queries)
    if len(others) <= size:
        return nearest(queries, others).distances
    draws = min(_MOST_DRAWS, math.ceil(_POOLED_SCORES / size))
    if draws == 1:
        return _to_one_subsample(queries, others, size, rng)

    # The nearest row of a draw is nearly always among the few nearest of the whole group, so one
    # search serves all draws.
    length = math.ceil(math.log(1e-5) / math.log1p(-size / len(others)))
    shortlist = nearest(queries, others, min(length, _LONGEST_SHORTLIST))
    distances, everyone = np.empty((size, draws)), np.arange(size)
    for draw in range(draws):
        drawn = rng.choice(len(others), size, replace=False)
        is_drawn = np.zeros(len(others), dtype=bool)
        is_drawn[drawn] = True
        listed = is_drawn[shortlist.rows]
        first = listed.argmax(axis=1)
        distances[:, draw] = shortlist.distances[everyone, first]
        missed = np.flatnonzero(~listed[everyone, first])
        if len(missed):
            distances[missed, draw] = nearest_distance(queries.take(missed), others.take(drawn))
    return distances
