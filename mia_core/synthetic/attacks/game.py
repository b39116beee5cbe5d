"""The membership game: every attack scores the candidates, and the labels then grade it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.cores.once import kept_in
from mia_core.base.cores.threads import in_threads
from mia_core.base.i18n import _
from mia_core.base.progress import Progress, run_stages, silent
from mia_core.evidence.attack import AttackEvidence, AttackKind, weigh_attack
from mia_core.evidence.extreme_tail import longest_run_by_chance
from mia_core.evidence.p_values import Sides, by_side, overall_p_value
from mia_core.synthetic.attacks.attack import ADDED_UP, Attack, Scores
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.attacks.combined import COMBINED, combined
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.registry import ATTACKS
from mia_core.tables.table import Table


@dataclass(frozen=True)
class Recognised:
    """Candidates, all members, whom ``attack`` ranks before every one of its ``outsiders``."""

    attack: str
    rows: Ints
    outsiders: int
    by_chance: int
    is_certain: bool


class MembershipGame:
    """Holds a score for each person, in the candidates' order: it must never enter a result."""

    def __init__(
        self,
        candidates: Candidates,
        release: Table,
        level_values: Mapping[str, Floats] | None = None,
        copied: Mask | None = None,
        more: Iterable[Attack] = (),
        reuse_shares: Mapping[str, float] | None = None,
    ) -> None:
        self._blind = (*ATTACKS, *more)
        self.origins, self.is_member = candidates.origins, candidates.is_member
        self.households = candidates.table.households
        self.knowledge = AttackerKnowledge(
            candidates.table,
            release.take(release.order),
            candidates.scored,
            candidates.member_share,
            candidates.seed,
            level_values or {},
            fitted=candidates.projection,
            copied=copied,
            reuse_shares=reuse_shares,
        )
        # None where an attack has nothing to add.
        self._found: dict[str, Scores | None] = {}
        self.attacks: tuple[AttackEvidence, ...] = ()
        self.p_value = 1.0

    def score(self, progress: Progress = silent) -> list[AttackKind]:
        """Runs the attacks that see no label, from where it was interrupted if it was.

        Returns those that had something to add.
        """
        missing = [each for each in enumerate(self._blind, 1) if each[1].name not in self._found]

        def play(number: int, attack: Attack, report: Progress) -> None:
            report(
                0,
                _("Running attack {number} of {count}", number=number, count=len(self._blind) + 1),
            )
            kept_in(self._found, attack.name, partial(attack.run, self.knowledge))

        stages = [(1, partial(play, *each)) for each in missing]
        run_stages(stages, progress, self.knowledge.candidates.cells)
        return [attack for attack in self._blind if self._found[attack.name]]

    def run(self, progress: Progress = silent) -> Self:
        if self.attacks:
            return self
        blind = self.score(progress)
        # The combined attack sees labels, so it takes no part in the p-value.
        self.p_value = overall_p_value((self._by_group(a.name) for a in blind), extreme=True)
        learned = {COMBINED: [attack for attack in blind if not attack.name.endswith(ADDED_UP)]}
        if len(learned[COMBINED]) < len(blind):
            # More inputs can also blur it, so the one on the pooled rows alone is kept.
            learned[replace(COMBINED, name=COMBINED.name + ADDED_UP)] = blind
        for kind, inputs in learned.items():
            features = [self.on_scored(attack.name) for attack in inputs]
            self._found[kind.name] = Scores(
                combined(features, self.scored_is_member, self.knowledge.seed)
            )
        self.attacks = tuple(in_threads(self._weigh, [*blind, *learned]))
        return self

    @property
    def reuse_shares(self) -> dict[str, float]:
        return {n: s for found in self._scores for n, s in found.reuse_shares.items()}

    @property
    def _scores(self) -> list[Scores]:
        return [found for attack in self._blind if (found := self._found.get(attack.name))]

    @property
    def scored_is_member(self) -> Mask:
        return self.is_member[self.knowledge.scored]

    @property
    def scores_by_column(self) -> list[tuple[str, str, Floats]]:
        """Each column that an attack scores alone, through what, and its scores of the sample."""
        scored, everyone = self.knowledge.scored, len(self.origins)
        return [
            (name, found.through, scores[scored] if len(scores) == everyone else scores)
            for found in self._scores
            for name, scores in found.by_column.items()
        ]

    def scores_of(self, attack: str) -> tuple[Ints, Floats]:
        """The candidates that this attack scored, and their scores."""
        found = self._found[attack]
        assert found
        scores = found.values
        is_everyone = len(scores) == len(self.origins)
        return np.arange(len(scores)) if is_everyone else self.knowledge.scored, scores

    def on_scored(self, attack: str) -> Floats:
        rows, scores = self.scores_of(attack)
        return scores[rows.searchsorted(self.knowledge.scored)]

    def members_recognised_beyond_doubt(self) -> Recognised | None:
        """Return the most members that one attack ranks before every outsider, if beyond chance."""
        blind, found = [attack.name for attack in self.score()], []
        for name in blind:
            rows, scores = self.scores_of(name)
            outsiders = scores[~self.is_member[rows]]
            leading = np.flatnonzero(scores < outsiders.min())
            sizes = len(rows) - len(outsiders), len(outsiders)
            # Relatives are recognised together, and that is one stroke of luck.
            relatives = 0
            if self.households is not None:
                relatives = len(leading) - len(np.unique(self.households[rows[leading]]))
            chance, rare = (
                relatives + longest_run_by_chance(*sizes, risk / len(blind))
                for risk in (significance.RECOGNITION_SUSPECTED, significance.RECOGNITION)
            )
            ranked = rows[leading[np.argsort(scores[leading], kind="stable")]]
            found.append(Recognised(name, ranked, len(outsiders), chance, len(ranked) > rare))
        best = max(found, key=lambda each: len(each.rows) - each.by_chance)
        return best if len(best.rows) > best.by_chance else None

    def _by_group(self, attack: str) -> Sides:
        rows, scores = self.scores_of(attack)
        return by_side(scores, self.is_member, self.households, rows)

    def _weigh(self, kind: AttackKind) -> AttackEvidence:
        scores = self._by_group(kind.name)
        return weigh_attack(kind.name, kind.knows, *scores, uses_labels=kind not in self._blind)
