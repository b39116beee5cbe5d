"""The k-d tree behind every search. `benchmarks/neighbours.py` sets it beside SciPy's and FAISS."""

from collections.abc import Callable

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.cores.threads import in_threads, slices, thread_count
from mia_core.space import kernels
from mia_core.space.kernels import END, LEFT, PLACE, START

_MOST_QUERIES_AT_ONCE, _FEWEST = 16_384, 512
_MOST_A_BRANCH, _LEAVES_AT_ONCE = 16_384, 1_024
_EARLY_SHARE, _FEWEST_EARLY = 0.8, 8


class Tree:
    """Queries come as a tree too: in its order, a packet of them needs the same few leaves."""

    def __init__(self, points: Floats, axes: int) -> None:
        """Each row has ``axes`` coordinates, then a code and a weight for each coded category."""
        self._points = points = np.require(points, np.float64, ["C", "W"])
        self._order, width = np.arange(len(points)), points.shape[1]
        links, cuts = _grown(points, axes, self._order)
        leaves, forks = (np.flatnonzero(test) for test in (links[:, LEFT] == 0, links[:, LEFT] > 0))
        links[leaves, PLACE] = np.arange(len(leaves))
        boxes = np.empty((len(links), 2, width), np.float32)
        columns = _widest_first(points, axes)
        self._parts = kernels.Parts(
            points, axes, *columns, self._order, links, cuts, _aligned(len(leaves), width), boxes
        )
        in_threads(
            lambda some: kernels.fill(self._parts, leaves[some]),
            slices(len(leaves), _LEAVES_AT_ONCE),
        )
        kernels.fill(self._parts, forks[::-1].copy())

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


def _grown(points: Floats, axes: int, order: Ints) -> tuple[Ints, Floats]:
    """Return the links and the cuts. The branches of a large tree grow side by side."""
    if len(order) <= _MOST_A_BRANCH:
        return _partition(points, axes, order, kernels.LANES)
    links, cuts = _partition(points, axes, order, max(_MOST_A_BRANCH, len(order) // 3))
    tips, size = np.flatnonzero(links[:, LEFT] == 0), len(links)
    runs = [order[start:end] for start, end in links[tips][:, [START, END]]]
    branches = in_threads(lambda run: _partition(points, axes, run, kernels.LANES), runs)
    for tip, (own_links, own_cuts) in zip(tips, branches, strict=True):
        own_links[:, [START, END]] += links[tip, START]
        own_links[own_links[:, LEFT] > 0, LEFT] += size - 1
        links[tip], cuts[tip], size = own_links[0], own_cuts[0], size + len(own_links) - 1
    return (
        np.concatenate([links, *(branch[0][1:] for branch in branches)]),
        np.concatenate([cuts, *(branch[1][1:] for branch in branches)]),
    )


def _partition(points: Floats, axes: int, order: Ints, most: int) -> tuple[Ints, Floats]:
    room, nodes = len(order) // 32 + 8, 0
    while not nodes:
        room *= 4
        links, cuts, tried = np.empty((room, 4), np.int64), np.empty(room), order.copy()
        nodes = kernels.partition(points, axes, tried, most, links, cuts)
    order[:] = tried
    return links[:nodes].copy(), cuts[:nodes].copy()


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
