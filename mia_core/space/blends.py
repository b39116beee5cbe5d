"""Writes a point as a blend of others, by Lawson and Hanson's non-negative least squares.

SciPy's `nnls` gives the same, but takes one system at a time and holds Python's lock.
"""

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.space.compiling import compiled, inlined

_TOLERANCE = 1e-11


@compiled
def blend_weights(points: Floats, nearby: Ints, blends: Floats, costs: Floats) -> Floats:
    """Return, for each blend, weights on its ``nearby`` points that are not negative, add up to
    one, and best cancel their offsets from it and their ``costs``."""
    count, axes = nearby.shape[1], points.shape[1]
    weights, system = np.zeros(nearby.shape), np.ones((axes + 2, count))
    gram, factor = np.empty((count, count)), np.empty((count, count))
    for blend in range(len(blends)):
        size = 0.0
        for place in range(count):
            system[axes, place], point = costs[blend, place], points[nearby[blend, place]]
            for axis in range(axes):
                system[axis, place] = offset = point[axis] - blends[blend, axis]
                size += offset * offset
        scale = 1 / (np.sqrt(size / count) + 1e-12)
        for axis in range(axes):
            for place in range(count):
                system[axis, place] *= scale
        # The last equation only fixes the scale, so rescaling gives the exact optimum.
        found = weights[blend]
        _least_squares(system, found, gram, factor)
        total = found.sum()
        for place in range(count):
            found[place] /= total
    return weights


@inlined
def _least_squares(system: Floats, weights: Floats, gram: Floats, factor: Floats) -> None:
    """Bring every line of ``system @ weights`` near 0, and the last, which is all ones, near 1."""
    count = len(weights)
    used, size = np.empty(count, np.int64), 0
    slopes, trial, is_barred = np.empty(count), np.empty(count), np.zeros(count, np.bool_)
    for _step in range(100 * count):
        slopes[:] = 1
        for column in used[:size]:
            for place in range(count):
                slopes[place] -= weights[column] * gram[column, place]
        new = -1
        for place in range(count):
            is_free = weights[place] == 0 and not is_barred[place] and slopes[place] > _TOLERANCE
            # Of equal slopes, the nearest point's is taken, whatever the rounding.
            if is_free and (new < 0 or slopes[place] > slopes[new] + _TOLERANCE):
                new = place
        if new < 0:
            return
        gram[new] = 0
        for line in range(len(system)):
            own = system[line, new]
            for place in range(count):
                gram[new, place] += own * system[line, place]
        used[size] = new
        # A point that the others already span adds nothing.
        is_barred[new] = not _solve(gram, used[: size + 1], size, factor, trial) or trial[size] <= 0
        size += not is_barred[new]
        while not is_barred[new]:
            # Go towards the free solution until a weight reaches zero, and drop that point.
            share, dropped = 1.0, -1
            for place in range(size):
                own = weights[used[place]]
                if trial[place] <= 0 and own <= share * (own - trial[place]):
                    share, dropped = own / (own - trial[place]), place
            kept = 0
            for place in range(size):
                own = weights[used[place]] + share * (trial[place] - weights[used[place]])
                weights[used[place]] = own if own > 0 and place != dropped else 0
                used[kept] = used[place]
                kept += weights[used[place]] > 0
            if kept == size:
                break
            size = kept
            _solve(gram, used[:size], 0, factor, trial)


@inlined
def _solve(gram: Floats, used: Ints, known: int, factor: Floats, found: Floats) -> bool:
    """Solve the normal equations by Cholesky's ``factor``, whose first lines are ``known``."""
    for line in range(known, len(used)):
        for place in range(line + 1):
            rest = gram[used[line], used[place]]
            for earlier in range(place):
                rest -= factor[line, earlier] * factor[place, earlier]
            if place == line and rest <= _TOLERANCE:
                return False
            factor[line, place] = rest / factor[place, place] if place < line else np.sqrt(rest)
    for line in range(len(used)):
        rest = 1.0
        for earlier in range(line):
            rest -= factor[line, earlier] * found[earlier]
        found[line] = rest / factor[line, line]
    for line in range(len(used) - 1, -1, -1):
        found[line] /= factor[line, line]
        for earlier in range(line):
            found[earlier] -= factor[line, earlier] * found[line]
    return True
