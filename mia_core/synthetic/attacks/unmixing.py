"""An attack on generators that blend real rows, as avatars and SMOTE do."""

import numpy as np
import scipy

from mia_core.base.arrays import Floats, Ints
from mia_core.base.options import DEFAULT_NCP
from mia_core.space.encoding import MOST_DENSE_LEVELS, Scale
from mia_core.synthetic.attacks.knowledge import CATEGORY_WEIGHT, Scene
from mia_core.synthetic.attacks.search import Arena

_INGREDIENTS = 40
# Among recipes that fit equally well, prefer near ingredients.
_LOCALITY = 0.02
_RIDGE = 0.05


def unmixing(scene: Scene) -> Floats:
    """The attacker works out which candidates, in what proportions, make up each synthetic row."""
    blends = _neighbourhoods(scene).testimony(_INGREDIENTS, scene.member_share)
    needed, places = np.unique(blends.firsts, return_inverse=True)
    real, released = _linear_space(scene, needed, blends.witnesses)
    ingredients = places.reshape(blends.firsts.shape)
    weights = [
        _recipe(real[rows] - blend, distances)
        for blend, rows, distances in zip(
            released, ingredients, blends.found.distances, strict=True
        )
    ]
    return blends.tally(np.array(weights) / blends.copies)


def _recipe(offsets: Floats, distances: Floats) -> Floats:
    """Weights that are not negative, add up to one, and best cancel the offsets."""
    size = np.sqrt((offsets**2).sum(axis=1).mean()) + 1e-12
    cost = np.sqrt(_LOCALITY) * distances / (np.sqrt((distances**2).mean()) + 1e-12)
    system = np.vstack([offsets.T / size, cost, np.ones(len(offsets))])
    target = np.zeros(len(system))
    target[-1] = 1
    weights = scipy.optimize.nnls(system, target, maxiter=100 * len(offsets))[0]
    # The last equation only fixes the scale, so rescaling gives the constrained optimum exactly.
    return weights / float(weights.sum())


def _neighbourhoods(scene: Scene) -> Arena:
    """Ranks, with the leading components at equal weight: blenders pick neighbours in those."""
    first, second = (
        scene.projection.project(table, DEFAULT_NCP).coordinates
        for table in (scene.candidates, scene.release)
    )
    real, released = scene.ranked_points((first, second))
    variances, leading = real.variances(), slice(-first.shape[1], None)
    weight = np.sqrt(variances[: leading.start].sum() / (variances[leading].sum() + 1e-12))
    for points in (real, released):
        points.coordinates[:, leading] *= weight
    return Arena(real, released, scene.targets)


def _linear_space(scene: Scene, candidates: Ints, synthetic: Ints) -> tuple[Floats, Floats]:
    """Decorrelated quantities and category indicators: a blend of rows stays a blend here."""
    tables = scene.candidates.take(candidates), scene.release.take(synthetic)
    scales = {name: Scale.fit(values) for name, values in scene.candidates.quantities.items()}
    everyone, real, released = (
        np.column_stack(
            [np.zeros(len(table)), *(s.apply(table.columns[n]) for n, s in scales.items() if s)]
        )
        for table in (scene.candidates, *tables)
    )
    variances, axes = np.linalg.eigh(everyone.T @ everyone / len(everyone))
    whitening = axes / np.sqrt(np.maximum(variances, 0) + _RIDGE)
    blocks = [real @ whitening], [released @ whitening]
    for name, codes in scene.candidates.categories.items():
        if len(seen := np.unique(codes)) <= MOST_DENSE_LEVELS:
            for side, table in zip(blocks, tables, strict=True):
                side.append(2 * CATEGORY_WEIGHT * (table.columns[name][:, None] == seen))
    return np.hstack(blocks[0]), np.hstack(blocks[1])
