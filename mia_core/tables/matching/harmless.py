"""Released columns that can hold nothing about anyone."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.tables.cells import Cells


def is_constant(cells: Cells) -> bool:
    """One value in every row, or in none: which rows have a gap is information too."""
    if cells.floats is not None:
        return not cells.filled() or bool((cells.floats == cells.floats[0]).all())
    return len(cells.folded.unique()) == 1


def is_counter(cells: Cells) -> bool:
    """Evenly spaced numbers, one a row and in any order, with or without a fixed label."""
    if cells.floats is not None:
        numbers = cells.floats
    elif len(cells.texts) < len(cells):
        return False
    else:
        parts = pc.extract_regex(cells.folded, r"^(?P<start>.*?)(?P<number>\d{1,15})(?P<end>\D*)$")
        if parts.null_count or any(len(parts.field(n).unique()) > 1 for n in ("start", "end")):
            return False
        numbers = np.asarray(parts.field("number").cast(pa.float64()))
    steps = np.diff(np.sort(numbers))
    return bool(steps[0] >= 1 and (steps == steps[0]).all())


def are_row_labels(cells: Cells) -> bool:
    """What is left of a counter once rows have been sampled or repeated."""
    numbers = cells.numbers.point if cells.floats is None else cells.floats
    return bool(numbers.min() >= 0 and numbers.max() <= 100 * len(cells))
