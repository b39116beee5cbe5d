"""An attack on generators that learn means and correlations, as a Gaussian copula does."""

import numpy as np
from scipy import special

from mia_core.base.arrays import Floats
from mia_core.base.i18n import later
from mia_core.space.encoding import MOST_DENSE_LEVELS
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge

# With more people than this for each correlation, nobody moves them enough to show.
_MOST_PEOPLE_EACH = 5
_LEAST_SHRINKAGE = 0.05


@attack(
    "candidates",
    later("Remembered correlations"),
    later("Checks whether the release's correlations lean towards the person."),
)
def correlations(knowledge: AttackerKnowledge) -> Scores | None:
    """Mahalanobis distance under the release's covariance, against that under the candidates'."""
    size, count = len(knowledge.candidates), len(knowledge.candidates.columns)
    if size > _MOST_PEOPLE_EACH * count * (count - 1) / 2:
        return None
    columns = [special.ndtri(np.concatenate(ranks)) for ranks in knowledge.ranks.values()]
    for name, codes in knowledge.candidates.categories.items():
        if len(seen := np.unique(codes)) <= MOST_DENSE_LEVELS:
            columns += list(np.append(codes, knowledge.release.columns[name]) == seen[1:, None])
    if len(varying := [cells for cells in columns if cells[:size].std() > 0]) < 2:
        return None
    points = np.column_stack(varying).astype(float)
    points /= points[:size].std(axis=0)
    real, released = points[:size], points[size:]
    shrinkage = max(_LEAST_SHRINKAGE, len(varying) / min(size, len(released)))
    theirs, ours = (_mahalanobis(real, rows, shrinkage) for rows in (released, real))
    return Scores(theirs / ours)


def _mahalanobis(points: Floats, fitted: Floats, shrinkage: float) -> Floats:
    centre = fitted.mean(axis=0)
    covariance = (fitted - centre).T @ (fitted - centre) / len(fitted)
    offsets = points - centre
    scaled = np.linalg.solve(covariance + shrinkage * np.eye(len(centre)), offsets.T).T
    return np.asarray(np.einsum("ij,ij->i", offsets, scaled) + 1e-12)
