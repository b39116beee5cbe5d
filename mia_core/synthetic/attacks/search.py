"""Candidates and release in one space, and what lies around each target there."""

import math
from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats, Ints, first_rows
from mia_core.space.neighbours import Neighbours, nearest, nearest_others
from mia_core.space.points import Points

_NEIGHBOURS = 5
# With a sample of targets, each hears only from this many nearest synthetic rows for each member.
_WITNESSES = 3
_MOST_WITNESSES = 40


@dataclass(frozen=True)
class Surroundings:
    """One row for each target. ``isolation`` is its mean distance to the nearest others."""

    to_release: Neighbours
    isolation: Floats
    nearest_candidate: Ints
    copies: Ints


@dataclass(frozen=True)
class Testimony:
    """Synthetic rows, each with the distinct candidates nearest to it."""

    witnesses: Ints
    found: Neighbours
    # For each of those candidates: a row of the scene that it stands for, and how many do.
    firsts: Ints
    copies: Ints
    # Each target's candidate and, with a sample, the places of its witnesses among the above.
    targets: Ints
    heard: Ints | None

    def tally(self, shares: Floats) -> Floats:
        """One near-certain share says more than many small ones, so shares add up by their odds."""
        evidence = np.log1p(shares / (1.01 - np.minimum(shares, 1))) ** 3
        if self.heard is None:
            totals = np.bincount(self.found.rows.ravel(), evidence.ravel(), self.targets.max() + 1)
            return -totals.astype(float)[self.targets]
        is_named = self.found.rows[self.heard] == self.targets[:, None, None]
        return np.asarray(-(evidence[self.heard] * is_named).sum(axis=(1, 2)))


class Arena:
    """Candidates that coincide are searched for once. It is large, so it is not kept."""

    def __init__(self, candidates: Points, release: Points, targets: Ints) -> None:
        groups = candidates.groups()
        self._copies, self._firsts = np.bincount(groups), first_rows(groups)
        is_distinct = len(self._firsts) == len(groups)
        self._candidates = candidates if is_distinct else candidates.take(self._firsts)
        self._release, self._is_sample, self._targets = (
            release,
            len(targets) < len(groups),
            groups[targets],
        )
        self._searched, self._places = np.unique(self._targets, return_inverse=True)
        self._near: dict[int, Neighbours] = {}

    def surroundings(self) -> Surroundings:
        found, places = self._near_targets(_NEIGHBOURS), self._places
        isolation, closest = np.ones(len(self._searched)), self._searched
        if len(self._candidates) > 1:
            others = nearest_others(self._candidates, _NEIGHBOURS, self._searched)
            isolation, closest = others.distances.mean(axis=1) + 1e-10, others.rows[:, 0]
        return Surroundings(
            Neighbours(found.distances[places], found.rows[places]),
            isolation[places],
            self._firsts[closest[places]],
            self._copies[self._targets],
        )

    def testimony(self, choices: int, member_share: float) -> Testimony:
        witnesses, heard = np.arange(len(self._release)), None
        if self._is_sample:
            each = len(self._release) / (member_share * self._copies.sum())
            count = min(max(math.ceil(_WITNESSES * each - 0.1), _WITNESSES), _MOST_WITNESSES)
            near = self._near_targets(max(count, _NEIGHBOURS)).rows[:, :count]
            witnesses, places = np.unique(near, return_inverse=True)
            heard = places.reshape(near.shape)[self._places]
        found = nearest(self._release.take(witnesses), self._candidates, choices)
        firsts, copies = self._firsts[found.rows], self._copies[found.rows]
        return Testimony(witnesses, found, firsts, copies, self._targets, heard)

    def _near_targets(self, count: int) -> Neighbours:
        if count not in self._near:
            self._near[count] = nearest(self._candidates.take(self._searched), self._release, count)
        return self._near[count]
