"""Released columns that can hold nothing about anyone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Floats, Mask
from mia_core.tables.cells import Cells

# In standard errors, at the best of all shifts.
_SAME_HOLES = 5


def is_constant(cells: Cells) -> bool:
    """One value in every row, or in none: which rows have a gap is information too."""
    if cells.floats is not None:
        return not cells.filled() or bool((cells.floats == cells.floats[0]).all())
    return len(cells.folded.unique()) == 1


def is_counter(cells: Cells) -> bool:
    """Evenly spaced numbers, one a row and in any order, with or without a fixed label."""
    if (numbers := _sorted_numbers(cells)) is None:
        return False
    steps = np.diff(numbers)
    return bool(len(steps) and steps[0] >= 1 and (steps == steps[0]).all())


def is_counter_with_holes(keys: Cells, members_keys: Cells, sparsest: int = 2) -> bool:
    """Return whether the keys count people, some of whom have no row, as in a table of events.

    Its holes must not be those of the members' keys, under any shift: they would tell who is one.
    """
    if (released := _numbers_in_use(keys, sparsest)) is None:
        return False
    if (real := _numbers_in_use(members_keys, 100)) is None or real.all():
        return True
    ours, theirs = (each - each.mean() for each in (real, released))
    chance = ours.std() * theirs.std() * np.sqrt(min(len(ours), len(theirs)))
    length = len(ours) + len(theirs)
    agreements = np.fft.irfft(np.fft.rfft(ours, length) * np.fft.rfft(theirs[::-1], length))
    return bool(agreements.max() <= _SAME_HOLES * chance)


def _numbers_in_use(keys: Cells, sparsest: int) -> Mask | None:
    """Return which numbers of their range the keys are, if that is at least one in ``sparsest``."""
    numbers = _sorted_numbers(keys)
    if numbers is None or (numbers % 1).any() or not np.ptp(numbers) < sparsest * len(numbers):
        return None
    return np.bincount((numbers - numbers[0]).astype(int)) > 0


def _sorted_numbers(cells: Cells) -> Floats | None:
    """Return the cells' numbers, if each is a number with the same label or none."""
    if cells.floats is not None:
        return np.sort(cells.floats)
    if len(cells.texts) < len(cells):
        return None
    parts = pc.extract_regex(cells.folded, r"^(?P<start>.*?)(?P<number>\d{1,15})(?P<end>\D*)$")
    if parts.null_count or any(len(parts.field(n).unique()) > 1 for n in ("start", "end")):
        return None
    return np.sort(np.asarray(parts.field("number").cast(pa.float64())))


def are_row_labels(cells: Cells) -> bool:
    """What is left of a counter once rows have been sampled or repeated."""
    numbers = cells.numbers.point if cells.floats is None else cells.floats
    return bool(numbers.min() >= 0 and numbers.max() <= 100 * len(cells))
