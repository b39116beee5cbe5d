"""What an attacker has: a list of candidates and the release, with no label."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.threads import in_threads, slices
from mia_core.space.encoding import MOST_DENSE_LEVELS
from mia_core.space.points import Levels, Points
from mia_core.space.projection import Projection
from mia_core.synthetic.attacks.search import Arena, Surroundings, Testimony
from mia_core.tables.table import Table

# Against quantities spread from 0 to 1. Generators redraw categories more freely than numbers.
CATEGORY_WEIGHT = 0.15
_VOTERS_CHOICES = 10
# Whitening must not blow up an axis that is only the rounding of a derived column.
_SMALLEST_SPREAD = 0.1


class Scene:
    """Every space is fitted on all the candidates, so that none favours the members.

    The attacks that search for neighbours score the rows of ``targets`` only.
    """

    def __init__(
        self,
        candidates: Table,
        release: Table,
        targets: Ints,
        member_share: float,
        seed: int,
        level_values: Mapping[str, Floats] | None = None,
        rank_knots: int | None = None,
    ) -> None:
        self.candidates, self.release, self.targets = candidates, release, targets
        self.member_share = member_share
        self.seed = seed
        # For a category whose levels are numbers or dates, the value of each code.
        self.level_values = level_values or {}
        # If given, ranks are interpolated between so many quantiles.
        self.rank_knots = rank_knots
        # Left by `value_reuse`: what each column alone says of every candidate.
        self.reused: dict[str, Floats] = {}

    @cached_property
    def projection(self) -> Projection:
        return Projection(self.candidates)

    @cached_property
    def ranks(self) -> dict[str, tuple[Floats, Floats]]:
        """Each quantity of the candidates and of the release, as a rank from 0 to 1."""
        ranks = {}
        for name, values in self.candidates.quantities.items():
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            if len(distinct):
                middles = (counts.cumsum() - counts / 2) / counts.sum()
                if self.rank_knots and len(distinct) > self.rank_knots:
                    knots = np.unique(middles[:-1].searchsorted(np.linspace(0, 1, self.rank_knots)))
                    distinct, middles = distinct[knots], middles[knots]
                both = (_rank(c, distinct, middles) for c in (values, self.release.columns[name]))
                ranks[name] = next(both), next(both)
        return ranks

    @cached_property
    def ranked(self) -> Surroundings:
        return Arena(*self.ranked_points(), self.targets).surroundings()

    def ranked_points(self, more: tuple[Floats, Floats] | None = None) -> tuple[Points, Points]:
        """Ranks make skewed columns count as much as the others. ``more`` are further axes."""
        sides = []
        for side, table in enumerate((self.candidates, self.release)):
            blocks: list[Array] = [
                np.zeros(len(table)),
                *(pair[side] for pair in self.ranks.values()),
            ]
            coded = []
            for name, codes in table.categories.items():
                levels = 1 + max(t.columns[name].max() for t in (self.candidates, self.release))
                if levels > MOST_DENSE_LEVELS:
                    coded.append(Levels(codes, np.full(levels, CATEGORY_WEIGHT**2)))
                else:
                    seen = np.flatnonzero(np.bincount(self.candidates.columns[name]))
                    blocks.append(codes[:, None] == seen)
            sides.append(
                Points(_side_by_side([*blocks, *([more[side]] if more else [])]), tuple(coded))
            )
        return sides[0], sides[1]

    @property
    def whitened(self) -> Surroundings:
        """All components with equal weight, which brings out rare levels and odd combinations."""
        return self._whitened[0]

    @property
    def ballots(self) -> Testimony:
        return self._whitened[1]

    def whitened_points(self) -> tuple[Points, Points]:
        real, released = (
            self.projection.project(t, "all") for t in (self.candidates, self.release)
        )
        spread = np.maximum(np.sqrt(real.variances()), _SMALLEST_SPREAD)
        for points in (real, released):
            np.divide(points.coordinates, spread, out=points.coordinates)
        return real, released

    @cached_property
    def _whitened(self) -> tuple[Surroundings, Testimony]:
        arena = Arena(*self.whitened_points(), self.targets)
        return arena.surroundings(), arena.testimony(_VOTERS_CHOICES, self.member_share)


def _rank(cells: Floats, distinct: Floats, middles: Floats) -> Floats:
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    return np.where(np.isnan(values), 0.5, np.interp(values, distinct, middles))[codes]


def _side_by_side(blocks: list[Array]) -> Floats:
    """Indicators get their weight. A few rows at a time stay in the processor's cache."""
    width = sum(block[0].size for block in blocks)
    joined = np.empty((len(blocks[0]), width))

    def fill(rows: slice) -> None:
        parts = [CATEGORY_WEIGHT * b[rows] if b.dtype == bool else b[rows] for b in blocks]
        joined[rows] = np.column_stack(parts)

    in_threads(fill, slices(len(joined), 4_096))
    return joined
