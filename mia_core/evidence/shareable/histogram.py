"""Histograms that are safe to share: round edges, no extreme value, no bar of a few people."""

from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.base.findings import SMALLEST_GROUP

_BARS = 30
# A ratio to a zero distance is astronomic, and must not set the axis.
_LARGEST_ON_AXIS = 1e6


@dataclass(frozen=True)
class Histogram:
    """``shares[i]`` of the group lies between two edges; the last bar holds all beyond it too."""

    edges: tuple[float, ...]
    shares: tuple[float, ...]


@dataclass(frozen=True)
class Histograms:
    members: Histogram
    holdout: Histogram


def histograms(members: Floats, holdout: Floats) -> Histograms:
    """Bin scores that are not negative, with one row a person and one column a draw."""
    edges = _round_edges(
        np.concatenate(
            [members.reshape(len(members), -1)[:, 0], holdout.reshape(len(holdout), -1)[:, 0]]
        )
    )
    return Histograms(_histogram(members, edges), _histogram(holdout, edges))


def _round_edges(scores: Floats) -> Floats:
    usual = scores[(scores > 0) & (scores < _LARGEST_ON_AXIS)]
    top = 1.0
    if len(usual) >= SMALLEST_GROUP:
        lower, upper, high = np.quantile(usual, [0.25, 0.75, 0.98])
        top = min(high, upper + 3 * (upper - lower))
    power = 10 ** np.floor(np.log10(top / _BARS))
    step = next(m * power for m in (1, 2, 2.5, 5, 10, 20) if m * power * _BARS >= top)
    return np.array([float(f"{i * step:.6g}") for i in range(int(np.ceil(top / step)) + 2)])


def _histogram(scores: Floats, edges: Floats) -> Histogram:
    counts = np.histogram(np.minimum(scores, edges[-1]), edges)[0]
    least = SMALLEST_GROUP * scores.size // len(scores)
    below = np.append(0, np.cumsum(counts))
    cuts = [0]
    for cut in range(1, len(edges)):
        inside, left = below[cut] - below[cuts[-1]], below[-1] - below[cut]
        if (inside == 0 or inside >= least) and (left == 0 or left >= least):
            cuts.append(cut)
    shares = np.diff(below[cuts]) / scores.size
    return Histogram(tuple(edges[cuts].tolist()), tuple(shares.round(8).tolist()))
