"""Whether a group of members is recognised, however well the rest are protected."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import pyarrow as pa
import scipy

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.base.policy import Policy
from mia_core.evidence.attack import AttackEvidence, most_exposing
from mia_core.evidence.p_values import excess_p_value
from mia_core.evidence.shareable.disclosure import Disclosure
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.tables.matching.counts import Counts
from mia_core.tables.table import Table

FALSE_ALARMS = 0.01
OUTLIER_SHARE = 0.1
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


class Attacked(Protocol):
    @property
    def attacks(self) -> tuple[AttackEvidence, ...]: ...

    @property
    def p_value(self) -> float | None: ...


class Played(Attacked, Protocol):
    """Attacks on a release or on a model, with their scores."""

    @property
    def p_value(self) -> float: ...

    @property
    def is_member(self) -> Mask: ...

    @property
    def households(self) -> Ints | None: ...

    def scores_of(self, attack: str) -> tuple[Ints, Floats]: ...


@dataclass(frozen=True, eq=False)
class Partition:
    """Groups that share no row: ``codes`` has one for each candidate, and -1 for no group."""

    column: str | None
    codes: Ints
    kinds: tuple[str, ...] = ()


@dataclass(frozen=True)
class GroupTest:
    """One group under one attack. Only ``p_value`` is corrected for the number of tests."""

    attack: str
    partition: Partition
    code: int
    members: int
    exposed: float
    outsiders: int
    p_against_outsiders: float
    p_against_other_members: float
    p_value: float = 1


class GroupTests:
    """The rule on groups, over the tests of blind attacks, the most significant first."""

    def __init__(
        self, overall: Attacked, tests: list[GroupTest], levels: Mapping[str, pa.Array], tries: int
    ) -> None:
        self._overall, self._blind, self._levels = overall, tests, levels
        self._tries = max(tries, 1)

    def among(self, tries: int) -> Self:
        """Return the tests, corrected for so many audits."""
        corrected = copy(self)
        corrected._blind = [replace(t, p_value=tries * t.p_value) for t in self._blind]
        return corrected

    def findings(self, policy: Policy, **more: str) -> list[Finding]:
        """Return the group that fails the audit, or else one that bars its pass, if any."""
        if failing := self._failing(policy):
            worst = failing[0]
            values = {"attack": worst.attack, "limit": policy.max_exposed, "p_value": worst.p_value}
            return [Finding("group_exposed", values | vars(self._with_count(worst)) | more)]
        suspected = self._suspected(policy)[:1]
        return [
            Finding("group_unconfirmed", vars(self._describe(t, None)) | more) for t in suspected
        ]

    def _over(self, policy: Policy) -> list[GroupTest]:
        if is_exposed_overall(self._overall, policy):
            return []
        return [t for t in self._blind if 100 * t.exposed / t.members > policy.max_exposed]

    def _failing(self, policy: Policy) -> list[GroupTest]:
        return [t for t in self._over(policy) if t.p_value < significance.GROUPS]

    def _suspected(self, policy: Policy) -> list[GroupTest]:
        """Return those clearly over the limit, whose outsiders neither prove nor explain it."""
        level = significance.GROUPS / self._tries
        limit = max(policy.max_exposed / 100, FALSE_ALARMS)
        return [
            t
            for t in self._over(policy)
            if scipy.special.bdtrc(int(t.exposed) - 1, t.members, limit) < level
            and t.p_against_other_members < level
            and (t.p_against_outsiders < significance.DETECTION or t.outsiders < _FEWEST_OUTSIDERS)
        ]

    def _with_count(self, tested: GroupTest) -> Group:
        """Return the group with its recognised count, if there is one that may be published."""
        return self._describe(tested, None)

    def _describe(self, tested: GroupTest, exposed: int | None) -> Group:
        partition, code = tested.partition, tested.code
        if partition.kinds or partition.column is None:
            return Group(partition.kinds[code], tested.members, exposed, partition.column)
        label = self._levels[partition.column][code].as_py()
        return Group("level" if code else "gap", tested.members, exposed, partition.column, label)


def is_exposed_overall(overall: Attacked, policy: Policy) -> bool:
    """Return whether the members as a whole break the limit. Naming a group then adds nothing."""
    exposed = 100 * (most_exposing(overall.attacks).tpr_at_1pct_fpr or 0)
    return exposed > policy.max_exposed and (overall.p_value or 0) < significance.DETECTION


class Groups(GroupTests):
    """The groups of one game, by Fisher's test. Those of ``profile`` are always listed."""

    def __init__(
        self,
        game: Played,
        partitions: list[Partition],
        levels: Mapping[str, pa.Array],
        profile: str | None,
    ) -> None:
        self._game, self._profile = game, profile
        resolved = [attack for attack in game.attacks if attack.tpr_at_1pct_fpr is not None]
        tested = [t for attack in resolved for t in _test(game, attack.name, partitions)]
        # The attack that saw labels has no valid p-value, so it decides nothing.
        blind = {attack.name for attack in resolved if not attack.uses_labels}
        tries = sum(t.attack in blind for t in tested)
        tested.sort(key=lambda t: t.p_against_outsiders)
        self._tested = [replace(t, p_value=t.p_against_outsiders * tries) for t in tested]
        super().__init__(game, [t for t in self._tested if t.attack in blind], levels, tries)

    @classmethod
    def of_release(
        cls, game: MembershipGame, real: Table, levels: Mapping[str, pa.Array]
    ) -> "Groups":
        """Return the groups of every real column as it was read, released or not."""
        return cls(game, [_by_profile(game), *_by_column(real, game.origins)], levels, None)

    @classmethod
    def of_model(
        cls, game: Played, real: Table, levels: Mapping[str, pa.Array], target: str | None
    ) -> "Groups":
        return cls(game, list(_by_column(real, np.arange(len(real)))), levels, target)

    def listed(self, policy: Policy) -> tuple[str, tuple[Group, ...], tuple[Group, ...]]:
        """Return the attack, its counts by profile or by class, and the groups that stand out."""
        failing = self._failing(policy)[:1]
        attack = failing[0].attack if failing else most_exposing(self._game.attacks).name
        if not (failing or self._game.p_value < significance.DETECTION):
            return attack, (), ()
        level = significance.DETECTION / self._tries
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

    def _with_count(self, tested: GroupTest) -> Group:
        return self._published(tested.attack, [tested])[0]

    def _published(self, attack: str, wanted: list[GroupTest]) -> list[Group]:
        """Return the groups that can be described. Earlier ones have the first claim."""
        rows, scores = self._game.scores_of(attack)
        is_member = self._game.is_member[rows]
        disclosure, groups = Disclosure(accused(scores, is_member)[is_member]), []
        for tested in wanted:
            members = tested.partition.codes[rows[is_member]] == tested.code
            if disclosure.publish_size(members):
                is_safe = tested.exposed > 0 and disclosure.publish_recognised(members)
                groups.append(self._describe(tested, int(tested.exposed) if is_safe else None))
        return groups


