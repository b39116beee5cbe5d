"""The distribution of one column, and how far two distributions differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.tables.table import comparable


@dataclass(frozen=True)
class Counts:
    """Distinct values in order, and how many rows hold each. Gaps are counted apart."""

    values: Floats
    counts: Ints
    gaps: int = 0

    @classmethod
    def of(cls, cells: Array) -> "Counts":
        known = cells[cells == cells]
        values, counts = np.unique(known, return_counts=True)
        return cls(values.astype(float), counts, len(cells) - len(known))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def mid_ranks(self) -> Floats:
        return np.asarray((self.counts.cumsum() - self.counts / 2) / self.rows)

    @property
    def mean(self) -> float:
        return float(self.values @ (self.counts / self.rows))

    def quantile(self, shares: Floats | list[float]) -> Floats:
        places = self.counts.cumsum().searchsorted(np.asarray(shares) * self.rows)
        return np.asarray(self.values[np.minimum(places, len(self) - 1)])

    def count_of(self, values: Floats) -> Ints:
        places = np.minimum(self.values.searchsorted(values), len(self) - 1)
        return np.where(self.values[places] == values, self.counts[places], 0)

    def mapped(self, new: Floats) -> "Counts":
        """With each distinct value replaced by the one at its place in ``new``."""
        values, places = np.unique(new, return_inverse=True)
        return Counts(values, np.bincount(places, self.counts).astype(np.int64), self.gaps)

    def rewrite(self, cells: Floats, new: Floats) -> Floats:
        """The same replacement, in the cells that were counted."""
        return np.asarray(np.append(new, np.nan)[self.values.searchsorted(cells)])


@dataclass(frozen=True)
class Misfit:
    """A chi-squared statistic less its degrees of freedom: about 0 for two samples of one
    population, and below 0 when one sample is part of the other."""

    excess: float
    freedom: int

    def __add__(self, other: "Misfit") -> "Misfit":
        return Misfit(self.excess + other.excess, self.freedom + other.freedom)

    @property
    def noise(self) -> float:
        return float(np.sqrt(2 * max(self.freedom, 1)))

    @property
    def is_chance(self) -> bool:
        return self.excess <= 4 + 4 * self.noise


def misfit(real: Counts, released: Counts) -> Misfit:
    """Pearson's, over exact values."""
    values = comparable(np.concatenate([real.values, released.values]))
    places = np.unique(values, return_inverse=True)[1]
    first, second = (
        np.bincount(where, side.counts, places.max() + 1)
        for where, side in ((places[: len(real)], real), (places[len(real) :], released))
    )
    ratio = np.sqrt(released.rows / real.rows)
    statistic = ((first * ratio - second / ratio) ** 2 / (first + second)).sum()
    return Misfit(float(statistic) - (len(first) - 1), len(first) - 1)


def largest_gap(real: Counts, released: Counts) -> float:
    """The Kolmogorov-Smirnov distance, read at up to 2,000 values."""
    points = np.concatenate([side.values[:: 1 + len(side) // 1_000] for side in (real, released)])
    first, second = (
        np.append(0, side.counts.cumsum())[side.values.searchsorted(points, "right")] / side.rows
        for side in (real, released)
    )
    return float(np.abs(first - second).max())


def sampling_gap(real: int, released: int) -> float:
    """Two samples of these sizes are rarely further apart than this, as a share."""
    return float(1.6 * np.sqrt(1 / real + 1 / released))
