"""Exact searches in many dimensions, one block of queries at a time.

A float32 matrix product gives a proven lower bound on every squared distance. Only the pairs
that this bound cannot settle are measured in float64, so the result is exact.
"""

import math
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from mia_core.base.arrays import Floats, Ints
from mia_core.base.threads import in_threads, single_threaded_blas, slices
from mia_core.space.points import Points, squared_distances

Singles: TypeAlias = NDArray[np.float32]

# One tile of the product stays in the processor's cache.
_QUERIES_AT_ONCE = 256
_PAIRS_A_TILE = 1 << 18
_CELLS_AT_ONCE = 1 << 20
_PAIRS_WORTH_THREADS = 1 << 23


def search_blocked(queries: Points, references: Points, k: int) -> tuple[Floats, Ints]:
    # References are cut into bundles; one look at a bundle's minimum can dismiss it whole.
    bounds = LowerBounds(references, max(1, math.isqrt(len(references) // (8 * k))))
    squares, rows = np.empty((len(queries), k)), np.empty((len(queries), k), dtype=np.intp)

    def search(block: Ints) -> None:
        squares[block], rows[block] = _nearest(queries.take(block), references, bounds, k)

    _by_block(search, queries, references)
    return np.sqrt(squares), rows


def count_blocked(queries: Points, radii: Floats, references: Points, weights: Ints) -> Ints:
    """The total weight of the references within each query's radius."""
    bounds, counts = LowerBounds(references, 1), np.zeros(len(queries), dtype=np.int64)

    def count(block: Ints) -> None:
        batch, limits = queries.take(block), radii[block] ** 2
        above = (limits * (1 + 1e-6) + 1e-30).astype(np.float32)
        below = limits * (1 - 1e-6) - bounds.slack(batch)
        for start, lower in bounds.tiles(batch):
            near = np.flatnonzero(lower <= above)
            row, query = np.divmod(near, len(batch))
            row += start
            is_within = lower.ravel()[near] + bounds.own_slack[row] <= below[query]
            unsure = np.flatnonzero(~is_within)
            squares = squared_distances(batch, query[unsure], references, row[unsure])
            is_within[unsure] = squares <= limits[query[unsure]]
            counts[block] += np.bincount(query, weights[row] * is_within, len(batch)).astype(int)

    _by_block(count, queries, references)
    return counts


def _by_block(work: Callable[[Ints], None], queries: Points, references: Points) -> None:
    # Queries of one level go together, so that few references share a level with their block.
    codes = queries.levels[0].codes if queries.levels else np.arange(len(queries))
    order = np.argsort(codes, kind="stable")
    blocks = [order[block] for block in slices(len(queries), _QUERIES_AT_ONCE)]
    if len(queries) * len(references) < _PAIRS_WORTH_THREADS:
        for block in blocks:
            work(block)
    else:
        with single_threaded_blas():
            in_threads(work, blocks)


def _nearest(
    queries: Points, references: Points, bounds: "LowerBounds", k: int
) -> tuple[Floats, Ints]:
    size, each = bounds.bundle_size, np.arange(len(queries))
    least = np.empty((bounds.bundles, len(queries)), np.float32)
    for start, lower in bounds.tiles(queries):
        bundled = lower.reshape(-1, size, len(queries))
        bundled.min(axis=1, out=least[start // size : start // size + len(bundled)])
    least = np.ascontiguousarray(least.T)

    # Any k references give a ceiling on the k-th distance; the best of k bundles give a tight one.
    closest = least.argmin(axis=1) if k == 1 else np.argpartition(least, k - 1, axis=1)[:, :k]
    query, bundle = np.repeat(each, k), closest.ravel()
    lower = bounds.within(queries, query, bundle)
    row = bundle * size + lower.argmin(axis=1)
    ceiling = squared_distances(queries, query, references, row).reshape(-1, k).max(axis=1)

    # Ties, and distances within the rounding error, can bring in further bundles.
    least[query, bundle] = np.inf
    more = np.nonzero(least <= ceiling[:, None])
    query, bundle = np.append(query, more[0]), np.append(bundle, more[1])
    pair, place = np.nonzero(
        np.vstack([lower, bounds.within(queries, *more)]) <= ceiling[query, None]
    )
    query, row = query[pair], bundle[pair] * size + place
    squares = squared_distances(queries, query, references, row)
    order = np.lexsort((row, squares, query))
    best = order[np.searchsorted(query[order], each)[:, None] + np.arange(k)]
    return squares[best], row[best]


class LowerBounds:
    """``|q|² + |r|² - 2 q·r`` as one product, with the norms shrunk by its worst rounding error."""

    def __init__(self, references: Points, bundle_size: int) -> None:
        count, dimensions = references.coordinates.shape
        self.bundle_size, self.bundles = bundle_size, -(-count // bundle_size)
        terms = dimensions + len(references.levels) + 8
        self._error = 2 * terms * float(np.finfo(np.float32).eps)
        self.factors = np.zeros((self.bundles * bundle_size, dimensions + 2), dtype=np.float32)
        np.multiply(references.coordinates, -2, out=self.factors[:count, :-2], casting="same_kind")
        self.factors[:count, -2], self.factors[:, -1] = self._shrunk_norms(references), 1
        # What fills the last bundle is farther than any point.
        self.factors[count:, -2] = 1e37
        padding = (0, len(self.factors) - count)
        self._codes = [np.pad(column.codes, padding) for column in references.levels]
        self.own_slack = self.slack(references)

    def slack(self, points: Points) -> Floats:
        """A bound plus the slack of both its points is an upper bound."""
        return np.asarray(2 * self._error * self._norms(points)[1] + 2e-30)

    def tiles(self, queries: Points) -> Iterator[tuple[int, Singles]]:
        """For whole bundles in turn: their first row, and a bound for each row and query."""
        factors = np.ascontiguousarray(self.factors_of(queries).T)
        step = self.bundle_size * max(1, _PAIRS_A_TILE // len(queries) // self.bundle_size)
        shared = [
            (
                np.bincount(c.codes, minlength=len(c.weights)) > 0,
                (2 * c.weights[c.codes]).astype(np.float32),
            )
            for c in queries.levels
        ]
        for tile in slices(len(self.factors), step):
            lower: Singles = self.factors[tile] @ factors
            for column, codes, (is_used, saved) in zip(
                queries.levels, self._codes, shared, strict=True
            ):
                rows = np.flatnonzero(is_used[codes[tile]])
                lower[rows] -= (codes[tile][rows, None] == column.codes) * saved
            yield tile.start, lower

    def within(self, queries: Points, query: Ints, bundle: Ints) -> Singles:
        """The bounds from each ``query`` to every row of the ``bundle`` beside it."""
        factors = self.factors_of(queries)
        bundles = self.factors.reshape(self.bundles, self.bundle_size, -1)
        lower = np.empty((len(query), self.bundle_size), np.float32)
        for part in slices(len(query), max(1, _CELLS_AT_ONCE // bundles[0].size)):
            lower[part] = (bundles[bundle[part]] @ factors[query[part], :, None])[..., 0]
        for column, codes in zip(queries.levels, self._codes, strict=True):
            ours = column.codes[query, None]
            lower -= (codes.reshape(self.bundles, -1)[bundle] == ours) * (2 * column.weights[ours])
        return lower

    def factors_of(self, queries: Points) -> Singles:
        factors = [queries.coordinates, np.ones(len(queries)), self._shrunk_norms(queries)]
        return np.column_stack(factors).astype(np.float32)

    def _shrunk_norms(self, points: Points) -> Floats:
        norms, sizes = self._norms(points)
        # The constant covers products that underflow.
        return np.asarray(norms - self._error * sizes - 1e-30)

    def _norms(self, points: Points) -> tuple[Floats, Floats]:
        """The squared norms, and the same with no term negative."""
        squares: Floats = np.einsum("ij,ij->i", points.coordinates, points.coordinates)
        weights = [column.weights[column.codes] for column in points.levels]
        return sum(weights, squares), sum(map(np.abs, weights), squares)
