"""People and released rows as points, and who is nearest to whom. It is personal data."""

from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.base.options import Ncp
from mia_core.space.points import distances
from mia_core.space.projection import Projection
from mia_core.synthetic.metrics.distances import first_draw
from mia_core.tables.table import Part, Study

# Of each table. A browser is slow to draw more, and they would hide one another.
_MOST_SHOWN = 1_000
_MOST_AXES = 10


@dataclass(frozen=True)
class Link:
    """A row, and its distance from the chosen person."""

    part: Part
    row: int
    distance: float


@dataclass(frozen=True)
class Surroundings:
    released: Link
    # Of the other group, cut to the same size. Without a holdout, another member.
    real: Link
    own_avatar: Link | None

    @property
    def ratio(self) -> float | None:
        """The person's normalised distance. None if a real person has the very same point."""
        return self.released.distance / self.real.distance if self.real.distance else None


class PeopleMap:
    """Distances are those of the protection rate: on ``ncp`` components, and among all the rows."""

    def __init__(
        self, study: Study, space: Projection, ncp: Ncp, seed: int, *, is_paired: bool
    ) -> None:
        self.study, self._space, self._seed = study, space, seed
        # Avatars of visits pair with rows, and not with the people who are drawn.
        self._is_paired = is_paired and study.member_rows is study.tables["members"]
        self.components, self.axes = space.components(ncp), min(space.rank, _MOST_AXES)
        self._points = {part: space.project(table, ncp) for part, table in study.tables.items()}
        self.shown = {
            part: np.sort(np.random.default_rng(seed).permutation(len(table))[:_MOST_SHOWN])
            for part, table in study.tables.items()
        }

    def coordinates(self, part: Part, rows: Ints) -> Floats:
        return self._space.project(self.study.tables[part].take(rows), self.axes).coordinates

    def around(self, part: Part, row: int) -> Surroundings:
        def nearest(other: Part, rows: Ints) -> Link:
            found = distances(
                self._points[part], np.full(len(rows), row), self._points[other], rows
            )
            return Link(other, int(rows[found.argmin()]), float(found.min()))

        sizes = {name: len(points) for name, points in self._points.items()}
        if "holdout" in sizes:
            opposite: Part = "holdout" if part == "members" else "members"
            real = nearest(opposite, first_draw(sizes[opposite], sizes[part], self._seed))
        else:
            real = nearest(part, np.delete(np.arange(sizes[part]), row))
        has_avatar = self._is_paired and part == "members"
        own = nearest("synthetic", np.array([row])) if has_avatar else None
        return Surroundings(nearest("synthetic", np.arange(sizes["synthetic"])), real, own)
