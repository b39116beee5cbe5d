"""What depends on members and holdout alone, and so serves every release that is made from them."""

from functools import cached_property

from mia_core.base.options import Ncp
from mia_core.space.points import Points
from mia_core.space.projection import Projection, members_space
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.metrics.distances import Distances, opposite_distances
from mia_core.synthetic.sampling import RowSample
from mia_core.tables.table import Study


class Population:
    def __init__(self, study: Study, seed: int) -> None:
        self.study, self.seed = study, seed
        self._opposite: dict[tuple[Ncp, bool], Distances] = {}

    @cached_property
    def space(self) -> Projection:
        """Fitted on the members alone, as the published metric is. No attack uses it."""
        return members_space(self.study)

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self.study.tables["members"], self.study.tables["holdout"], self.seed)

    def opposite(
        self, ncp: Ncp, members: Points, holdout: Points, sample: RowSample | None
    ) -> Distances:
        """The normalised rate's denominators, from both tables' points in ``space``."""
        if (key := (ncp, sample is None)) not in self._opposite:
            self._opposite[key] = opposite_distances(members, holdout, self.seed, sample)
        return self._opposite[key]
