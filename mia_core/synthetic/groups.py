"""Whether a group of members is recognised, however well the rest are protected."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa
import scipy

from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.base.policy import Policy
from mia_core.evidence.attack import AttackEvidence, most_exposing
from mia_core.evidence.disclosure import Disclosure
from mia_core.evidence.verdict import SIGNIFICANCE
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.tables.matching.counts import Counts
from mia_core.tables.table import Table

FALSE_ALARMS = 0.01
OUTLIER_SHARE = 0.1
# Over all groups and attacks. The overall test has its own false alarms, so this one gets few.
_SIGNIFICANCE = 0.01
_MOST_LISTED = 6
_MOST_CLASSES = 12
_FEWEST_OUTSIDERS = 3


@dataclass(frozen=True)
class Group:
    """``kind`` is outliers, typical, lowest, highest, gap or level.

    ``exposed`` is None when it, or a count that follows from it by subtraction, is under 10.
    """

    kind: str
    members: int
    exposed: int | None
    column: str | None = None
    level: str | None = None


class Played(Protocol):
    """Attacks on a release or on a model, with their scores."""

    @property
    def attacks(self) -> tuple[AttackEvidence, ...]: ...

    @property
    def p_value(self) -> float: ...

    @property
    def is_member(self) -> Mask: ...

    def scores_of(self, attack: str) -> tuple[Ints, Floats]: ...


@dataclass(frozen=True, eq=False)
class _Partition:
    """Groups that share no row: ``codes`` has one for each candidate, and -1 for no group."""

    column: str | None
    codes: Ints
    kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Tested:
    """One group under one attack, with Fisher's exact p-values before any correction."""

    attack: str
    partition: _Partition
    code: int
    members: int
    exposed: int
    outsiders: int
    p_against_outsiders: float
    p_against_other_members: float


class Groups:
    """The groups of the column ``profile`` are listed whether or not they stand out."""

    def __init__(
        self,
        game: Played,
        partitions: list[_Partition],
        levels: Mapping[str, pa.Array],
        profile: str | None,
    ) -> None:
        self._game, self._levels, self._profile = game, levels, profile
        resolved = [attack for attack in game.attacks if attack.tpr_at_1pct_fpr is not None]
        tested = (t for attack in resolved for t in _test(game, attack.name, partitions))
        self._tested = sorted(tested, key=lambda t: t.p_against_outsiders)
        # The attack that saw labels has no valid p-value, so it decides nothing.
        blind = {attack.name for attack in resolved if not attack.uses_labels}
        self._blind = [t for t in self._tested if t.attack in blind]

    @classmethod
    def of_release(
        cls, game: MembershipGame, real: Table, levels: Mapping[str, pa.Array]
    ) -> "Groups":
        """From the real columns as they were read, those that are not released included."""
        return cls(game, [_by_profile(game), *_by_column(real, game.origins)], levels, None)

    @classmethod
    def of_model(
        cls, game: Played, real: Table, levels: Mapping[str, pa.Array], target: str | None
    ) -> "Groups":
        return cls(game, list(_by_column(real, np.arange(len(real)))), levels, target)

    def findings(self, policy: Policy) -> list[Finding]:
        if failing := self._failing(policy):
            [group] = self._published(failing[0].attack, failing[:1])
            p_value = failing[0].p_against_outsiders * len(self._blind)
            values = {"attack": failing[0].attack, "limit": policy.max_exposed, "p_value": p_value}
            return [Finding("group_exposed", values | vars(group))]
        suspected = self._suspected(policy)[:1]
        return [Finding("group_unconfirmed", vars(self._describe(t, None))) for t in suspected]

    def listed(self, policy: Policy) -> tuple[str, tuple[Group, ...], tuple[Group, ...]]:
        """The attack, its counts by profile or by class, and the groups that stand out."""
        failing = self._failing(policy)[:1]
        attack = failing[0].attack if failing else most_exposing(self._game.attacks).name
        if not (failing or self._game.p_value < SIGNIFICANCE):
            return attack, (), ()
        level = SIGNIFICANCE / max(len(self._blind), 1)
        tested = [t for t in self._tested if t.attack == attack and t not in failing]
        profiles = [t for t in tested if t.partition.column == self._profile][:_MOST_CLASSES]
        standing_out = [
            t
            for t in sorted(tested, key=lambda t: t.p_against_other_members)
            if t.partition.column != self._profile
            and max(t.p_against_outsiders, t.p_against_other_members) < level
        ]
        profiles.sort(key=lambda t: t.code)
        groups = self._published(attack, [*(failing + standing_out)[:_MOST_LISTED], *profiles])
        by_profile = tuple(group for group in groups if group.column == self._profile)
        if all(group.exposed is None for group in by_profile) and not self._profile:
            by_profile = ()
        return attack, by_profile, tuple(group for group in groups if group.column != self._profile)

    def _over(self, policy: Policy) -> list[_Tested]:
        """When the members as a whole break the limit, naming a group adds no reason."""
        overall = 100 * (most_exposing(self._game.attacks).tpr_at_1pct_fpr or 0)
        if overall > policy.max_exposed and self._game.p_value < SIGNIFICANCE:
            return []
        return [t for t in self._blind if 100 * t.exposed / t.members > policy.max_exposed]

    def _failing(self, policy: Policy) -> list[_Tested]:
        level = _SIGNIFICANCE / max(len(self._blind), 1)
        return [t for t in self._over(policy) if t.p_against_outsiders < level]

    def _suspected(self, policy: Policy) -> list[_Tested]:
        """Over the limit beyond doubt, but its few outsiders neither prove nor explain that."""
        level = _SIGNIFICANCE / max(len(self._blind), 1)
        limit = max(policy.max_exposed / 100, FALSE_ALARMS)
        return [
            t
            for t in self._over(policy)
            if scipy.special.bdtrc(t.exposed - 1, t.members, limit) < level
            and t.p_against_other_members < level
            and (t.p_against_outsiders < SIGNIFICANCE or t.outsiders < _FEWEST_OUTSIDERS)
        ]

    def _published(self, attack: str, wanted: list[_Tested]) -> list[Group]:
        """Earlier groups have the first claim on what can be disclosed."""
        rows, scores = self._game.scores_of(attack)
        is_member = self._game.is_member[rows]
        disclosure, groups = Disclosure(accused(scores, is_member)[is_member]), []
        for tested in wanted:
            members = tested.partition.codes[rows[is_member]] == tested.code
            if disclosure.publish_size(members):
                is_safe = tested.exposed > 0 and disclosure.publish_recognised(members)
                groups.append(self._describe(tested, tested.exposed if is_safe else None))
        return groups

    def _describe(self, tested: _Tested, exposed: int | None) -> Group:
        return _group(tested.partition, tested.code, tested.members, exposed, self._levels)


