"""Evidence pooled over rounds, in which the same people recur as members and as outsiders.

If the generator ignores who is in its input, no score depends on the dealing. Dealing again at
random, with the scores left as they are, therefore gives an exact test.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mia_core.base.arrays import Array, Floats, Ints, Mask, first_rows
from mia_core.base.cores.threads import in_threads, slices
from mia_core.evidence.auc import CONFIDENCE
from mia_core.evidence.tail import Share

FOLDS = 4
_REDEALS, _RESAMPLES = 3_999, 400
_CELLS_AT_ONCE, _FEWEST_AT_ONCE = 1 << 19, 128


@dataclass(frozen=True)
class Contrast:
    """The mean of a value among members and among outsiders, and the error of their difference."""

    members: float
    holdout: float
    error: float
    # That the members' is higher, corrected for the values that were tested together.
    p_value: float
    # The same, had it been tested alone.
    p_alone: float


@dataclass(frozen=True, eq=False)
class Dealings:
    """In round ``FOLDS * d + f``, the outsiders are those whom dealing d put in fold f."""

    # One row for each dealing, and one column for each person.
    folds: Ints
    # People of one unit are always dealt together. Units are numbered as they first appear.
    units: Ints

    @classmethod
    def draw(cls, units: Ints, rounds: int, seed: int) -> "Dealings":
        """Deal everyone as often as these rounds need. More rounds begin with the same dealings."""
        generators = (np.random.default_rng([seed, 10, d]) for d in range(-(-rounds // FOLDS)))
        return cls(
            np.array([g.permutation(units.max() + 1)[units] % FOLDS for g in generators]), units
        )

    def __len__(self) -> int:
        return FOLDS * len(self.folds)

    @cached_property
    def is_out(self) -> Mask:
        """One row for each round."""
        return np.asarray(self.folds[:, None] == np.arange(FOLDS)[:, None]).reshape(len(self), -1)

    def among(self, people: Ints) -> "Dealings":
        """Return the dealings of these people, who must be whole units, in order."""
        return Dealings(
            self.folds[:, people], np.unique(self.units[people], return_inverse=True)[1]
        )

    def by_unit(self, values: Array) -> Array:
        """Return the sum of each unit's values, along the last axis."""
        if self.units.max() + 1 == len(self.units):
            return values
        order = np.argsort(self.units, kind="stable")
        return np.add.reduceat(values[..., order], first_rows(self.units[order]), axis=-1)

    @cached_property
    def redealt(self) -> Array:
        """By dealing, draw and unit. The first draw is the real one.

        The others only integrate the null; they are no part of the audit's randomness.
        """
        real = self.folds[:, first_rows(self.units)].astype(np.int8)
        draws = np.repeat(real[:, None], _REDEALS + 1, axis=1)

        def shuffle(dealing: int) -> None:
            others = draws[dealing, 1:]
            np.random.default_rng(dealing).permuted(others, axis=1, out=others)

        in_threads(shuffle, range(len(draws)))
        return draws

    def contrasts(self, values: Array, *, test: bool = True) -> list[Contrast]:
        """Compare members with outsiders on values by statistic, round and person (NaN: untested).

        The p-values are Westfall and Young's, from the largest statistic of each new dealing.
        """
        is_tested = ~np.isnan(values)
        counts = is_tested.sum(axis=2, keepdims=True, dtype=np.float32)
        centred = np.nan_to_num(values - np.nansum(values, axis=2, keepdims=True) / counts.clip(1))
        sides = ~self.is_out, self.is_out
        sizes = [(is_tested & side).sum(axis=(1, 2)).clip(1) for side in sides]
        means = [
            np.nansum(values * s, (1, 2), float) / n for s, n in zip(sides, sizes, strict=True)
        ]
        shares = centred * np.where(
            self.is_out, -1 / sizes[1][:, None, None], 1 / sizes[0][:, None, None]
        )
        people = is_tested.any(axis=1).sum(axis=1).clip(1)
        # Each person counts once, and the last term allows for one who did not happen to be hit.
        variance = _variance_of_sum(self.by_unit(shares.sum(axis=1)), people) + 1.0 / people**2
        if (count := len(self.folds)) > 1:
            by_dealing = shares.reshape(len(values), count, -1).sum(axis=2)
            variance = np.maximum(variance, count * by_dealing.var(axis=1, ddof=1))
        p_values = self._p_values(self.by_unit(centred)) if test else np.ones((2, len(values)))
        figures = zip(*means, np.sqrt(variance), *p_values, strict=True)
        return [Contrast(*map(float, each)) for each in figures]

    def recognised(self, scores: Floats, fpr: float) -> Share | None:
        """Return the share of members under the threshold that accuses ``fpr`` of the outsiders.

        Its interval draws people again, each with all their rounds. None if they are too few.
        """
        units = self.units.max() + 1
        if units * fpr < 1:
            return None
        rounds, people = np.nonzero(
            scores <= np.quantile(scores[self.is_out], 10 * fpr, method="higher")
        )
        steps = np.unique(scores[rounds, people], return_inverse=True)[1]
        weights, curves = self._resampled, []
        for side in (self.is_out, ~self.is_out):
            cells = side[rounds, people].astype(float), (steps + 1, self.units[people])
            counts = sparse.csr_array(cells, shape=(steps.max() + 2, units)) @ weights
            curves.append(counts.cumsum(axis=0) / (self.by_unit(side.sum(axis=0)) @ weights))
        rates = [np.interp(fpr, x, y) for x, y in zip(curves[0].T, curves[1].T, strict=True)]
        low, high = np.quantile(rates, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
        return Share(float(rates[0]), (min(low, float(rates[0])), max(high, float(rates[0]))))

    @cached_property
    def _resampled(self) -> Floats:
        """By unit and draw, how often it is drawn. The first draw is the real one."""
        units = self.units.max() + 1
        weights = np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), _RESAMPLES)
        weights[0] = 1
        return np.ascontiguousarray(weights.T, float)

    def _p_values(self, centred: Array) -> Floats:
        count, units = len(centred), centred.shape[2]
        by_dealing = centred.astype(np.float32).reshape(count, len(self.folds), FOLDS * units)
        redealt, folds = self.redealt, np.arange(FOLDS, dtype=np.int8)[:, None]

        def total(block: slice) -> Floats:
            found = np.zeros((len(redealt[0, block]), count))
            for dealing, draws in enumerate(redealt):
                picked = (draws[block, None] == folds).reshape(len(found), -1).astype(np.float32)
                found -= picked @ by_dealing[:, dealing].T
            return found

        blocks = slices(_REDEALS + 1, max(_FEWEST_AT_ONCE, _CELLS_AT_ONCE // (FOLDS * units)))
        totals = np.vstack(in_threads(total, blocks))
        # A statistic that the dealing cannot move is all rounding noise.
        scores = (totals - totals.mean(axis=0)) / np.maximum(totals.std(axis=0), 0.01)
        rivals = scores.max(axis=1, keepdims=True), scores
        return np.array([(each >= scores[0] - 1e-3).mean(axis=0) for each in rivals])


def _variance_of_sum(parts: Array, count: Array) -> Floats:
    return np.asarray(np.maximum((parts**2).sum(axis=1) - parts.sum(axis=1) ** 2 / count, 0))
