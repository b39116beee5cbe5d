"""Hidden Rate and local cloaking. Both need avatar i to be the one made from member i."""

import math
from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.space.neighbours import count_within, nearest_distance
from mia_core.space.points import Points, distances

# The vendor's advice, not a legal limit.
ADVISED_HIDDEN_RATE = 90
ADVISED_CLOAKING = 5

# From this many members, it is faster to count exactly only around the median.
_MANY = 20_000
# How many standard errors wide the pilot's bracket around the median is.
_BRACKET = 5
# Thinned avatars leave about this many within a median radius; each further round has 8 times more.
_THINNED_COUNT = 256
_GROWTH = 8
# The chance that thinning puts any member on the wrong side of the median, in one round.
_RISK = 1e-10


@dataclass(frozen=True)
class Concealment:
    hidden_rate: float
    local_cloaking: float


def measure_concealment(
    members: Points, avatars: Points, to_nearest: Floats | None = None, rows: Ints | None = None
) -> Concealment:
    """An attacker links each member to the nearest avatar, and picks at random among ties.

    ``members`` are those of ``rows``, if given, and ``to_nearest`` their distances to the release.
    """
    each = np.arange(len(members))
    own = distances(members, each, avatars, each if rows is None else rows)
    to_nearest = nearest_distance(members, avatars) if to_nearest is None else to_nearest
    linked = np.flatnonzero(to_nearest >= own * (1 - 1e-9))
    counts = _counts_around_median(members, own, avatars) if len(own) >= _MANY else None
    if counts is None:
        counts = count_within(members, own, avatars)
        ties = counts[linked]
    else:
        ties = count_within(members.take(linked), own[linked], avatars)
    return Concealment(100 * (1 - float((1 / ties).sum()) / len(own)), float(np.median(counts)) - 1)


def _counts_around_median(members: Points, own: Floats, avatars: Points) -> Ints | None:
    """Counts with the true median: exact near it, and elsewhere only on the right side of it.

    A pilot sample brackets the median. None in the rare case that it turns out to be wrong.
    """
    # These draws only save work, so they are no part of the audit's randomness.
    rng = np.random.default_rng(0)
    pilot = rng.choice(len(own), math.ceil(len(own) ** (2 / 3)), replace=False)
    margin = min(0.5, _BRACKET / 2 / math.sqrt(len(pilot)))
    sampled = count_within(members.take(pilot), own[pilot], avatars)
    low, high = np.quantile(sampled, [0.5 - margin, 0.5 + margin], method="nearest").tolist()

    counts, unsure = np.full(len(own), high + 1), np.arange(len(own))
    share, tail = _THINNED_COUNT / low, math.log(2 * len(own) / _RISK)
    while share * _GROWTH < 1:
        # Chernoff's bounds on what a member within the bracket can find among thinned avatars.
        fewest = share * low - math.sqrt(2 * tail * share * low)
        most = math.ceil(share * high + tail + math.sqrt(2 * tail * share * high))
        thinned = avatars.take(np.flatnonzero(rng.random(len(avatars)) < share))
        found = count_within(members, own[unsure], thinned, most + 1)
        counts[unsure[found < fewest]] = low - 1
        kept = np.flatnonzero((fewest <= found) & (found <= most))
        members, unsure, share = members.take(kept), unsure[kept], share * _GROWTH
    counts[unsure] = count_within(members, own[unsure], avatars, high + 1)
    is_bracketed = 2 * max((counts < low).sum(), (counts > high).sum()) < len(own)
    return counts if is_bracketed else None
