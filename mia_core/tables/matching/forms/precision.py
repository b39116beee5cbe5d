"""Two files that hold the same numbers to different precisions, as single and double floats do."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa

from mia_core.base.arrays import Floats
from mia_core.tables.matching.forms.form import Form
from mia_core.tables.table import comparable

_DIGITS = (11, 10, 9, 8, 7, 6)
_FEWEST_GAINED = 3


def at_coarser_precision(form: Form) -> Form:
    """One side must already have that precision, and values must meet that did not before."""
    real, released = form.counts
    sides = real.values, released.values
    glances = [values[:: 1 + len(values) // 200] for values in sides]
    if all(_is_kept(_in_digits(_DIGITS[-1], values), values) for values in glances):
        return form
    best, most = None, _meetings(*sides) + _FEWEST_GAINED - 1
    cuts: list[Callable[[Floats], Floats]] = [_single, *(partial(_in_digits, d) for d in _DIGITS)]
    for cut in cuts:
        is_had = (_is_kept(cut(v), v) or (cut is _single and _are_singles(v)) for v in glances)
        if any(is_had) and (count := _meetings(*(new := (cut(sides[0]), cut(sides[1]))))) > most:
            best, most = new, count
    if best is None:
        return form
    ours, theirs = real.rewrite(form.real, best[0]), released.rewrite(form.released, best[1])
    return form.after("rounded", real=ours, released=theirs)


def _single(values: Floats) -> Floats:
    """Through text, the single float nearest to 88.3 becomes 88.3 and not 88.30000305."""
    singles = np.asarray(pa.array(values.astype(np.float32)).cast(pa.string()).cast(pa.float64()))
    return np.where(np.isfinite(singles), singles, values)


def _are_singles(values: Floats) -> bool:
    """Widened, and then perhaps written to the nine digits that a single float needs."""
    return bool(np.allclose(values.astype(np.float32), values, rtol=5.1e-9, atol=0))


def _in_digits(digits: int, values: Floats) -> Floats:
    return comparable(values, digits)


def _is_kept(cut: Floats, values: Floats) -> bool:
    return bool(np.allclose(cut, values, rtol=1e-13, atol=0))


def _meetings(ours: Floats, theirs: Floats) -> int:
    return len(np.intersect1d(comparable(ours), comparable(theirs)))
