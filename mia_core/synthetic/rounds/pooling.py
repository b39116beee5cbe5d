"""The null model of rounds: the scores are kept, and the people are dealt again."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy

from mia_core.base.arrays import Array, Ints, Mask
from mia_core.base.cores.once import once
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.base.policy import Policy
from mia_core.evidence.attack import most_exposing
from mia_core.evidence.auc import Z
from mia_core.evidence.dealings import FOLDS, Dealings
from mia_core.evidence.excess import Excess, z_of_best
from mia_core.synthetic.checks.check import Observation
from mia_core.synthetic.copies.verbatim import CopyTest
from mia_core.synthetic.criteria.attempt import Attempt
from mia_core.synthetic.criteria.result import CRITERIA, Weighed, weigh_attempts
from mia_core.synthetic.groups import (
    FALSE_ALARMS,
    GroupTest,
    GroupTests,
    is_exposed_overall,
    named_groups,
)
from mia_core.synthetic.rounds.playing import UNTESTED, Round
from mia_core.synthetic.rounds.pooled_attacks import learnt_ranks, overall_p_value, weigh_ranks
from mia_core.tables.table import Study

_MOST_GROUPS_TESTED = 200


class Pooled:
    """The evidence of all the rounds. It holds people's scores, so it must never enter a result."""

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
        self.p_value: float | None = overall_p_value(self.dealings, self.blind)
        self.way_out: Mapping[str, Any] = {"rounds": len(rounds), "people": len(tracked)}

    def copies(self) -> list[CopyTest]:
        return self._copies[:1]

    def near_copies(self) -> list[CopyTest]:
        return self._copies[1:]

    def criteria(self) -> dict[str, Weighed | None]:
        return self._criteria

    def observations(self, check: str) -> list[tuple[Observation, ...]]:
        return [each.summary.observations[check] for each in self.rounds]

    def groups(self, policy: Policy) -> GroupTests | None:
        """Test the groups that are most often accused, whatever each person's part in a round."""
        if self.attacks[0].tpr_at_1pct_fpr is None or is_exposed_overall(self, policy):
            return None
        real, is_in = self._cohort.real["members"].take(self.tracked), ~self.dealings.is_out
        accused = {a.name: self._accused(a.name) for a in self.attacks if not a.uses_labels}
        rates = {name: hits.mean(axis=0) for name, hits in accused.items()}
        groups = [(*group, group[0].codes == group[1]) for group in named_groups(real)]
        suspects = [
            (rate[people].mean() * people.sum() ** 0.5, name, partition, code, people)
            for partition, code, people in groups
            for name, rate in rates.items()
            if rate[people].mean() > policy.max_exposed / 200
        ]
        suspects = sorted(suspects, key=lambda suspect: -suspect[0])[:_MOST_GROUPS_TESTED]
        if not suspects:
            return None
        values = np.array([np.where(s[4], accused[s[1]], np.nan) for s in suspects], np.float32)
        tests = []
        for found, suspect in zip(self.dealings.contrasts(values), suspects, strict=True):
            _weight, name, partition, code, people = suspect
            # Each person counts once, with their rate over the rounds.
            size, everyone = int(people.sum()), round(accused[name][is_in].mean() * len(real))
            exposed = found.members * size
            against_others = scipy.stats.hypergeom.sf(int(exposed) - 1, len(real), size, everyone)
            p_values = found.p_alone, float(against_others), found.p_value
            tests.append(GroupTest(name, partition, code, size, exposed, size, *p_values))
        tests.sort(key=lambda test: (test.p_value, -test.exposed / test.members))
        return GroupTests(self, tests, self._cohort.levels, len(groups) * len(accused))

    def times_recognised(self) -> Ints:
        """Return in how many of their rounds as a member each tracked person was recognised."""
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

    @once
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
        usual = [place for place, attempt in enumerate(attempts) if not attempt.added]
        if 0 < len(usual) < len(attempts):
            alone = self.dealings.contrasts(values[usual])
            contrasts |= {attempts[place]: c for place, c in zip(usual, alone, strict=True)}
        people = dict(
            zip(attempts, (~np.isnan(values)).any(axis=1).sum(axis=1).tolist(), strict=True)
        )

        def weigh(attempt: Attempt, tries: int) -> Excess | None:
            found = contrasts[attempt]
            excess = contrasts[attempt].members - contrasts[attempt].holdout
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

    @once
    def _copies(self) -> list[CopyTest]:
        """Exact copies, then near-copies. The counts are those of an average round."""
        units, is_out = self._everyone.units, self._everyone.is_out
        tests, size = [], len(units) / FOLDS
        for hits in np.stack([each.copied for each in self.rounds], axis=1):
            # Only those who were ever copied can tell anything, so a large cohort costs little.
            ever = np.unique(units[hits.any(axis=0)])[: len(self.tracked)]
            people = np.flatnonzero(np.isin(units, np.union1d(ever, units[self.tracked])))
            is_tracked = len(people) == len(self.tracked)
            dealings = self.dealings if is_tracked else self._everyone.among(people)
            [found] = dealings.contrasts(hits[None, :, people].astype(np.float32))
            inside, outside = float(hits[~is_out].mean()), float(hits[is_out].mean())
            counts = max(1, round(inside * size * (FOLDS - 1))), round(outside * size)
            tests.append(CopyTest(*counts, 100 * (inside - outside), found.p_value))
        return tests


def _side_by_side(
    wanted: Sequence[object], rounds: Sequence[tuple[Sequence[object], Array]], missing: float
) -> Array:
    """Return values by key, round and person, from each round's keys and its row for each."""
    places = {key: place for place, key in enumerate(wanted)}
    values = np.full((len(wanted), len(rounds), rounds[0][1].shape[1]), missing, np.float32)
    for number, (keys, rows) in enumerate(rounds):
        for key, row in zip(keys, rows, strict=True):
            if key in places:
                values[places[key], number] = row
    return values
