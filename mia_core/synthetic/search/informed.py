"""Attacks by someone who knows the remedy, and can apply it to the candidates."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.base.cores.once import kept_in
from mia_core.base.i18n import later
from mia_core.evidence.attack import AttackKind
from mia_core.synthetic.attacks.attack import Attack, Scores
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.tables.table import Table

INFORMED = AttackKind(
    "informed",
    "generator",
    later("Knows the remedy"),
    later("Makes a release from all the candidates, and checks whether the real one is closer."),
)
HOLES = AttackKind(
    "holes",
    "generator",
    later("Holes"),
    later("Looks for people whom the release avoids, as it does where close rows were removed."),
)


def informed_attacks(reference: Callable[[Table], Table]) -> tuple[Attack, ...]:
    """Return the two attacks. ``reference`` makes a release of the candidates, without labels."""

    kept: dict[AttackerKnowledge, Floats] = {}

    def ratios(knowledge: AttackerKnowledge) -> Floats:
        return kept_in(kept, knowledge, lambda: measure(knowledge))

    def measure(knowledge: AttackerKnowledge) -> Floats:
        """Return the log of the distance to each nearest row, over that to the reference's."""
        made = replace(knowledge, release=reference(knowledge.candidates), copied=None)
        theirs = made.ranked.to_release.distances.mean(axis=1, keepdims=True)
        return np.asarray(np.log((knowledge.ranked.to_release.distances + 1e-6) / (theirs + 1e-6)))

    return (
        Attack(**vars(INFORMED), run=lambda knowledge: Scores(ratios(knowledge).mean(axis=1))),
        Attack(**vars(HOLES), run=lambda knowledge: Scores(-ratios(knowledge)[:, 0])),
    )
