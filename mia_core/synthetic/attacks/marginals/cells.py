"""Contingency tables over the candidates followed by the release."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints

# Past this many cells a row, only the occupied ones are numbered.
_MOST_CELLS_A_ROW = 24


@dataclass(frozen=True)
class Cells:
    """The cell of each row, out of ``count``. The first ``real`` rows are the candidates."""

    codes: Ints
    count: int
    real: int

    def by(self, other: "Cells") -> "Cells":
        codes = self.codes * other.count
        codes += other.codes
        crossed = Cells(codes, self.count * other.count, self.real)
        return crossed.occupied() if crossed.count > _MOST_CELLS_A_ROW * len(codes) else crossed

    def occupied(self) -> "Cells":
        codes, distinct = pd.factorize(self.codes)
        return Cells(codes, len(distinct), self.real)

    @property
    def holders(self) -> Ints:
        """How many candidates each cell has."""
        return np.bincount(self.codes[: self.real], minlength=self.count)

    @property
    def uses(self) -> Ints:
        """How many released rows each cell has."""
        return np.bincount(self.codes[self.real :], minlength=self.count)

    def novelty(self) -> tuple[float, float]:
        """The shares of candidates and of released rows in a cell that no other candidate has.

        They are equal if the release is made of fresh people (Good-Turing).
        """
        holders = self.holders.take(self.codes)
        real, released = holders[: self.real], holders[self.real :]
        return np.count_nonzero(real == 1) / len(real), 1 - np.count_nonzero(released) / len(
            released
        )

    def avoidance(self) -> float:
        """In standard errors, how much the release avoids the cells that no candidate has."""
        expected, found = self.novelty()
        share, scale = (expected + found) / 2, 1 / self.real + 1 / (len(self.codes) - self.real)
        return float((expected - found) / np.sqrt((share * (1 - share) + 2 / self.real) * scale))


def cross(columns: Iterable[Cells]) -> Cells:
    return reduce(Cells.by, columns)
