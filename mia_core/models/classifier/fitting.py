"""Training one model, and asking it about every record."""

import warnings
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning

from mia_core.base.arrays import Array, Floats, Mask
from mia_core.models.calibration import cross_entropy
from mia_core.models.classifier import estimators


def fit(
    estimator: Any, features: Any, labels: Array, is_regression: bool, rows: Mask, seed: int
) -> Any:
    """A new copy of ``estimator``, trained on ``rows``."""
    if not is_regression and len(np.unique(labels[rows])) == 1:
        # A random half can miss a very rare class.
        return DummyClassifier().fit(features[rows], labels[rows])
    copy = estimators.untrained(estimator, seed)
    with warnings.catch_warnings():
        # The number of epochs is part of the recipe.
        warnings.simplefilter("ignore", ConvergenceWarning)
        if not is_regression and estimators.needs_numbered_classes(copy):
            return estimators.Renumbered(copy, features[rows], labels[rows])
        return copy.fit(features[rows], labels[rows])


def probabilities(model: Any, features: Any) -> Floats:
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(features), dtype=float)
    margins = np.asarray(model.decision_function(features), dtype=float)
    margins = margins if margins.ndim > 1 else np.column_stack([np.zeros(len(margins)), margins])
    return np.asarray(softmax(margins, axis=1))


def losses_and_hits(model: Any, features: Any, labels: Array) -> tuple[Floats, Mask]:
    """Each record's cross-entropy, and whether its class is the one predicted."""
    found, is_true = probabilities(model, features), labels[:, None] == model.classes_
    hits = is_true[np.arange(len(found)), found.argmax(axis=1)]
    return cross_entropy((found * is_true).sum(axis=1)), hits


def residuals(model: Any, features: Any, labels: Floats) -> Floats:
    """In standard deviations of the target."""
    predicted = np.asarray(model.predict(features), dtype=float).reshape(len(labels))
    return np.asarray((predicted - labels) / labels.std())


def shadow_errors(
    estimator: Any, features: Any, labels: Array, is_regression: bool, rows: Mask, seed: int
) -> Floats:
    """The residuals of a regression, or the losses of a classifier."""
    model = fit(estimator, features, labels, is_regression, rows, seed)
    if is_regression:
        return residuals(model, features, labels)
    return losses_and_hits(model, features, labels)[0]
