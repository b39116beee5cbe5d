"""Quantities as ranks, so that skewed columns count as much as the others."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.cores.threads import in_threads, slices
from mia_core.space.encoding import MOST_DENSE_LEVELS
from mia_core.space.points import Levels, Points
from mia_core.tables.table import Table

# Against quantities spread from 0 to 1. Generators redraw categories more freely than numbers.
CATEGORY_WEIGHT = 0.15
FITTED, OTHER = 0, 1


class RankSpace:
    """Two tables, on the ranks of the first. With ``knots``, ranks are interpolated between so
    many quantiles."""

    def __init__(self, fitted: Table, other: Table, knots: int | None = None) -> None:
        self.tables = fitted, other

        def rank(name: str) -> tuple[Floats, Floats] | None:
            values = fitted.columns[name]
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            if not len(distinct):
                return None
            middles = (counts.cumsum() - counts / 2) / counts.sum()
            if knots and len(distinct) > knots:
                kept = np.unique(middles[:-1].searchsorted(np.linspace(0, 1, knots)))
                distinct, middles = distinct[kept], middles[kept]
            return _rank(values, distinct, middles), _rank(other.columns[name], distinct, middles)

        names = list(fitted.quantities)
        # From 0 to 1 in each table; a gap is in the middle.
        self.ranks = {
            n: r for n, r in zip(names, in_threads(rank, names, rows=len(fitted)), strict=True) if r
        }

    def points(
        self,
        side: int,
        names: Collection[str] | None = None,
        rows: Ints | slice = slice(None),
        more: Floats | None = None,
    ) -> Points:
        """Of one table, on some of its columns or all. ``more`` are further axes."""
        wanted = set(self.tables[side].columns if names is None else names)
        blocks: list[Array] = [np.zeros(len(self.tables[side]))[rows]]
        blocks += [pair[side][rows] for name, pair in self.ranks.items() if name in wanted]
        coded = []
        for name, codes in self.tables[side].select(wanted).categories.items():
            levels = 1 + max(table.columns[name].max() for table in self.tables)
            if levels > MOST_DENSE_LEVELS:
                coded.append(Levels(codes[rows], np.full(levels, CATEGORY_WEIGHT**2)))
            else:
                seen = np.flatnonzero(np.bincount(self.tables[FITTED].columns[name]))
                blocks.append(codes[rows, None] == seen)
        return Points(_side_by_side(blocks if more is None else [*blocks, more]), tuple(coded))

    def squared_gaps(self, name: str, rows: Ints, others: Ints) -> Floats:
        """One column's part of the distance from the fitted table's rows to the other's."""
        if name in self.ranks:
            return np.asarray(
                (self.ranks[name][FITTED][rows] - self.ranks[name][OTHER][others]) ** 2
            )
        ours, theirs = (table.columns[name] for table in self.tables)
        return np.asarray(2 * CATEGORY_WEIGHT**2 * (ours[rows] != theirs[others]))


def _rank(cells: Floats, distinct: Floats, middles: Floats) -> Floats:
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return np.where(np.isnan(values), 0.5, np.interp(values, distinct, middles))[codes]


def _side_by_side(blocks: list[Array]) -> Floats:
    """Indicators get their weight. A few rows at a time stay in the processor's cache."""
    width = sum(block[0].size for block in blocks)
    joined = np.empty((len(blocks[0]), width))

    def fill(rows: slice) -> None:
        parts = [CATEGORY_WEIGHT * b[rows] if b.dtype == bool else b[rows] for b in blocks]
        joined[rows] = np.column_stack(parts)

    in_threads(fill, slices(len(joined), 4_096))
    return joined
