"""From the members and the release alone: is it nearer to them than they are to each other?

It can show a leak, and never the absence of one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from mia_core.base import significance
from mia_core.base.arrays import Array, Ints, first_rows
from mia_core.base.policy import Policy
from mia_core.space.encoding import Encoding
from mia_core.space.neighbours import Neighbours, nearest
from mia_core.space.points import Points
from mia_core.space.ranks import FITTED, OTHER, RankSpace
from mia_core.synthetic.copies.ratios import (
    HIGHEST_RATIO,
    NEIGHBOURS,
    RANK_KNOTS,
    Ratios,
    expected_twins,
    without_rare_levels,
)
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE
from mia_core.tables.checks.mixture import expected_ones
from mia_core.tables.matching.counts import Counts
from mia_core.tables.table import Table, comparable

# A twin is nearer to one member than these shares of the members are to another.
_SHARES = (0.01, 0.05, 0.15)
# A generator that never saw the members may have this many times more twins than fresh people.
_CROWDING = 1.3
_MOST_ROWS, _MOST_ROWS_OF_LARGE_TABLE = 4_000, 1_500
_FEWEST_RARE_VALUES = 10


@dataclass(frozen=True)
class Twins:
    """Shares of the ``tested`` released rows that are twins or, ``through`` the values of a
    ``column``, of the members whose value nobody else has and the release reuses."""

    share: float
    expected: float
    p_value: float
    tested: int
    through: Literal["rows", "values"] = "rows"
    column: str | None = None

    @property
    def excess(self) -> float:
        return 100 * (self.share - self.expected)

    @property
    def limit(self) -> str:
        """The name of the policy's limit on that excess."""
        return "max_copies" if self.through == "rows" else "max_exposed"


@dataclass(frozen=True)
class TwinTest:
    """Every test that was run, and the released rows' mean ratio of distances."""

    tests: tuple[Twins, ...]
    closeness: float

    @property
    def significant(self) -> list[Twins]:
        """The tests that fire. Those with an excess of over five points come first."""
        firing = (test for test in self.tests if test.p_value < significance.DETECTION)
        return sorted(firing, key=lambda test: test.excess <= 5)

    def over(self, policy: Policy) -> list[Twins]:
        return [test for test in self.significant if test.excess > getattr(policy, test.limit)]

    def result(self, policy: Policy) -> Twins:
        """Return the first test that breaks its limit, or else the one with the least p-value."""
        return [*self.over(policy), min(self.tests, key=lambda test: test.p_value)][0]


def find_twins(members: Table, release: Table, seed: int) -> TwinTest:
    rng = np.random.default_rng([seed, 9])
    most = _MOST_ROWS if len(members) <= MOST_WITHOUT_SAMPLE else _MOST_ROWS_OF_LARGE_TABLE
    members = members.take(members.order)
    scored = rng.permutation(len(members))[:most]
    drawn = release.take(rng.permutation(release.order)[:most])
    by_rows, closeness = list[Twins](), []
    for real, released in _spaces(members, drawn):
        usual, found = _ratios(real, released, scored)
        by_rows += _count_twins(usual, found)
        closeness.append(float(found.ratios.mean()))
    # Where ties rule the dense regions, twins show only among the more isolated half.
    by_rows += _count_twins(usual, found, float(np.median(usual.radii)))
    by_values = [t for name in members.columns if (t := _reused(name, members, release))]
    # Rows and values each get half of the risk.
    tests = [
        replace(test, p_value=min(1.0, 2 * len(family) * test.p_value))
        for family in (by_rows, by_values)
        for test in family
    ]
    return TwinTest(tuple(tests), float(np.mean(closeness)))


def _spaces(members: Table, release: Table) -> Iterator[tuple[Points, Points]]:
    space = RankSpace(members, release, RANK_KNOTS)
    yield space.points(FITTED), space.points(OTHER)
    # Where most people share one value, the least noise moves a rank far, and a z-score hardly.
    if kept := without_rare_levels(members):
        encoding = Encoding(members.select(kept))
        yield encoding.unrotated(members), encoding.unrotated(release)


def _ratios(real: Points, released: Points, scored: Ints) -> tuple[Ratios, Ratios]:
    """Return those of members against the other members, and those of the release.

    Equal members count as one point, and nobody is the twin of several.
    """
    groups = real.groups()
    copies, distinct = np.bincount(groups), real.take(first_rows(groups))

    count, own = min(NEIGHBOURS, max(len(distinct) - 1, 1)), groups[scored]
    near = nearest(distinct.take(own), distinct, count + 1)
    # A member's own point stays for the others who share it.
    places = np.minimum(np.arange(count) + (copies[own, None] == 1), near.rows.shape[1] - 1)
    others = Neighbours(
        np.take_along_axis(near.distances, places, 1), np.take_along_axis(near.rows, places, 1)
    )
    found = nearest(released, distinct, count)
    return (
        Ratios.of(others, copies[others.rows[:, 0]] - (copies[own] > 1) == 1),
        Ratios.of(found, copies[found.rows[:, 0]] == 1),
    )


def _count_twins(usual: Ratios, found: Ratios, least_radius: float = -1) -> Iterator[Twins]:
    """Yield one test for each closeness, among the rows whose radius is over ``least_radius``."""
    tested = len(found.ratios)
    usual, found = usual.beyond(least_radius), found.beyond(least_radius)
    if not len(usual.radii):
        return
    for share in _SHARES:
        limit = min(float(np.quantile(usual.ratios, share, method="lower")), HIGHEST_RATIO)
        twins, is_twin = usual.ratios <= limit, found.ratios <= limit
        expected = expected_twins(usual, found, limit, twins.mean() + 0.2)
        # A release may repeat itself, and twins among members come in pairs.
        twinned, pairs = len(np.unique(found.nearest[is_twin])), twins.sum() / 2 + 0.5
        odds = _CROWDING * expected / pairs
        p_value = special.betainc(twinned, pairs, odds / (1 + odds)) if twinned else 1
        yield Twins(int(is_twin.sum()) / tested, float(expected / tested), float(p_value), tested)


def _reused(name: str, members: Table, release: Table) -> Twins | None:
    """Test whether the release reuses too many of the values that one member alone holds."""
    ours, theirs = (Counts.of(comparable(t.columns[name])) for t in (members, release))
    unique = int((ours.counts == 1).sum())
    if unique < _FEWEST_RARE_VALUES or _is_a_series(members.columns[name], ours):
        return None
    zeros, ones, twos = np.bincount(ours.count_of(theirs.values), minlength=3)[:3].tolist()
    expected, p_value = expected_ones(zeros, ones, twos)
    size = len(members)
    return Twins(ones / size, expected / size, p_value, size, "values", name)


def _is_a_series(cells: Array, counts: Counts) -> bool:
    """Return whether values repeat far less than draws would, as one date a day does.

    Even draws repeat the least, so they give a floor whatever the distribution.
    """
    if cells.dtype.kind != "f":
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        slots = np.ptp(counts.values) / np.diff(counts.values).min() + 1
    floor = special.comb(counts.counts.sum(), 2) / slots
    return bool(special.pdtr(special.comb(counts.counts, 2).sum(), floor) < significance.SERIES)
