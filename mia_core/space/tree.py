"""A k-d tree for large tables in few dimensions.

SciPy's cannot stop a count early, which keeps local cloaking from going quadratic, and slows down
on piles of equal points (`benchmarks/neighbours.py`).
Loading Numba takes a moment, so small tables never come here.
"""

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.base.threads import in_threads, slices
from mia_core.space import kernels

_QUERIES_AT_ONCE = 8_192


class Tree:
    """Queries come as a tree too: in its order, one after another reads the same memory."""

    def __init__(self, coordinates: Floats) -> None:
        size, dimensions = coordinates.shape
        self._axes, self._order = np.zeros((dimensions, size + kernels.LEAF)), np.arange(size)
        self._axes[:, :size] = coordinates.T
        # Should these run out, the last leaves are merely larger.
        room = size // 4 + 64
        links, boxes = np.empty((room, 4), np.uint32), np.empty((room, 2, dimensions))
        nodes, depth = kernels.build(self._axes, self._order, links, boxes)
        self._parts = self._axes, links[:nodes].copy(), boxes[:nodes].copy(), depth

    def nearest(self, queries: "Tree", k: int) -> tuple[Floats, Ints]:
        kernel, shape = kernels.nearest_in(len(self._axes)), (len(queries._order), k)
        distances, rows = np.empty(shape), np.empty(shape, np.int64)

        def search(block: slice) -> None:
            points, places = queries._block(block)
            squares, found = np.full((len(points), k), np.inf), np.zeros((len(points), k), np.int64)
            kernel(*self._parts, points, squares, found)
            distances[places], rows[places] = np.sqrt(squares), self._order[found]

        in_threads(search, slices(shape[0], _QUERIES_AT_ONCE))
        return distances, rows

    def count(self, queries: "Tree", radii: Floats, cap: int) -> Ints:
        kernel, counts = kernels.count_in(len(self._axes)), np.empty(len(radii), np.int64)

        def search(block: slice) -> None:
            points, places = queries._block(block)
            found = np.empty(len(points), np.int64)
            kernel(*self._parts, points, radii[places] ** 2, cap, found)
            counts[places] = found

        in_threads(search, slices(len(radii), _QUERIES_AT_ONCE))
        return counts

    def _block(self, block: slice) -> tuple[Floats, Ints]:
        """These points, one a row, and where each came from."""
        places = self._order[block]
        return self._axes[:, block].T[: len(places)].copy(), places
