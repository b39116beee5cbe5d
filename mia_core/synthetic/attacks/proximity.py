"""Attacks on the idea that a release lies closer to its members."""

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.base.i18n import later
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.search import Neighbourhoods

_SHARPNESS = 6


@attack("target", later("Copies"), later("Looks for the person's exact row."))
def copies(knowledge: AttackerKnowledge) -> Scores:
    return Scores((~knowledge.is_copied).astype(float))


@attack(
    "population",
    later("Near-copies"),
    later("Looks for the person's row with small changes, or with one value changed."),
)
def near_copies(knowledge: AttackerKnowledge) -> Scores:
    return Scores(-knowledge.linkage.lead)


@attack("target", later("Nearest row"), later("Looks for a row very like the person's."))
def nearest(knowledge: AttackerKnowledge) -> Scores:
    return Scores(knowledge.ranked.to_release.distances[:, 0])


@attack(
    "population",
    later("Calibrated distance"),
    later("Checks whether that row is closer than similar real people are."),
)
def calibrated(knowledge: AttackerKnowledge) -> Scores:
    return Scores(calibrated_distance(knowledge.ranked))


@attack(
    "population",
    later("Calibrated, rare traits"),
    later("The same, with more weight on rare traits."),
)
def calibrated_components(knowledge: AttackerKnowledge) -> Scores:
    return Scores(calibrated_distance(knowledge.whitened))


@attack(
    "population",
    later("Density ratio"),
    later("Checks whether the release is denser around the person than the population is."),
)
def density_ratio(knowledge: AttackerKnowledge) -> Scores:
    """DOMIAS with nearest-neighbour densities: is the release denser here than the population?"""
    return Scores(
        np.asarray(knowledge.ranked.to_release.distances.mean(axis=1) / knowledge.ranked.isolation)
    )


@attack(
    "candidates",
    later("Vote"),
    later("Lets each synthetic row point to the candidates nearest to it."),
)
def vote(knowledge: AttackerKnowledge) -> Scores:
    near = knowledge.reverse_neighbours
    weights = (near.found.distances + 1e-6) ** -_SHARPNESS
    return Scores(near.tally(weights / (weights * near.copies).sum(axis=1, keepdims=True)))


def calibrated_distance(around: Neighbourhoods) -> Floats:
    return around.to_release.distances[:, 0] / around.isolation
