"""Whether members and holdout have more rows in common than a random split would give them."""

import numpy as np
import scipy
from scipy.fft import irfft, next_fast_len, rfft

from mia_core.base.arrays import Ints

_SIGNIFICANCE = 0.001


def shared_beyond_chance(members: Ints, holdout: Ints) -> bool:
    """The arguments number the rows, with the same number for equal rows.

    Coarse tables repeat rows by nature. A random split puts a row that occurs c times on both
    sides with probability ``1 - p^c - q^c``; a holdout taken from the members does it every time.
    """
    size = max(members.max(), holdout.max()) + 1
    inside, outside = np.bincount(members, minlength=size), np.bincount(holdout, minlength=size)
    on_both_sides = int(((inside > 0) & (outside > 0)).sum())
    if on_both_sides == 0:
        return False
    p = len(members) / (len(members) + len(holdout))
    repeats, rows = np.unique((inside + outside)[inside + outside > 1], return_counts=True)
    # The exact law of a sum of binomials is the convolution of their laws.
    length = next_fast_len(int(rows.sum()) + 1)
    transform = np.ones(length // 2 + 1, dtype=complex)
    for repeat, count in zip(repeats, rows, strict=True):
        chance = 1 - p**repeat - (1 - p) ** repeat
        transform *= rfft(scipy.stats.binom.pmf(np.arange(count + 1), count, chance), length)
    return bool(irfft(transform, length)[on_both_sides:].sum() < _SIGNIFICANCE)
