"""Runs every attack, and weighs what each achieved."""

from collections.abc import Callable, Mapping
from typing import Self

import numpy as np

from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent
from mia_core.base.threads import in_threads
from mia_core.evidence.attack import AttackEvidence, weigh_attack
from mia_core.evidence.significance import overall_p_value
from mia_core.synthetic.attacks import proximity
from mia_core.synthetic.attacks.combined import combined
from mia_core.synthetic.attacks.knowledge import Scene
from mia_core.synthetic.attacks.pairs import rare_pairs
from mia_core.synthetic.attacks.realigned import realigned
from mia_core.synthetic.attacks.reuse import value_reuse
from mia_core.synthetic.attacks.unmixing import unmixing
from mia_core.synthetic.sampling import draw_targets
from mia_core.tables.table import Table, stack

# Each attack's name, what its attacker must know, and its function. None means that it has
# nothing to add on this release.
ATTACKS: tuple[tuple[str, str, Callable[[Scene], Floats | None]], ...] = (
    ("copies", "target", proximity.copies),
    ("nearest", "target", proximity.nearest_row),
    ("calibrated", "population", proximity.calibrated),
    ("calibrated_components", "population", proximity.calibrated_components),
    ("realigned", "population", realigned),
    ("density_ratio", "population", proximity.density_ratio),
    ("vote", "candidates", proximity.vote),
    ("unmixing", "candidates", unmixing),
    ("value_reuse", "candidates", value_reuse),
    ("rare_pairs", "candidates", rare_pairs),
)


class Campaign:
    """Holds a score for each person, in the scene's order: it must never enter a result.

    An attack scores either every candidate or, on a large table, the scene's targets.
    """

    def __init__(
        self,
        members: Table,
        holdout: Table,
        release: Table,
        seed: int,
        level_values: Mapping[str, Floats] | None = None,
    ) -> None:
        # Where each candidate stands among the members followed by the holdout. Searches give
        # ties to the lower index, which unshuffled would always be a member's.
        self.origins = np.random.default_rng(seed).permutation(len(members) + len(holdout))
        self.is_member = self.origins < len(members)
        self.sample = draw_targets(len(members), len(holdout), seed)
        targets = np.arange(len(self.origins))
        if self.sample:
            drawn = np.append(self.sample.members, len(members) + self.sample.holdout)
            targets = np.flatnonzero(np.isin(self.origins, drawn))
        candidates = stack(members, holdout).take(self.origins)
        self.scene = Scene(
            candidates, release, targets, float(self.is_member.mean()), seed, level_values
        )
        self._scores: dict[str, Floats] = {}
        self._tried: set[str] = set()
        self.attacks: tuple[AttackEvidence, ...] = ()
        self.p_value = 1.0

    def run(self, progress: Progress = silent) -> Self:
        """Goes on from where it was interrupted, if it was."""
        if self.attacks:
            return self
        for done, (name, _knows, attack) in enumerate(ATTACKS):
            if name not in self._tried:
                step = _(
                    "Running attack {number} of {count}", number=done + 1, count=len(ATTACKS) + 1
                )
                progress(done / (len(ATTACKS) + 1), step)
                if (scores := attack(self.scene)) is not None:
                    self._scores[name] = scores
                self._tried.add(name)
        blind = {name: knows for name, knows, _attack in ATTACKS if name in self._scores}
        # The combined attack sees labels, so it takes no part in the p-value.
        self.p_value = overall_p_value(map(self._by_group, blind))
        self._scores["combined"] = combined(
            list(map(self.on_targets, blind)), self.target_is_member
        )
        self.attacks = (
            *in_threads(lambda a: weigh_attack(a[0], a[1], *self._by_group(a[0])), blind.items()),
            weigh_attack("combined", "labels", *self._by_group("combined"), uses_labels=True),
        )
        return self

    @property
    def target_is_member(self) -> Mask:
        return self.is_member[self.scene.targets]

    def scored(self, attack: str) -> tuple[Ints, Floats]:
        """The candidates that this attack scored, and their scores."""
        scores = self._scores[attack]
        return np.arange(len(scores)) if len(scores) == len(
            self.origins
        ) else self.scene.targets, scores

    def on_targets(self, attack: str) -> Floats:
        rows, scores = self.scored(attack)
        return scores[rows.searchsorted(self.scene.targets)]

    def _by_group(self, attack: str) -> tuple[Floats, Floats]:
        rows, scores = self.scored(attack)
        return scores[self.is_member[rows]], scores[~self.is_member[rows]]
