"""Rows as points, and the exact distance between two of them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mia_core.base.arrays import Floats, Ints, group_equal_rows
from mia_core.base.cores.once import once
from mia_core.base.cores.threads import slices

if TYPE_CHECKING:
    from mia_core.space.tree import Tree

_CELLS_AT_ONCE = 1 << 18
NOISE_FLOOR = 1e-12
_BITS_KEPT = 32


@dataclass(frozen=True)
class Levels:
    """A category with too many levels for one coordinate each.

    Different codes a and b add ``weights[a] + weights[b]`` to the squared distance.
    """

    codes: Ints
    weights: Floats


@dataclass(frozen=True)
class Points:
    coordinates: Floats
    levels: tuple[Levels, ...] = ()

    def __len__(self) -> int:
        return len(self.coordinates)

    def take(self, rows: Ints | slice) -> "Points":
        levels = tuple(Levels(column.codes[rows], column.weights) for column in self.levels)
        return Points(self.coordinates[rows], levels)

    def variances(self) -> Floats:
        """Of each coordinate, without a centred copy of them all."""
        squares = np.einsum("ij,ij->j", self.coordinates, self.coordinates) / len(self)
        return np.asarray(np.maximum(squares - self.coordinates.mean(axis=0) ** 2, 0))

    def joined(self, other: "Points") -> "Points":
        pairs = zip(self.levels, other.levels, strict=True)
        levels = tuple(Levels(np.append(a.codes, b.codes), a.weights) for a, b in pairs)
        return Points(np.vstack([self.coordinates, other.coordinates]), levels)

    @once
    def tree(self) -> "Tree":
        from mia_core.space.tree import Tree

        coded = [cells for c in self.levels for cells in (c.codes, c.weights[c.codes])]
        rows = np.column_stack([self.coordinates, *coded]) if coded else self.coordinates
        return Tree(np.asarray(rows, float), self.coordinates.shape[1])

    def groups(self) -> Ints:
        """The same number for points that coincide."""
        columns = [*self.coordinates.T, *(column.codes for column in self.levels)]
        return group_equal_rows(columns, len(self))


def squared_distances(a: Points, rows_a: Ints, b: Points, rows_b: Ints) -> Floats:
    """From ``a[rows_a[i]]`` to ``b[rows_b[i]]``, by differences: equal points give exactly 0."""
    squares = np.empty(len(rows_a))
    step = max(1, _CELLS_AT_ONCE // max(1, a.coordinates.shape[1]))
    for block in slices(len(rows_a), step):
        gaps = a.coordinates.take(rows_a[block], 0)
        gaps -= b.coordinates.take(rows_b[block], 0)
        squares[block] = np.einsum("ij,ij->i", gaps, gaps)
    for left, right in zip(a.levels, b.levels, strict=True):
        ours, theirs = left.codes[rows_a], right.codes[rows_b]
        squares += (ours != theirs) * (left.weights[ours] + left.weights[theirs])
    return np.maximum(squares, 0.0)


def distances(a: Points, rows_a: Ints, b: Points, rows_b: Ints) -> Floats:
    return settle(np.sqrt(squared_distances(a, rows_a, b, rows_b)))


def settle(values: Floats) -> Floats:
    """Keep about nine digits, so that distances equal on paper tie whatever the rounding noise."""
    dropped = 52 - _BITS_KEPT
    bits = np.ascontiguousarray(values).view(np.int64) + (1 << (dropped - 1))
    bits &= -(1 << dropped)
    settled = bits.view(np.float64)
    settled[settled < NOISE_FLOOR] = 0.0
    return settled