def named_groups(real: Table, levels: Mapping[str, pa.Array]) -> Iterator[tuple[Group, Mask]]:
    """The groups of these people's columns that are large enough to name, with who is in each."""
    for partition in _by_column(real, np.arange(len(real))):
        sizes = np.bincount(partition.codes.astype(np.int64) + 1)[1:]
        for code in np.flatnonzero(np.minimum(sizes, len(real) - sizes) >= SMALLEST_GROUP).tolist():
            yield _group(partition, code, int(sizes[code]), None, levels), partition.codes == code


def _group(
    partition: _Partition,
    code: int,
    members: int,
    exposed: int | None,
    levels: Mapping[str, pa.Array],
) -> Group:
    if partition.kinds or partition.column is None:
        return Group(partition.kinds[code], members, exposed, partition.column)
    label = levels[partition.column][code].as_py()
    return Group("level" if code else "gap", members, exposed, partition.column, label)


def _test(game: Played, attack: str, partitions: list[_Partition]) -> list[_Tested]:
    rows, scores = game.scores_of(attack)
    is_member = game.is_member[rows]
    outcomes = 2 * is_member + accused(scores, is_member)
    all_hidden, all_exposed = np.bincount(outcomes, minlength=4)[2:]
    groups, tables = list[tuple[_Partition, int]](), []
    for partition in partitions:
        codes = partition.codes[rows].astype(np.int64) + 1
        table = np.bincount(4 * codes + outcomes, minlength=4 * codes.max() + 4).reshape(-1, 4)[1:]
        sizes = table[:, 2:].sum(axis=1)
        is_large = np.minimum(sizes, all_hidden + all_exposed - sizes) >= SMALLEST_GROUP
        groups += [(partition, code) for code in np.flatnonzero(is_large).tolist()]
        tables.append(table[is_large])
    cleared, wrong, hidden, exposed = np.concatenate(tables).T
    members, outsiders, beyond = hidden + exposed, cleared + wrong, scipy.stats.hypergeom.sf
    figures = (
        members,
        exposed,
        outsiders,
        beyond(exposed - 1, members + outsiders, members, exposed + wrong),
        beyond(exposed - 1, all_hidden + all_exposed, members, all_exposed),
    )
    by_group = zip(*(column.tolist() for column in figures), strict=True)
    return [_Tested(attack, *group, *row) for group, row in zip(groups, by_group, strict=True)]


def accused(scores: Floats, is_member: Mask) -> Mask:
    """At the threshold that accuses 1% of the outsiders."""
    outsiders = np.sort(scores[~is_member])
    return scores < float(outsiders[int(FALSE_ALARMS * len(outsiders))])


def _by_profile(game: MembershipGame) -> _Partition:
    around = game.knowledge.whitened
    isolation = around.isolation / around.copies
    codes = np.full(len(game.origins), -1, dtype=np.int8)
    codes[game.knowledge.scored] = isolation <= np.quantile(isolation, 1 - OUTLIER_SHARE)
    return _Partition(None, codes, ("outliers", "typical"))


def _by_column(real: Table, origins: Ints) -> Iterator[_Partition]:
    """Quantities are cut at their quartiles, whose values are never named."""
    for name, cells in real.quantities.items():
        counts = Counts.of(cells)
        if len(counts) > 1:
            quarters = np.select([counts.mid_ranks < 0.25, counts.mid_ranks > 0.75], [0, 1], -1)
            codes = np.nan_to_num(counts.rewrite(cells, quarters), nan=2).astype(np.int8)
            yield _Partition(name, codes[origins], ("lowest", "highest", "gap"))
    for name, codes in real.categories.items():
        yield _Partition(name, codes[origins])
