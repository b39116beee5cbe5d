"""What an attacker has: a list of candidates and the release, with no label."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.cores.once import once
from mia_core.space.points import Points
from mia_core.space.projection import Projection
from mia_core.space.ranks import FITTED, OTHER, RankSpace
from mia_core.synthetic.attacks.linkage import Linkage, link
from mia_core.synthetic.attacks.search import Neighbourhoods, NeighbourSearch, ReverseNeighbours
from mia_core.tables.table import Table, row_identities

_REVERSE_NEIGHBOURS = 10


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
    # By column, the share of released values to take as reused, where it is not to be fitted. A
    # control takes the release's: fitted on its own fewer rows, the attack might stay silent.
    reuse_shares: Mapping[str, float] | None = None

    @once
    def projection(self) -> Projection:
        return self.fitted or Projection(self.candidates)

    @once
    def is_copied(self) -> Mask:
        """Whether each candidate's row is in the release."""
        if self.copied is not None:
            return self.copied
        rows = row_identities({"members": self.candidates, "synthetic": self.release})
        return np.isin(rows["members"], rows["synthetic"])

    @once
    def rank_space(self) -> RankSpace:
        return RankSpace(self.candidates, self.release, self.rank_knots)

    @property
    def ranks(self) -> dict[str, tuple[Floats, Floats]]:
        """Each quantity of the candidates and of the release, as a rank from 0 to 1."""
        return self.rank_space.ranks

    @once
    def linkage(self) -> Linkage:
        return link(self.candidates, self.release, self.ranks, self.projection, self.owners)

    @once
    def ranked(self) -> Neighbourhoods:
        return NeighbourSearch(*self.ranked_points(), self.scored).neighbourhoods()

    def ranked_points(self, more: tuple[Floats, Floats] | None = None) -> tuple[Points, Points]:
        """``more`` are further axes."""
        real, released = (self.rank_space.points(s, more=more and more[s]) for s in (FITTED, OTHER))
        return real, released

    @property
    def whitened(self) -> Neighbourhoods:
        """All components with equal weight, which brings out rare levels and odd combinations."""
        return self._whitened[0]

    @property
    def reverse_neighbours(self) -> ReverseNeighbours:
        return self._whitened[1]

    def whitened_points(self) -> tuple[Points, Points]:
        return self.projection.whitened(self.candidates), self.projection.whitened(self.release)

    @once
    def _whitened(self) -> tuple[Neighbourhoods, ReverseNeighbours]:
        search = NeighbourSearch(*self.whitened_points(), self.scored)
        return search.neighbourhoods(), search.reverse_neighbours(
            _REVERSE_NEIGHBOURS, self.member_share
        )
