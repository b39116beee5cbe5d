"""Contingency tables over the candidates followed by the release."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints
from mia_core.synthetic.attacks.marginals import loops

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
        if 0 < self.count <= _MOST_CELLS_A_ROW * len(self.codes):
            return Cells(*loops.renumbered(self.codes, self.count), self.real)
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

    def novelty(self, by: "Cells | None" = None) -> tuple[float, float]:
        """The shares of candidates and of released rows in a cell that no other candidate has.

        They are equal if the release is made of fresh people (Good-Turing). With ``by``, they are
        those of the two tables crossed.
        """
        rows, real = len(self.codes), self.real
        if by and self.count * by.count > _MOST_CELLS_A_ROW * rows:
            return self.by(by).novelty()
        cells = (by.count, by.codes, self.count * by.count) if by else (0, self.codes, self.count)
        alone, new = loops.novel_rows(self.codes, *cells, real)
        return alone / real, new / (rows - real)

    def avoidance(self, by: "Cells | None" = None) -> float:
        """In standard errors, how much the release avoids the cells that no candidate has."""
        expected, found = self.novelty(by)
        share, scale = (expected + found) / 2, 1 / self.real + 1 / (len(self.codes) - self.real)
        return (expected - found) / math.sqrt((share * (1 - share) + 2 / self.real) * scale)


def cross(columns: Iterable[Cells]) -> Cells:
    return reduce(Cells.by, columns)
