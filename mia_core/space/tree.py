"""The k-d tree behind every search. `benchmarks/neighbours.py` sets it beside SciPy's and FAISS."""

from collections.abc import Callable

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.threads import in_threads, slices, thread_count
from mia_core.space import kernels

_MOST_QUERIES_AT_ONCE, _FEWEST = 16_384, 512
_EARLY_SHARE, _FEWEST_EARLY = 0.8, 8


class Tree:
    """Queries come as a tree too: in its order, a packet of them needs the same few leaves."""

    def __init__(self, points: Floats, axes: int) -> None:
        """Each row has ``axes`` coordinates, then a code and a weight for each coded category."""
        self._points = points = np.require(points, np.float64, ["C", "W"])
        room, nodes, width = len(points) // 8 + 8, 0, points.shape[1]
        while not nodes:
            self._order = np.arange(len(points))
            links, cuts = np.empty((room, 4), np.int64), np.empty(room)
            nodes, leaves = kernels.partition(points, axes, self._order, links, cuts)
            room *= 4
        self._parts = kernels.Parts(
            points,
            axes,
            *_widest_first(points, axes),
            self._order,
            links[:nodes].copy(),
            cuts[:nodes].copy(),
            _aligned(leaves, width),
            np.empty((nodes, 2, width), np.float32),
        )
        kernels.fill(self._parts)

    def nearest(self, queries: "Tree", k: int) -> tuple[Floats, Ints]:
        shape = len(queries._order), k
        found = np.full(shape, np.inf), np.full(shape, len(self._order))
        queries._run(kernels.nearest, self, *found)
        return np.sqrt(found[0], out=found[0]), found[1]

    def count(self, queries: "Tree", radii: Floats, cap: int) -> Ints:
        counts = np.empty(len(radii), np.int64)
        queries._run(kernels.count, self, radii**2, cap, counts)
        return counts

    def _run(self, kernel: Callable[..., None], references: "Tree", *more: object) -> None:
        # Compiled loops check no index.
        assert self._points.shape[1] == references._points.shape[1]
        step = len(self._order) // (4 * thread_count() * kernels.LANES) * kernels.LANES
        blocks = slices(len(self._order), min(max(step, _FEWEST), _MOST_QUERIES_AT_ONCE))
        in_threads(lambda b: kernel(references._parts, self._points, self._order[b], *more), blocks)


def _widest_first(points: Floats, axes: int) -> tuple[Ints, int]:
    """Return the columns, and how many of them rule out most leaves."""
    variances = points[:: 1 + len(points) // 256, :axes].var(axis=0)
    order = np.argsort(-variances)
    early = 1 + int(variances[order].cumsum().searchsorted(_EARLY_SHARE * variances.sum()))
    columns = np.append(order, np.arange(axes, points.shape[1]))
    return columns, min(max(early, _FEWEST_EARLY), axes)


def _aligned(leaves: int, width: int) -> Array:
    """Return room for the leaves. A vector that straddles two cache lines is read twice."""
    size = leaves * width * kernels.LANES
    room = np.empty(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size].reshape(leaves, width, kernels.LANES)
