"""An attack on generators that blend real rows, as avatars and SMOTE do."""

import numpy as np
import scipy

from mia_core.base.arrays import Floats, Ints
from mia_core.base.i18n import later
from mia_core.base.options import DEFAULT_NCP
from mia_core.base.threads import slices
from mia_core.space.encoding import MOST_DENSE_LEVELS, Scale
from mia_core.space.ranks import CATEGORY_WEIGHT
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.search import NeighbourSearch

_NEAREST_CANDIDATES = 40
# Among blends that fit equally well, prefer near candidates.
_LOCALITY = 0.02
_RIDGE = 0.05
_CELLS_AT_ONCE = 1 << 18


@attack(
    "candidates",
    later("Unmixing"),
    later("Works out which candidates were blended into each synthetic row."),
)
def unmixing(knowledge: AttackerKnowledge) -> Scores:
    blends = _search(knowledge).reverse_neighbours(_NEAREST_CANDIDATES, knowledge.member_share)
    needed, places = np.unique(blends.firsts, return_inverse=True)
    real, released = _linear_space(knowledge, needed, blends.released)
    nearby = places.reshape(blends.firsts.shape)
    weights = np.empty(nearby.shape)
    for block in slices(len(weights), max(1, _CELLS_AT_ONCE // real[nearby[0]].size)):
        offsets = real[nearby[block]] - released[block, None]
        weights[block] = _blend_weights(offsets, blends.found.distances[block])
    return Scores(blends.tally(weights / blends.copies, 2) / np.sqrt(blends.popularity))


def _blend_weights(offsets: Floats, distances: Floats) -> Floats:
    """For each blend, weights that are not negative, add up to one, and best cancel its offsets."""
    sizes = np.sqrt(np.einsum("ijk,ijk->i", offsets, offsets) / offsets.shape[1]) + 1e-12
    spreads = np.sqrt((distances**2).mean(axis=1, keepdims=True)) + 1e-12
    systems = np.ones((len(offsets), offsets.shape[2] + 2, offsets.shape[1]))
    systems[:, :-2] = offsets.transpose(0, 2, 1) / sizes[:, None, None]
    systems[:, -2] = np.sqrt(_LOCALITY) * distances / spreads
    wanted, steps = np.append(np.zeros(systems.shape[1] - 1), 1), 100 * offsets.shape[1]
    weights = np.array([scipy.optimize.nnls(each, wanted, maxiter=steps)[0] for each in systems])
    # The last equation only fixes the scale, so rescaling gives the constrained optimum exactly.
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _search(knowledge: AttackerKnowledge) -> NeighbourSearch:
    """Ranks, with the leading components at equal weight: generators pick neighbours in those."""
    first, second = (
        knowledge.projection.project(table, DEFAULT_NCP).coordinates
        for table in (knowledge.candidates, knowledge.release)
    )
    real, released = knowledge.ranked_points((first, second))
    variances, leading = real.variances(), slice(-first.shape[1], None)
    weight = np.sqrt(variances[: leading.start].sum() / (variances[leading].sum() + 1e-12))
    for points in (real, released):
        points.coordinates[:, leading] *= weight
    return NeighbourSearch(real, released, knowledge.scored)


def _linear_space(
    knowledge: AttackerKnowledge, candidates: Ints, synthetic: Ints
) -> tuple[Floats, Floats]:
    """Decorrelated quantities and category indicators: a blend of rows stays a blend here."""
    tables = knowledge.candidates.take(candidates), knowledge.release.take(synthetic)
    scales = {name: Scale.fit(values) for name, values in knowledge.candidates.quantities.items()}
    everyone, real, released = (
        np.column_stack(
            [np.zeros(len(table)), *(s.apply(table.columns[n]) for n, s in scales.items() if s)]
        )
        for table in (knowledge.candidates, *tables)
    )
    variances, axes = np.linalg.eigh(everyone.T @ everyone / len(everyone))
    whitening = axes / np.sqrt(np.maximum(variances, 0) + _RIDGE)
    blocks = [real @ whitening], [released @ whitening]
    for name, codes in knowledge.candidates.categories.items():
        if len(seen := np.unique(codes)) <= MOST_DENSE_LEVELS:
            for side, table in zip(blocks, tables, strict=True):
                side.append(CATEGORY_WEIGHT * (table.columns[name][:, None] == seen))
    return np.hstack(blocks[0]), np.hstack(blocks[1])
