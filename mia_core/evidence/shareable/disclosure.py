"""Publishes counts of groups so that no sum or difference of them describes under 10 people."""

from itertools import product

import numpy as np

from mia_core.base.arrays import Mask
from mia_core.base.findings import SMALLEST_GROUP


class Disclosure:
    """The number of members, and of those recognised, count as published from the start.

    The work triples with each group, so this suits about ten.
    """

    def __init__(self, is_recognised: Mask) -> None:
        self._is_recognised, everyone = is_recognised, np.ones(len(is_recognised), dtype=bool)
        self._sized, self._counted = [everyone], [everyone]

    def publish_size(self, group: Mask) -> bool:
        """Record the group's size and return True, unless subtraction would expose under ten."""
        if _isolates(self._sized, group, self._sized[0]):
            return False
        self._sized.append(group)
        return True

    def publish_recognised(self, group: Mask) -> bool:
        """Record the group's recognised count, unless subtraction would expose under ten."""
        sides = self._is_recognised, ~self._is_recognised
        if any(_isolates(self._counted, group, among) for among in sides):
            return False
        self._counted.append(group)
        return True


def _isolates(published: list[Mask], new: Mask, among: Mask) -> bool:
    """Return whether sums and differences of groups can leave 1 to 9 people of ``among``."""
    # One bit for each group that a person is in.
    kinds = sum(group.astype(np.int32) << bit for bit, group in enumerate([*published, new]))
    held = np.flatnonzero(np.bincount(kinds))
    cells, sizes = (
        held[:, None] >> np.arange(len(published) + 1) & 1,
        np.bincount(kinds, among)[held],
    )
    signs = np.array(list(product(*[(-1, 0, 1)] * len(published), (-1, 1))), dtype=np.float32)
    weights = signs @ cells.T.astype(np.float32)
    totals = weights[((weights == 0) | (weights == 1)).all(axis=1)] @ sizes
    return bool(((totals > 0) & (totals < SMALLEST_GROUP)).any())
