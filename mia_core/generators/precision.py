"""Generated values are written as precisely as the real ones, and no more."""

import numpy as np

from mia_core.base.arrays import Floats

_MOST_DECIMALS = 12
# In seconds: a day, an hour, a minute.
_DATE_STEPS = (86_400, 3_600, 60)


def in_precision_of(source: Floats, values: Floats, *, is_date: bool) -> Floats:
    return rounded(values, unit_of(source, is_date=is_date))


def rounded(values: Floats, unit: float) -> Floats:
    if unit >= 1:
        return np.round(values / unit) * unit
    with np.errstate(over="ignore", invalid="ignore"):
        return values.round(round(-np.log10(unit))) if unit else values


def unit_of(source: Floats, *, is_date: bool) -> float:
    """Return the step of their last digit, or 0 if they are not rounded."""
    known = source[~np.isnan(source)]
    if is_date:
        return next((step for step in _DATE_STEPS if not (known % step).any()), 1)
    with np.errstate(over="ignore", invalid="ignore"):
        for decimals in range(_MOST_DECIMALS + 1):
            if (abs(known.round(decimals) - known) <= 1e-14 * abs(known)).all():
                return 10.0**-decimals
    return 0
