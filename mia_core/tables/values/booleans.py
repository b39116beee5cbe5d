"""Reads a column as yes or no."""

import numpy as np

from mia_core.base.arrays import Mask
from mia_core.tables import spelling
from mia_core.tables.cells import Cells

_YES = ("true", "yes", "oui", "vrai", "in", "member", "membre")
_NO = ("false", "no", "non", "faux", "out", "holdout", "non-member", "non-membre")


def read_booleans(cells: Cells) -> tuple[Mask, Mask]:
    """For each row, whether it says yes, and whether it says either."""
    values = cells.numbers.values("point")
    yes = spelling.is_among(cells.folded, _YES) | (values == 1)
    no = spelling.is_among(cells.folded, _NO) | (values == 0)
    return np.asarray(yes[cells.codes]), np.asarray((yes | no)[cells.codes])
