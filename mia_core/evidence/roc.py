"""ROC curves, thinned to what a chart needs and stripped of their thresholds."""

from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats

_LINEAR_POINTS = 100
_LOGARITHMIC_POINTS = 30


@dataclass(frozen=True)
class Roc:
    fpr: tuple[float, ...]
    tpr: tuple[float, ...]


def full_roc(members: Floats, holdout: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates at every threshold, from (0, 0) to (1, 1)."""
    inside, outside = np.sort(members, axis=None), np.sort(holdout, axis=None)
    thresholds = np.unique(np.concatenate([inside, outside]))
    fpr = np.append(0, outside.searchsorted(thresholds, "right")) / len(outside)
    tpr = np.append(0, inside.searchsorted(thresholds, "right")) / len(inside)
    return fpr, tpr


def roc_curve(members: Floats, holdout: Floats) -> Roc:
    """Points of the full curve, evenly spread along it and along a logarithmic axis."""
    fpr, tpr = full_roc(members, holdout)
    along = np.searchsorted(fpr + tpr, np.linspace(0, 2, _LINEAR_POINTS))
    low_rates = np.append(0, np.geomspace(1 / len(holdout), 1, _LOGARITHMIC_POINTS))
    kept = np.union1d(along, fpr.searchsorted(low_rates, "right") - 1)
    return Roc(tuple(fpr[kept].round(8).tolist()), tuple(tpr[kept].round(8).tolist()))
