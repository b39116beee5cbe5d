"""The scaling of factor analysis of mixed data (FAMD), before any rotation."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.cores.threads import in_threads
from mia_core.space.points import Levels, Points
from mia_core.tables.table import Table

# Beyond this, a category is compared by code instead of getting one coordinate a level.
MOST_DENSE_LEVELS = 32
# A value this many deviations out is as far as any; the cap keeps squares finite in float32.
_FARTHEST = 1e9


@dataclass(frozen=True)
class Scale:
    """Centres a quantity and divides it by its standard deviation."""

    unit: float
    mean: float
    deviation: float

    @classmethod
    def fit(cls, values: Floats) -> "Scale | None":
        """None when the column does not vary."""
        known = values[~np.isnan(values)]
        if len(known) == 0 or known.min() == known.max():
            return None
        # A power of two changes no digit, and stops squares from overflowing.
        unit = float(np.ldexp(1.0, np.frexp(np.abs(known).max())[1] - 1))
        known = known / unit
        # Gaps take the mean, so they count as rows and add no spread.
        return cls(unit, known.mean(), float(known.std() * np.sqrt(len(known) / len(values))))

    def apply(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = values / self.unit
            scaled -= self.mean
            scaled /= self.deviation
        scaled[np.isnan(scaled)] = 0
        return np.clip(scaled, -_FARTHEST, _FARTHEST, out=scaled)


@dataclass(frozen=True)
class Shares:
    """The levels that the fitted rows have, and how common each is."""

    codes: Ints
    shares: Floats

    @classmethod
    def fit(cls, codes: Ints) -> "Shares | None":
        """None when the column does not vary."""
        counts = np.bincount(codes)
        seen = np.flatnonzero(counts)
        return cls(seen, counts[seen] / len(codes)) if len(seen) > 1 else None

    def positions(self, codes: Ints) -> Ints:
        """Each code's place among the fitted levels, or -1."""
        lookup = np.full(max(self.codes[-1], codes.max()) + 1, -1)
        lookup[self.codes] = np.arange(len(self.codes))
        return lookup[codes]


class Encoding:
    """Quantities become z-scores, and each level ``(indicator - p) / sqrt(p)``."""

    def __init__(self, table: Table) -> None:
        quantities = table.quantities
        scales = dict(
            zip(
                quantities, in_threads(Scale.fit, quantities.values(), rows=len(table)), strict=True
            )
        )
        shares = {name: Shares.fit(codes) for name, codes in table.categories.items()}
        self.scales = {name: scale for name, scale in scales.items() if scale}
        self.shares = {name: levels for name, levels in shares.items() if levels}
        self.centre: Floats = np.concatenate(
            [np.zeros(len(self.scales)), *(np.sqrt(s.shares) for s in self.shares.values())]
        )

    @property
    def width(self) -> int:
        return len(self.centre)

    @property
    def dimensions(self) -> int:
        """The most that the rank can be, which is also the total variance."""
        return self.width - len(self.shares)

    @property
    def has_many_levels(self) -> bool:
        return any(len(levels.codes) > MOST_DENSE_LEVELS for levels in self.shares.values())

    def matrix(self, table: Table) -> "sparse.csr_array[np.float64]":
        """The encoded rows plus ``centre``: left uncentred, they stay sparse."""
        shape = (len(table), len(self.scales) + len(self.shares))
        # Filled by column and turned once, which is faster than writing across rows.
        values, places = np.empty(shape, order="F"), np.empty(shape, dtype=np.int32, order="F")
        for slot, (name, scale) in enumerate(self.scales.items()):
            values[:, slot], places[:, slot] = scale.apply(table.columns[name]), slot
        start = len(self.scales)
        for slot, (name, levels) in enumerate(self.shares.items(), start=len(self.scales)):
            positions = levels.positions(table.columns[name])
            values[:, slot] = np.append(levels.shares**-0.5, 0.0)[positions]
            places[:, slot] = start + np.maximum(positions, 0)
            start += len(levels.codes)
        # Indices of one type spare SciPy a copy of them.
        kind = np.int32 if values.size < 2**31 else np.int64
        row_starts: Array = np.arange(shape[0] + 1, dtype=kind) * shape[1]
        return sparse.csr_array(
            (values.ravel(), places.ravel(), row_starts), shape=(shape[0], self.width)
        )

    def times(self, table: Table, axes: Floats) -> Floats:
        """``matrix(table) @ axes``, one column after the other, so every row adds up alike."""
        product, start = np.zeros((axes.shape[1], len(table))), len(self.scales)
        for row, (name, scale) in zip(axes, self.scales.items(), strict=False):
            product += row[:, None] * scale.apply(table.columns[name])
        for name, levels in self.shares.items():
            by_level = np.zeros((axes.shape[1], len(levels.codes) + 1))
            by_level[:, :-1] = axes[start : start + len(levels.codes)].T * levels.shares**-0.5
            product += by_level.take(levels.positions(table.columns[name]), axis=1)
            start += len(levels.codes)
        return product.T

    def unrotated(self, table: Table) -> Points:
        """Points as far apart as in all components, without one coordinate for each level.

        A rotation keeps distances. It sends a level that was never fitted to the column's centre,
        at a squared distance of ``1/p - 1`` from a level of share p.
        """
        blocks = [np.zeros((len(table), 1))]
        blocks += [scale.apply(table.columns[name])[:, None] for name, scale in self.scales.items()]
        coded = []
        for name, levels in self.shares.items():
            positions = levels.positions(table.columns[name])
            if len(levels.codes) > MOST_DENSE_LEVELS:
                coded.append(Levels(positions + 1, np.append(-1.0, 1 / levels.shares)))
            else:
                roots = np.sqrt(levels.shares)
                corners = np.vstack([np.diag(1 / roots) - roots, np.zeros(len(roots))])
                blocks.append(corners[positions])
        return Points(np.hstack(blocks), tuple(coded))
