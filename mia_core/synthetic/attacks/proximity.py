"""Attacks on the idea that a release lies closer to its members."""

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.synthetic.attacks.knowledge import Scene
from mia_core.synthetic.attacks.search import Surroundings
from mia_core.tables.table import row_identities

_SHARPNESS = 6


def copies(scene: Scene) -> Floats:
    """The attacker looks for the target's exact row."""
    rows = row_identities({"members": scene.candidates, "synthetic": scene.release})
    return np.isin(rows["members"], rows["synthetic"], invert=True).astype(float)


def nearest_row(scene: Scene) -> Floats:
    """The attacker looks for a row very like the target's."""
    return scene.ranked.to_release.distances[:, 0]


def calibrated(scene: Scene) -> Floats:
    """The attacker also asks how close a row would be anyway, from people like the target."""
    return _calibrated(scene.ranked)


def calibrated_components(scene: Scene) -> Floats:
    """The same, in the space where rare traits weigh most."""
    return _calibrated(scene.whitened)


def density_ratio(scene: Scene) -> Floats:
    """DOMIAS with nearest-neighbour densities: is the release denser here than the population?"""
    return np.asarray(scene.ranked.to_release.distances.mean(axis=1) / scene.ranked.isolation)


def vote(scene: Scene) -> Floats:
    """Each synthetic row shares one vote among the candidates that it could have come from."""
    ballots = scene.ballots
    weights = (ballots.found.distances + 1e-6) ** -_SHARPNESS
    return ballots.tally(weights / (weights * ballots.copies).sum(axis=1, keepdims=True))


def _calibrated(around: Surroundings) -> Floats:
    return around.to_release.distances[:, 0] / around.isolation
