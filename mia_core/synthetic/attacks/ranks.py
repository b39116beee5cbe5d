"""From the scores of rows to one score a person, which says nothing of how many rows they have."""

import numpy as np
from scipy import special

from mia_core.base.arrays import Floats, Ints, mid_ranks

_FEWEST_A_STRATUM = 40


def shares(scores: Floats) -> Floats:
    """Return the ranks, scaled from 0 to 1."""
    return (mid_ranks(scores) - 0.5) / len(scores)


def pool(scores: list[Floats], owners: Ints, people: int) -> Floats:
    """Combine each person's rows by Fisher's method, for which one telling row is enough."""
    counts = np.bincount(owners, minlength=people)
    evidence = np.bincount(owners, sum(-np.log(shares(each)) for each in scores), people)
    return among_equals(special.gammaincc(np.maximum(counts, 1) * len(scores), evidence), counts)


def among_equals(scores: Floats, counts: Ints) -> Floats:
    """Return each person's rank among those with about as many rows; the middle with no row."""
    values, sizes = np.unique(counts[counts > 0], return_counts=True)
    ranks, start, waiting = np.full(len(counts), 0.5), 0, int(sizes.sum())
    for end, (value, held) in enumerate(zip(values, sizes.cumsum(), strict=True)):
        taken = int(held - sizes[:start].sum())
        if taken == waiting or min(taken, waiting - taken) >= _FEWEST_A_STRATUM:
            stratum = (counts >= values[start]) & (counts <= value)
            ranks[stratum] = shares(scores[stratum])
            start, waiting = end + 1, waiting - taken
    return ranks
