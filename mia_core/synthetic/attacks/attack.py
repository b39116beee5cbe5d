"""What an attack on a release is: its words, and a function of the attacker's knowledge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from mia_core.base.arrays import Floats
from mia_core.evidence.attack import AttackKind
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge

# What follows an attack's name when it adds up the scores of all the releases.
ADDED_UP = ":*"


@dataclass(frozen=True)
class Scores:
    """One for every candidate, or for each of ``knowledge.scored``. Lower means "member"."""

    values: Floats
    # The score from each column alone, and whether that is through exact values or through text.
    by_column: Mapping[str, Floats] = field(default_factory=dict)
    through: Literal["values", "text"] = "values"
    # As in `AttackerKnowledge`, where the attack fitted some.
    reuse_shares: Mapping[str, float] = field(default_factory=dict)


# None means that the attack has nothing to add on this release.
Scoring: TypeAlias = Callable[[AttackerKnowledge], Scores | None]


@dataclass(frozen=True)
class Attack(AttackKind):
    run: Scoring


def attack(
    knows: Literal["target", "population", "candidates"], title: str, description: str
) -> Callable[[Scoring], Attack]:
    """Declares an attack. Reports know it by the function's name, which must then never change."""
    return lambda run: Attack(run.__name__, knows, title, description, run)
