"""Whether a regression on the release gives the coefficients that the members give."""

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.evidence.auc import Z
from mia_core.synthetic.metrics.features import design_matrices
from mia_core.tables.table import Table

# Past this many times the variance that it would have alone, a coefficient is not identified.
_MOST_INFLATION = 1e4


def interval_overlap(members: Table, release: Table, target: str) -> float | None:
    """The mean overlap of the 95% intervals, from 0 to 1 (Karr et al., 2006).

    The model is linear; for a category, it predicts the commonest level. Both tables must hold only
    rows that have the target. A coefficient that the release cannot give counts 0.
    """
    ordered = Table({target: members.columns[target]} | dict(members.columns))
    real, released, owners = design_matrices(ordered, release)
    others = np.array(owners) != target
    if target not in owners or not others.any() or len(real) <= 2 * others.sum():
        return None
    (ours, our_reach), (theirs, their_reach) = (
        _fit(x[:, others], x[:, 0]) for x in (real, released)
    )
    shared = np.minimum(ours + our_reach, theirs + their_reach)
    shared -= np.maximum(ours - our_reach, theirs - their_reach)
    overlaps = np.nan_to_num(shared.clip(0) * (1 / our_reach + 1 / their_reach) / 4)
    return float(overlaps[is_known].mean()) if (is_known := our_reach > 0).any() else None


def _fit(features: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The coefficients, and their intervals' half-widths: NaN for those that are not identified."""
    features, values = features - features.mean(axis=0), values - values.mean()
    products = features.T @ features
    inverse = np.linalg.inv(products + 1e-9 * len(values) * np.eye(len(products)))
    slopes = inverse @ features.T @ values
    variance = ((values - features @ slopes) ** 2).sum() / max(len(values) - len(slopes) - 1, 1)
    inflation = inverse.diagonal() * products.diagonal()
    is_known = (inflation < _MOST_INFLATION) & (products.diagonal() > 1e-9) & (variance > 1e-12)
    return slopes, np.where(is_known, Z * np.sqrt(variance * abs(inverse.diagonal())), np.nan)
