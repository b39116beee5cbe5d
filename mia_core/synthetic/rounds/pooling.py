"""From the rounds to one verdict."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from mia_core.base.arrays import Array, Ints, Mask
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.base.policy import Policy
from mia_core.evidence.attack import most_exposing
from mia_core.evidence.auc import Z
from mia_core.evidence.dealings import FOLDS, Dealings
from mia_core.evidence.excess import Excess, z_of_best
from mia_core.evidence.verdict import SIGNIFICANCE, decide
from mia_core.synthetic.assessment import Judgement
from mia_core.synthetic.criteria.attempt import Attempt
from mia_core.synthetic.criteria.result import CRITERIA, Weighed, judge_criteria, weigh_attempts
from mia_core.synthetic.groups import FALSE_ALARMS, Group, named_groups
from mia_core.synthetic.rounds.playing import UNTESTED, Round
from mia_core.synthetic.rounds.pooled_attacks import learnt_ranks, overall_p_value, weigh_ranks
from mia_core.tables.table import Study

# As on one release: the overall test has its own false alarms, so these get few.
_COPIES_SIGNIFICANCE, _GROUP_SIGNIFICANCE = 0.005, 0.01
_MOST_GROUPS_TESTED = 200


class Pooled:
    """``cohort`` has everyone as its members. It holds scores, so it must never enter a result."""

    def __init__(
        self, cohort: Study, everyone: Dealings, tracked: Ints, rounds: Sequence[Round]
    ) -> None:
        self._cohort, self._everyone, self.tracked, self.rounds = cohort, everyone, tracked, rounds
        self.dealings = everyone if len(tracked) == len(everyone.units) else everyone.among(tracked)
        knows = {name: what for each in rounds for name, what in each.summary.attacks.items()}
        # An attack that had nothing to add in a round suspects nobody there.
        self.blind = _side_by_side(
            list(knows), [(list(each.summary.attacks), each.ranks) for each in rounds], 0.5
        )
        learnt = learnt_ranks(self.dealings, self.blind)
        kinds = [(name, what, False) for name, what in knows.items()]
        kinds += [(kind.name, kind.knows, True) for kind in learnt]
        ranks = np.array([*self.blind, *learnt.values()])
        self._ranks = dict(zip((kind[0] for kind in kinds), ranks, strict=True))
        self.attacks = weigh_ranks(self.dealings, kinds, ranks)
        self.p_value = overall_p_value(self.dealings, self.blind)

    def judge(self, policy: Policy, findings: Sequence[Finding]) -> Judgement:
        """``findings`` are those about the files."""
        criteria = judge_criteria(self._criteria, policy, findings)
        found = [*findings, *self._copy_findings(policy), *self._group_findings(policy)]
        people, rounds = len(self.tracked), len(self.rounds)
        membership, verdict = (
            decide(self.attacks, self.p_value, policy, each, people, rounds=rounds)
            for each in (found, found + criteria.findings(policy))
        )
        return Judgement(verdict, self.attacks, self.p_value, criteria, membership)

    def times_recognised(self) -> Ints:
        """For each tracked person, in how many of their rounds as a member."""
        return np.asarray(
            (self._accused(most_exposing(self.attacks).name) & ~self.dealings.is_out).sum(axis=0)
        )

    def auc_by_dealing(self, attack: str) -> tuple[float, ...]:
        shape = len(self.dealings.folds), FOLDS, -1
        pairs = zip(
            self._ranks[attack].reshape(shape), self.dealings.is_out.reshape(shape), strict=True
        )
        return tuple(float(0.5 + ranks[out].mean() - ranks[~out].mean()) for ranks, out in pairs)

    def _accused(self, attack: str) -> Mask:
        ranks = self._ranks[attack]
        return np.asarray(
            ranks < np.quantile(ranks[self.dealings.is_out], FALSE_ALARMS, method="higher")
        )

    @cached_property
    def _criteria(self) -> dict[str, Weighed | None]:
        def keys(each: Round) -> list[tuple[str, Attempt]]:
            return [(n, attempt) for n, tried in each.summary.attempts.items() for attempt in tried]

        found = {}
        for name in CRITERIA:
            wanted = list(
                dict.fromkeys(k for each in self.rounds for k in keys(each) if k[0] == name)
            )
            values = _side_by_side(wanted, [(keys(r), r.successes) for r in self.rounds], UNTESTED)
            values[values == UNTESTED] = np.nan
            found[name] = self._weigh(name, [attempt for _name, attempt in wanted], values)
        return found

    def _weigh(self, name: str, attempts: list[Attempt], values: Array) -> Weighed | None:
        if not attempts:
            return None
        contrasts = dict(zip(attempts, self.dealings.contrasts(values), strict=True))
        people = dict(
            zip(attempts, (~np.isnan(values)).any(axis=1).sum(axis=1).tolist(), strict=True)
        )

        def weigh(attempt: Attempt, tries: int) -> Excess | None:
            found, excess = (
                contrasts[attempt],
                contrasts[attempt].members - contrasts[attempt].holdout,
            )
            if people[attempt] < SMALLEST_GROUP:
                return None
            return Excess(
                members=found.members,
                holdout=found.holdout,
                excess=excess,
                excess_interval=(
                    max(-1.0, excess - z_of_best(tries) * found.error),
                    min(1.0, excess + Z * found.error),
                ),
                p_value=min(1.0, len(CRITERIA) * found.p_value),
                members_tested=people[attempt],
                holdout_tested=people[attempt],
            )

        return weigh_attempts(attempts, weigh, self.rounds[0].summary.settings[name])

    @cached_property
    def _copies(self) -> Mapping[str, tuple[float, float, float]]:
        """Only those who were ever copied can tell anything, so a large cohort costs little."""
        copied, units = (
            np.stack([each.copied for each in self.rounds], axis=1),
            self._everyone.units,
        )
        is_out, found = self._everyone.is_out, {}
        for code, hits in zip(("too_many_copies", "too_many_near_copies"), copied, strict=True):
            ever = np.unique(units[hits.any(axis=0)])[: len(self.tracked)]
            people = np.flatnonzero(np.isin(units, np.union1d(ever, units[self.tracked])))
            dealings = (
                self.dealings if len(people) == len(self.tracked) else self._everyone.among(people)
            )
            [test] = dealings.contrasts(hits[None, :, people].astype(np.float32))
            found[code] = float(hits[~is_out].mean()), float(hits[is_out].mean()), test.p_value
        return found

    def _copy_findings(self, policy: Policy) -> Iterator[Finding]:
        """The counts are those of an average round."""
        size = len(self._everyone.units) / FOLDS
        for code, (inside, outside, p_value) in self._copies.items():
            excess = 100 * (inside - outside)
            if p_value < _COPIES_SIGNIFICANCE and excess > policy.max_copies:
                members = max(1, round(inside * size * (FOLDS - 1)))
                yield Finding(
                    code, {"members": members, "outsiders": round(outside * size), "excess": excess}
                )

    def _group_findings(self, policy: Policy) -> list[Finding]:
        limit, is_in = policy.max_exposed / 100, ~self.dealings.is_out
        overall = most_exposing(self.attacks).tpr_at_1pct_fpr
        if overall is None or (overall > limit and self.p_value < SIGNIFICANCE):
            return []
        real = self._cohort.real["members"].take(self.tracked)
        accused = {a.name: self._accused(a.name) for a in self.attacks if not a.uses_labels}
        rates = {name: hits.mean(axis=0) for name, hits in accused.items()}
        # Groups are picked by their rate over all rounds, whatever each person's part in them.
        suspects: list[tuple[float, str, Group, Mask]] = [
            (float(rate[people].mean()), name, group, people)
            for group, people in named_groups(real, self._cohort.levels)
            for name, rate in rates.items()
            if rate[people].mean() > limit / 2
        ]
        suspects = sorted(suspects, key=lambda s: -s[0] * s[2].members ** 0.5)[:_MOST_GROUPS_TESTED]
        if not suspects:
            return []
        values = np.array([np.where(s[3], accused[s[1]], np.nan) for s in suspects], np.float32)
        tested = sorted(
            zip(self.dealings.contrasts(values), suspects, strict=True),
            key=lambda t: (t[0].p_value, -t[0].members),
        )
        return [
            Finding(
                "group_exposed",
                vars(group)
                | {"attack": name, "limit": policy.max_exposed, "p_value": found.p_value},
            )
            for found, (_rate, name, group, people) in tested
            if found.p_value < _GROUP_SIGNIFICANCE and accused[name][is_in & people].mean() > limit
        ][:1]


def _side_by_side(
    wanted: Sequence[object], rounds: Sequence[tuple[Sequence[object], Array]], missing: float
) -> Array:
    """By key, round and person, from each round's keys and its row for each."""
    places = {key: place for place, key in enumerate(wanted)}
    values = np.full((len(wanted), len(rounds), rounds[0][1].shape[1]), missing, np.float32)
    for number, (keys, rows) in enumerate(rounds):
        for key, row in zip(keys, rows, strict=True):
            if key in places:
                values[places[key], number] = row
    return values
