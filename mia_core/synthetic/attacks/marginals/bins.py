"""The bins that a generator cut its quantities into, recovered from the release."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints, by_blocks
from mia_core.base.cores.threads import in_threads
from mia_core.synthetic.attacks.marginals import loops
from mia_core.synthetic.attacks.marginals.cells import Cells

_MOST_STEPS = 100
# What generators most often use: deciles, or 20 bins of equal width.
_QUANTILES, _WIDTHS = 10, 20
_MOST_FITTED = 20_000
# In log likelihood.
_COST_OF_A_BIN = 2.0


@dataclass(frozen=True)
class FineColumn:
    """A quantity in fine steps, which bins are runs of, with gaps last; or else a category."""

    cells: Cells
    # The lowest value of each step, then the release's two ends. None for a category.
    bounds: Floats | None = None

    @classmethod
    def of(cls, real: Array, released: Array) -> "FineColumn":
        both = np.concatenate([real, released])
        if both.dtype.kind != "f" or np.isnan(both).all():
            return cls(Cells(np.nan_to_num(both).astype(np.intp), 0, len(real)).occupied())
        is_known = ~np.isnan(both)
        known = both[is_known]
        known, ends = known[:: 1 + len(known) // _MOST_FITTED], (known.min(), known.max())
        if is_known[len(real) :].any():
            ends = np.nanmin(released), np.nanmax(released)
        if len(lows := np.unique(known)) > _MOST_STEPS:
            quantiles = np.quantile(known, np.arange(_MOST_STEPS) / _MOST_STEPS, method="higher")
            lows = np.union1d(quantiles, _between(*ends)[1:-1])
        codes = np.where(is_known, by_blocks(lambda b: np.digitize(b, lows[1:]), both), len(lows))
        return cls(Cells(codes, len(lows) + 1, len(real)), np.append(lows, ends))

    @property
    def steps(self) -> int:
        return 0 if self.bounds is None else self.cells.count - 1

    def by_quantile(self, count: int = _QUANTILES) -> Cells:
        if self.steps <= min(count, _QUANTILES):
            return self.cells
        holders = self.cells.holders[:-1]
        total = max(holders.sum(), 1)
        starts = np.diff(np.ceil(count * holders.cumsum() / total).clip(1), prepend=0) > 0
        # A value that most people have, such as 0, would otherwise share its bin with all others.
        starts[1:] |= 2 * holders[:-1] > total
        return self._binned(starts)

    def by_width(self) -> Cells:
        if self.bounds is None or self.steps <= _WIDTHS:
            return self.cells
        bins = _between(*self.bounds[-2:])[1:-1].searchsorted(self.bounds[:-2], "right")
        return self._binned(np.diff(bins, prepend=-1) > 0)

    def refitted(self, binned: Cells, contexts: Sequence[Cells]) -> Cells:
        """The bins that, crossed with each context, best explain which cells the release avoids.

        The likelihood adds up over bins, so dynamic programming finds the best ones.
        """
        starts = loops.best_starts(self._gains(contexts, binned), _COST_OF_A_BIN)
        # Far fewer bins only mean that these tables say little of the column yet.
        return self._binned(starts) if starts.sum() > max(1, 0.4 * binned.count) else binned

    def _gains(self, contexts: Sequence[Cells], binned: Cells) -> Floats:
        """By a bin's first and last step: how much likelier its few novel rows are than by chance.

        These are differences, which `best_starts` adds up. A row is novel in the bins that hold its
        step and that of no other candidate of its context.
        """
        steps, real, side = self.cells.codes, self.cells.real, self.steps + 2
        rows = np.arange(len(steps))

        def prepared(context: Cells) -> tuple[Ints, int, tuple[float, float]]:
            expected, found = context.novelty(binned)
            rate = min(max((found + 1 / real) / (expected + 1 / real), 0.05), 0.9)
            weights = (1 - rate) * (len(steps) - real) / real, math.log(rate)
            order = np.sort((context.codes * side + steps) * len(rows) + rows) % len(rows)
            return order, real, weights

        changes = np.zeros((side, side))
        for context, rest in zip(
            contexts, in_threads(prepared, contexts, rows=len(rows)), strict=True
        ):
            loops.add_novelty(changes, steps, context.codes, *rest)
        return changes

    def _binned(self, starts: Array) -> Cells:
        bins: Ints = np.append(starts, True).cumsum() - 1
        return Cells(bins[self.cells.codes], int(bins[-1]) + 1, self.cells.real)


def _between(low: float, high: float) -> Floats:
    """Unlike `linspace`, it does not overflow on the widest ranges."""
    shares = np.arange(_WIDTHS + 1) / _WIDTHS
    return np.sort(low * (1 - shares) + high * shares)
