"""An attack on generators that blend real rows, as avatars and SMOTE do."""

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.base.cores.threads import in_threads, slices
from mia_core.base.i18n import later
from mia_core.base.options import DEFAULT_NCP
from mia_core.space.encoding import MOST_DENSE_LEVELS, Scale
from mia_core.space.ranks import CATEGORY_WEIGHT
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.search import NeighbourSearch

_NEAREST_CANDIDATES = 40
# Among blends that fit equally well, prefer near candidates.
_LOCALITY = 0.02
_RIDGE = 0.05
_BLENDS_AT_ONCE = 2_048


@attack(
    "candidates",
    later("Unmixing"),
    later("Works out which candidates were blended into each synthetic row."),
)
def unmixing(knowledge: AttackerKnowledge) -> Scores:
    from mia_core.space.blends import blend_weights

    blends = _search(knowledge).reverse_neighbours(_NEAREST_CANDIDATES, knowledge.member_share)
    needed, places = np.unique(blends.firsts, return_inverse=True)
    real, released = _linear_space(knowledge, needed, blends.released)
    nearby, distances = places.reshape(blends.firsts.shape), blends.found.distances
    spreads = np.sqrt((distances**2).mean(axis=1, keepdims=True)) + 1e-12
    costs = np.sqrt(_LOCALITY) * distances / spreads

    def unmix(block: slice) -> Floats:
        return blend_weights(real, nearby[block], released[block], costs[block])

    weights = np.vstack(in_threads(unmix, slices(len(nearby), _BLENDS_AT_ONCE)))
    return Scores(blends.tally(weights / blends.copies, 2) / np.sqrt(blends.popularity))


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
