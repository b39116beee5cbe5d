"""The exact search of `blocked.py`, compiled, on tables large enough to skip many of its products.

One cut across each of a few axes sorts the references into orthants. A query must cross the cuts
between it and an orthant, which gives a floor on its distance to every point there.
"""

import math

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.base.threads import in_threads, single_threaded_blas, slices, thread_count
from mia_core.space import kernels
from mia_core.space.blocked import LowerBounds
from mia_core.space.points import Points

_ROWS_AN_ORTHANT = 1_024
_MOST_CUTS = 9
_ROWS_FOR_CUTS = 2_048
_MOST_QUERIES_A_THREAD = 8_192
_ROWS_A_TILE, _QUERIES_A_TILE = 1_024, 256
# Near orthants go first, to shorten the list's longest distance. These are shares of its square.
_PASSES = (0.0, 0.25, 1.0)


def search_orthants(queries: Points, references: Points, k: int) -> tuple[Floats, Ints]:
    """For points without ``levels``."""
    points = np.ascontiguousarray(references.coordinates)
    orthants, bounds = _Orthants(points), LowerBounds(references, 1)
    factors = bounds.factors = bounds.factors.take(orthants.order, axis=0)
    squares, rows = np.full((len(queries), k), np.inf), np.zeros((len(queries), k), np.int64)

    def search(block: slice) -> None:
        batch, best = queries.take(block), (squares[block], rows[block])
        own, floors = bounds.factors_of(batch), orthants.floors(batch.coordinates)
        at = np.ascontiguousarray(batch.coordinates)
        for share in _PASSES:
            for floor, tiles in zip(floors, orthants.tiles, strict=True):
                near = np.flatnonzero(floor <= (share * best[0][:, -1] if share else 0))
                # No later pass takes these again.
                floor[near] = np.nan
                for part in slices(len(near), _QUERIES_A_TILE):
                    asked, left = near[part], own[near[part]]
                    for tile in tiles:
                        lower = left @ factors[tile].T
                        kernels.keep_nearest(lower, asked, at, orthants.order[tile], points, *best)

    step = min(_MOST_QUERIES_A_THREAD, math.ceil(len(queries) / thread_count()))
    with single_threaded_blas():
        in_threads(search, slices(len(queries), step))
    return np.sqrt(squares), rows


class _Orthants:
    """``tiles`` gives, for each occupied orthant, its runs of ``order``."""

    def __init__(self, points: Floats) -> None:
        sample = points[:: 1 + len(points) // _ROWS_FOR_CUTS]
        count = min(_MOST_CUTS, (len(points) // _ROWS_AN_ORTHANT).bit_length())
        self._axes = np.argsort(-sample.var(axis=0), kind="stable")[:count]
        cuts, values = sample.mean(axis=0)[self._axes], points.take(self._axes, axis=1)
        is_above = values > cuts
        # An indicator leaves a gap around its cut. The sample shows where to look for one.
        self._below, self._above = cuts.copy(), cuts.copy()
        for place, axis in enumerate(self._axes):
            if len(np.unique(sample[:, axis])) == 2:
                side = values[:, place]
                self._below[place] = side[~is_above[:, place]].max(initial=-np.inf)
                self._above[place] = side[is_above[:, place]].min(initial=np.inf)
        bits = 1 << np.arange(len(self._axes), dtype=np.uint16)
        codes = is_above @ bits
        self.order = np.argsort(codes, kind="stable")
        sizes = np.bincount(codes)
        occupied, ends = np.flatnonzero(sizes), sizes.cumsum()
        self._is_above = occupied[:, None] & bits > 0
        self.tiles = [
            [slice(s, min(s + _ROWS_A_TILE, end)) for s in range(end - size, end, _ROWS_A_TILE)]
            for end, size in zip(ends[occupied], sizes[occupied], strict=True)
        ]

    def floors(self, queries: Floats) -> Floats:
        """By orthant and query, no more than the squared distance to any of its points."""
        at = queries[:, self._axes]
        gaps = np.nan_to_num(np.hstack([self._above - at, at - self._below]), posinf=0).clip(0)
        sides = np.hstack([self._is_above, ~self._is_above])
        return np.asarray(sides @ (gaps**2).T * (1 - 1e-12))
