"""Exact nearest neighbours: trees in few dimensions, blocked products in many."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from mia_core.base.arrays import Floats, Ints, first_rows
from mia_core.base.threads import thread_count
from mia_core.space.blocked import count_blocked, search_blocked
from mia_core.space.points import NOISE_FLOOR, Points, settle

_MOST_TREE_DIMENSIONS = 10
# Below this many points, loading the compiled tree costs more than it saves.
_LARGE_TABLE = 20_000
# The same for the compiled search in many dimensions, which also sorts the references first.
_LEAST_FOR_ORTHANTS, _LEAST_QUERIES = 8_000, 256


@dataclass(frozen=True)
class Neighbours:
    """One row for each query, nearest first."""

    distances: Floats
    rows: Ints


def nearest(queries: Points, references: Points, k: int = 1) -> Neighbours:
    """The k references nearest to each query, or all of them when there are fewer."""
    k = min(k, len(references))
    if suits_a_tree(references) or suits_a_tree(queries):
        distances, rows = references.tree().nearest(queries.tree(), k)
        return Neighbours(settle(distances), rows)
    # No query needs more than k copies of a point, and a search slows down on piles of them.
    groups = references.groups()
    if groups.max() + 1 < len(groups):
        kept = np.flatnonzero(pd.Series(groups).groupby(groups).cumcount().to_numpy() < k)
        references = references.take(kept)
    else:
        kept = np.arange(len(groups))
    if _has_few_dimensions(references):
        tree = scipy.spatial.KDTree(references.coordinates, leafsize=32, balanced_tree=False)
        found = tree.query(queries.coordinates, k=np.arange(1, k + 1), workers=thread_count())
        distances, rows = map(np.asarray, found)
    elif _suits_orthants(queries, references):
        from mia_core.space.orthants import search_orthants

        distances, rows = search_orthants(queries, references, k)
    else:
        distances, rows = search_blocked(queries, references, k)
    return Neighbours(settle(distances), kept[rows])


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
    if suits_a_tree(references) or suits_a_tree(queries):
        return references.tree().count(queries.tree(), radii, cap)
    groups = references.groups()
    distinct, copies = references.take(first_rows(groups)), np.bincount(groups)
    return np.minimum(count_blocked(queries, radii, distinct, copies), cap)


def suits_a_tree(points: Points) -> bool:
    return len(points) >= _LARGE_TABLE and _has_few_dimensions(points)


def _suits_orthants(queries: Points, references: Points) -> bool:
    is_large = len(references) >= _LEAST_FOR_ORTHANTS and len(queries) >= _LEAST_QUERIES
    return is_large and not references.levels


def _has_few_dimensions(points: Points) -> bool:
    return not points.levels and points.coordinates.shape[1] <= _MOST_TREE_DIMENSIONS
