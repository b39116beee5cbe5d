"""Values near a given one, which hand out no rare real value and no extreme."""

import numpy as np
import scipy

from mia_core.base.arrays import Floats, Mask
from mia_core.generators.precision import in_precision_of


class QuantileCurve:
    """Each point of the curve is a mean of several real values, about ``crowd`` people apart.

    A value that a quarter of that crowd share tells nothing of one person, and stays as it is.
    """

    def __init__(self, real: Floats, crowd: int, *, is_date: bool) -> None:
        self._real, self._is_date = np.sort(real[~np.isnan(real)]), is_date
        values, counts = np.unique(self._real, return_counts=True)
        self._common = values[counts >= max(5, crowd / 4)]
        self._rare = np.sort(self._real[~np.isin(self._real, self._common)])
        size, width = len(self._rare), max(3, crowd // 5)
        # The ends are closer together, as a tail is steep, and stop short of the extremes.
        end = min(width, size // 2)
        steps = np.linspace(end, size - 1 - end, max(2, size // crowd + 1))
        tails = [2 * end, size - 1 - 2 * end] if size > 6 * end else []
        self._places = np.unique(np.append(steps, tails).clip(0).astype(int))
        means = scipy.ndimage.uniform_filter1d(self._rare, width, mode="nearest")
        self._heights = means[self._places] if size else means
        self._blur = crowd * 0.6

    def reaches(self, values: Floats) -> Mask:
        """Return which values lie within the range that the curve gives."""
        ends = np.append(self._common, self._heights)
        return np.asarray((values >= ends.min()) & (values <= ends.max()))

    def between(self, low: Floats, high: Floats, rng: np.random.Generator) -> Floats:
        """Return a value within each pair of bounds, drawn as the real ones are spread there."""
        first, last = self._real.searchsorted(low, "right"), self._real.searchsorted(high)
        places = rng.integers(first, np.maximum(last, first + 1))
        return self.around(self._real.take(places, mode="clip"), rng).clip(low, high)

    def around(self, values: Floats, rng: np.random.Generator) -> Floats:
        """Blurs the rank of each value that is not common, and reads it off the curve."""
        moved = np.flatnonzero(~np.isnan(values) & ~np.isin(values, self._common))
        if not len(self._real):
            return values
        found = values.copy()
        if len(self._rare) < 5:
            ordered = self._common if len(self._common) else np.array([self._real.mean()])
            found[moved] = ordered[abs(values[moved, None] - ordered).argmin(axis=1)]
            return in_precision_of(self._real, found, is_date=self._is_date)
        low, high = (self._rare.searchsorted(values[moved], side) for side in ("left", "right"))
        size = len(self._rare)
        ranks = rng.uniform(low, high) + rng.normal(0, min(self._blur, size / 8), len(moved))
        # Reflected at both ends, so that the distribution stays as it was.
        ranks = size - abs(size - abs(ranks))
        first, last = self._places[[0, -1]]
        # Beyond the curve, a rank is drawn again within its last step, so that no pile forms.
        spread = rng.random(len(ranks)) * first
        ranks = np.select([ranks < first, ranks > last], [first + spread, last - spread], ranks)
        smooth = np.interp(ranks, self._places, self._heights)
        found[moved] = in_precision_of(self._real, smooth, is_date=self._is_date)
        return found