def named_groups(real: Table) -> Iterator[tuple[Partition, int]]:
    """Yield the groups of these people's columns that are large enough to name."""
    for partition in _by_column(real, np.arange(len(real))):
        sizes = np.bincount(partition.codes.astype(np.int64) + 1)[1:]
        for code in np.flatnonzero(np.minimum(sizes, len(real) - sizes) >= SMALLEST_GROUP).tolist():
            yield partition, code


def _test(game: Played, attack: str, partitions: list[Partition]) -> list[GroupTest]:
    rows, scores = game.scores_of(attack)
    is_member = game.is_member[rows]
    outcomes = 2 * is_member + accused(scores, is_member)
    all_hidden, all_exposed = np.bincount(outcomes, minlength=4)[2:]
    groups, tables, effects = list[tuple[Partition, int]](), [], []
    hit = np.flatnonzero(outcomes % 2)
    for partition in partitions:
        codes = partition.codes[rows].astype(np.int64) + 1
        table = np.bincount(4 * codes + outcomes, minlength=4 * codes.max() + 4).reshape(-1, 4)[1:]
        sizes = table[:, 2:].sum(axis=1)
        is_large = np.minimum(sizes, all_hidden + all_exposed - sizes) >= SMALLEST_GROUP
        groups += [(partition, code) for code in np.flatnonzero(is_large).tolist()]
        tables.append(table[is_large])
        effects.append(_clumping(codes[hit], game.households, rows[hit], len(table))[is_large])
    cleared, wrong, hidden, exposed = np.concatenate(tables).T
    members, outsiders, effect = hidden + exposed, cleared + wrong, np.concatenate(effects)
    others = all_exposed - exposed, all_hidden + all_exposed - members
    p_values = np.vectorize(excess_p_value, [float])
    figures = (
        members,
        exposed,
        outsiders,
        p_values(exposed, members, wrong, outsiders, effect),
        p_values(exposed, members, *others, effect),
    )
    by_group = zip(*(column.tolist() for column in figures), strict=True)
    return [GroupTest(attack, *group, *row) for group, row in zip(groups, by_group, strict=True)]


def _clumping(codes: Ints, households: Ints | None, accused: Ints, groups: int) -> Floats:
    """Return each group's design effect: how many of a household are accused at once."""
    if households is None:
        return np.ones(groups)
    pairs, together = np.unique(households[accused] * (groups + 1) + codes, return_counts=True)
    squares, people = (np.bincount(pairs % (groups + 1), together**n, groups + 1) for n in (2, 1))
    return np.asarray(np.maximum(squares / np.maximum(people, 1), 1)[1:])


def accused(scores: Floats, is_member: Mask) -> Mask:
    """Return who is accused at the threshold that accuses 1% of the outsiders."""
    outsiders = np.sort(scores[~is_member])
    return scores < float(outsiders[int(FALSE_ALARMS * len(outsiders))])


def _by_profile(game: MembershipGame) -> Partition:
    around = game.knowledge.whitened
    isolation = around.isolation / around.copies
    codes = np.full(len(game.origins), -1, dtype=np.int8)
    codes[game.knowledge.scored] = isolation <= np.quantile(isolation, 1 - OUTLIER_SHARE)
    return Partition(None, codes, ("outliers", "typical"))


def _by_column(real: Table, origins: Ints) -> Iterator[Partition]:
    """Yield each column's groups. Quantities are cut at quartiles, which are never named."""
    for name, cells in real.quantities.items():
        counts = Counts.of(cells)
        if len(counts) > 1:
            quarters = np.select([counts.mid_ranks < 0.25, counts.mid_ranks > 0.75], [0, 1], -1)
            codes = np.nan_to_num(counts.rewrite(cells, quarters), nan=2).astype(np.int8)
            yield Partition(name, codes[origins], ("lowest", "highest", "gap"))
    for name, codes in real.categories.items():
        yield Partition(name, codes[origins])
