"""A released quantity in other units, standardised, or changed in any monotone way."""

from collections.abc import Iterator

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.tables.matching.counts import Counts, Misfit, largest_gap, misfit

# A value lands on a real one when it is within this share of the way to the next. Two values in
# five do so by chance.
_NEAR = 0.2
_LANDING = 0.9
_PROBES = (10, 200)
_MOST_TRIED = 5
# Of the thousands of maps that are tried, one lands fewer rows by chance.
_FEWEST_ROWS = 30
# In chi-squared: the simplest map wins unless another fits clearly better.
_HANDICAP = 10


def exact_scale(real: Counts, released: Counts) -> tuple[Floats, Misfit] | None:
    """The real value behind each released one, if a simple map lands nearly all on real values.

    The release's two extremes are among the few most extreme real values. Each guess at which
    they are fixes a straight line, through the values themselves or their logarithm, root or
    square, and the other values test it.
    """
    is_short = released.rows < _FEWEST_ROWS and len(released) < len(real)
    if is_short or min(len(real), len(released)) < 2:
        return None
    is_reshaped = largest_gap(real, released) > 0.1
    found = []
    for rank, curve in enumerate(_curves(real.values) if is_reshaped else [real.values]):
        for sign in (1, -1):
            for restored in _landings(real, released, curve, sign):
                fit = misfit(real, released.mapped(restored))
                found.append((fit.excess + _HANDICAP * (bool(rank) + (sign < 0)), restored, fit))
    best = min(found, key=lambda item: item[0], default=None)
    return best[1:] if best and best[2].is_chance else None


def is_on_another_scale(real: Counts, released: Counts) -> bool:
    """Further from the real values than even a poor generator strays."""
    real, released = _without_shared_mode(real, released)
    low, high = real.quantile([0.002, 0.998])
    if (
        released.counts[(released.values < low) | (released.values > high)].sum()
        > 0.35 * released.rows
    ):
        return True
    gap = largest_gap(real, released)
    if gap < 0.15:
        return False
    spreads = (
        [float(np.ptp(side.quantile([tail, 1 - tail]))) for side in (real, released)]
        for tail in (0.05, 0.25)
    )
    if gap > 0.3 and all(min(pair) * 3 < max(pair) or not max(pair) for pair in spreads):
        return True
    factor = real.mean / released.mean if released.mean else 1
    if factor <= 0 or 0.7 < factor < 1 / 0.7:
        return False
    return largest_gap(real, released.mapped(released.values * factor)) < gap / 3


def by_rank(real: Counts, released: Counts, sign: int = 1) -> Floats:
    """For each released value, the real quantile at its rank.

    It lies between two real rows, so that it never passes for the reuse of a rare value.
    """
    ranks = released.mid_ranks if sign > 0 else 1 - released.mid_ranks
    below = np.clip(np.floor(ranks * real.rows - 0.5), 0, real.rows - 2)
    low, high = (real.quantile((below + step) / real.rows) for step in (0.5, 1.5))
    return np.asarray(low + (high - low) * np.clip(ranks * real.rows - 0.5 - below, 0.25, 0.75))


def is_mirrored(real: Counts, released: Counts) -> bool:
    """Whether the release's shape is the real one turned round."""

    def standardised(side: Counts, sign: int) -> Counts:
        spread = np.sqrt((side.values - side.mean) ** 2 @ (side.counts / side.rows))
        return side.mapped(sign * (side.values - side.quantile([0.5])[0]) / spread)

    upright, turned = (
        largest_gap(standardised(real, 1), standardised(released, sign)) for sign in (1, -1)
    )
    return upright > 0.1 and turned < upright / 2


def _without_shared_mode(real: Counts, released: Counts) -> tuple[Counts, Counts]:
    """A pile of zeros is the same in any unit, and would hide the other values."""
    mode = real.values[real.counts.argmax()]
    sides = (real, released)
    ours, theirs = (side.count_of(np.array([mode]))[0] / side.rows for side in sides)
    if min(map(len, sides)) < 3 or ours < 0.25 or not 0.7 < (1 - theirs) / (1 - ours) < 1.4:
        return sides
    first, second = (Counts(s.values[s.values != mode], s.counts[s.values != mode]) for s in sides)
    return (first, second) if min(first.rows, second.rows) >= 30 else sides


def _curves(values: Floats) -> Iterator[Floats]:
    yield values
    if values[0] > 0:
        yield np.log(values)
    if values[0] >= 0:
        yield from (np.log1p(values), np.sqrt(values), values**2)


def _landings(real: Counts, released: Counts, curve: Floats, sign: int) -> Iterator[Floats]:
    signed = sign * released.values
    along = (signed - signed.min()) / np.ptp(signed)
    extremes = int(np.clip(6 * len(real) / len(released), 12, 48))
    lows, highs = (ends.ravel() for ends in np.meshgrid(curve[:extremes], curve[-extremes:]))
    lows, spans = lows[highs > lows], (highs - lows)[highs > lows]
    for count, share in zip(_PROBES, (0.7, _LANDING), strict=True):
        probes = along[np.unique(np.linspace(0, len(along) - 1, count + 2).astype(int))]
        probes = probes[1:-1] if len(probes) > 2 else probes
        places = _places(lows[:, None] + spans[:, None] * probes, curve)
        is_kept = (abs(places - places.round()) <= _NEAR).mean(axis=1) >= share
        lows, spans = lows[is_kept], spans[is_kept]
    # On evenly spaced values many lines land, and the true one also keeps the mean.
    ours, theirs = curve @ (real.counts / real.rows), along @ (released.counts / released.rows)
    for line in np.argsort(abs(lows + spans * theirs - ours))[:_MOST_TRIED]:
        places = _places(lows[line] + spans[line] * along, curve)
        places = np.where(abs(places - places.round()) <= _NEAR, places.round(), places)
        yield np.interp(places, np.arange(len(curve)), real.values)


def _places(points: Floats, curve: Floats) -> Floats:
    """Where each point lies among the values of ``curve``, as a fractional index."""
    left = np.clip(curve.searchsorted(points) - 1, 0, len(curve) - 2)
    return np.asarray(left + (points - curve[left]) / (curve[left + 1] - curve[left]))
