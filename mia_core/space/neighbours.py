"""Exact nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.space.points import NOISE_FLOOR, Points, settle


@dataclass(frozen=True)
class Neighbours:
    """One row for each query, nearest first."""

    distances: Floats
    rows: Ints


def nearest(queries: Points, references: Points, k: int = 1) -> Neighbours:
    """The k references nearest to each query, or all of them when there are fewer."""
    shape = len(queries), min(k, len(references))
    if not all(shape):
        return Neighbours(np.zeros(shape), np.zeros(shape, np.int64))
    distances, rows = references.tree.nearest(queries.tree, shape[1])
    return Neighbours(settle(distances), rows)


def nearest_distance(queries: Points, references: Points) -> Floats:
    return nearest(queries, references).distances[:, 0]


def nearest_others(points: Points, k: int, rows: Ints | None = None) -> Neighbours:
    """The k nearest among the other points, for each point or for those of ``rows``."""
    found = nearest(points if rows is None else points.take(rows), points, k + 1)
    is_self = found.rows == (np.arange(len(points)) if rows is None else rows)[:, None]
    # Among many copies of a point, the point itself may not have made the list.
    is_self[~is_self.any(axis=1), -1] = True
    shape = (len(is_self), -1)
    return Neighbours(found.distances[~is_self].reshape(shape), found.rows[~is_self].reshape(shape))


def count_within(
    queries: Points, radii: Floats, references: Points, cap: int | None = None
) -> Ints:
    """How many references are no farther from each query than its radius, up to ``cap``."""
    if not (len(queries) and len(references)):
        return np.zeros(len(queries), dtype=np.int64)
    cap = cap or len(references)
    # The margin is one step of the rounding that distances have been through.
    radii = np.maximum(radii * (1 + 1e-9), NOISE_FLOOR)
    return references.tree.count(queries.tree, radii, cap)
