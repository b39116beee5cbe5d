"""What an attacker has: a list of candidates and the release, with no label."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mia_core.base.arrays import Array, Floats, Ints, Mask
from mia_core.base.threads import in_threads, slices
from mia_core.space.encoding import MOST_DENSE_LEVELS
from mia_core.space.points import Levels, Points
from mia_core.space.projection import Projection
from mia_core.synthetic.attacks.linkage import Linkage, link
from mia_core.synthetic.attacks.search import Neighbourhoods, NeighbourSearch, ReverseNeighbours
from mia_core.tables.table import Table, row_identities

# Against quantities spread from 0 to 1. Generators redraw categories more freely than numbers.
CATEGORY_WEIGHT = 0.15
_REVERSE_NEIGHBOURS = 10
# Whitening must not blow up an axis that is only the rounding of a derived column.
_SMALLEST_SPREAD = 0.1


@dataclass(frozen=True, eq=False)
class AttackerKnowledge:
    """Every space is fitted on all the candidates, so that none favours the members.

    The attacks that search for neighbours score the rows of ``scored`` only.
    """

    candidates: Table
    release: Table
    scored: Ints
    member_share: float
    seed: int
    # For a category whose levels are numbers or dates, the value of each code.
    level_values: Mapping[str, Floats] = field(default_factory=dict)
    # If given, ranks are interpolated between so many quantiles.
    rank_knots: int | None = None
    # `projection` and `is_copied`, where the caller already has them.
    fitted: Projection | None = None
    copied: Mask | None = None
    # Where a person has several rows, which follow one another: whose each is.
    owners: Ints | None = None

    @cached_property
    def projection(self) -> Projection:
        return self.fitted or Projection(self.candidates)

    @cached_property
    def is_copied(self) -> Mask:
        """Whether each candidate's row is in the release."""
        if self.copied is not None:
            return self.copied
        rows = row_identities({"members": self.candidates, "synthetic": self.release})
        return np.isin(rows["members"], rows["synthetic"])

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
    def linkage(self) -> Linkage:
        return link(self.candidates, self.release, self.ranks, self.projection, self.owners)

    @cached_property
    def ranked(self) -> Neighbourhoods:
        return NeighbourSearch(*self.ranked_points(), self.scored).neighbourhoods()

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
    def whitened(self) -> Neighbourhoods:
        """All components with equal weight, which brings out rare levels and odd combinations."""
        return self._whitened[0]

    @property
    def reverse_neighbours(self) -> ReverseNeighbours:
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
    def _whitened(self) -> tuple[Neighbourhoods, ReverseNeighbours]:
        search = NeighbourSearch(*self.whitened_points(), self.scored)
        return search.neighbourhoods(), search.reverse_neighbours(
            _REVERSE_NEIGHBOURS, self.member_share
        )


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
