"""How near the release sits to the members, with real outsiders as the yardstick."""

from dataclasses import dataclass

import numpy as np

from mia_core.space.neighbours import nearest
from mia_core.space.points import Points

# The vendor's advice, not a legal limit.
ADVISED_DISTANCE = 0.2
ADVISED_RATIO = 0.3


@dataclass(frozen=True)
class Closeness:
    """Medians, over a table's rows, of the distance to the nearest member and of its ratio to
    the second nearest."""

    distance_to_closest: float
    closest_distances_ratio: float


def measure_closeness(rows: Points, members: Points) -> Closeness:
    first, second = nearest(rows, members, 2).distances.T
    ratios = np.divide(first, second, out=np.ones(len(first)), where=second > 0)
    return Closeness(float(np.median(first)), float(np.median(ratios)))
