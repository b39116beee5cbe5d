"""The distances behind the raw and the normalised protection rate."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.space.neighbours import nearest, nearest_distance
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
    return Distances(nearest_distance(members, synthetic), nearest_distance(holdout, synthetic))


def opposite_distances(
    members: Points, holdout: Points, seed: int, sample: RowSample | None = None
) -> Distances:
    """Each real row's distance to the other group, the larger group being cut to equal size.

    Without the cut, the smaller group would find nearer neighbours, and that alone looks like
    a leak.
    """
    if sample is None:
        return Distances(
            _to_subsamples(members, holdout, seed), _to_subsamples(holdout, members, seed)
        )
    rng, size = np.random.default_rng(seed), min(len(members), len(holdout))
    return Distances(
        _to_one_subsample(members.take(sample.members), holdout, size, rng),
        _to_one_subsample(holdout.take(sample.holdout), members, size, rng),
    )


def first_draw(rows: int, size: int, seed: int) -> Ints:
    """Return the rows of a group that are compared, in the first draw, with a group of ``size``."""
    return np.arange(rows) if rows <= size else _draws(rows, size, seed)[0]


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


def _to_subsamples(queries: Points, others: Points, seed: int) -> Floats:
    size = len(queries)
    if len(others) <= size:
        return nearest(queries, others).distances
    draws = _draws(len(others), size, seed)
    if len(draws) == 1:
        return nearest(queries, others.take(draws[0])).distances

    # The nearest row of a draw is nearly always among the few nearest of the whole group, so one
    # search serves all draws.
    length = math.ceil(math.log(1e-5) / math.log1p(-size / len(others)))
    shortlist = nearest(queries, others, min(length, _LONGEST_SHORTLIST))
    near, places = np.unique(shortlist.rows, return_inverse=True)
    # All the rows that are on no shortlist share one last line.
    line = np.full(len(others), len(near))
    line[near] = np.arange(len(near))
    is_drawn = np.zeros((len(near) + 1, len(draws)), dtype=bool)
    is_drawn[line[draws], np.arange(len(draws))[:, None]] = True
    listed = is_drawn[places.reshape(shortlist.rows.shape)]
    distances = np.take_along_axis(shortlist.distances, listed.argmax(axis=1), axis=1)
    is_missed = np.asarray(~listed.any(axis=1))
    for draw in np.flatnonzero(is_missed.any(axis=0)):
        missed = np.flatnonzero(is_missed[:, draw])
        distances[missed, draw] = nearest_distance(queries.take(missed), others.take(draws[draw]))
    return distances


@lru_cache(maxsize=2)
def _draws(rows: int, size: int, seed: int) -> Ints:
    """Row numbers, one draw a line. Every ``ncp`` asks for the same ones."""
    rng, count = np.random.default_rng(seed), min(_MOST_DRAWS, math.ceil(_POOLED_SCORES / size))
    return np.array([rng.choice(rows, size, replace=False) for _draw in range(count)])
