"""Training one classifier, and asking it about every record."""

import warnings
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning

from mia_core.base.arrays import Array, Floats, Mask

_SMALLEST_PROBABILITY = 1e-15


def fit(estimator: Any, features: Any, labels: Array, rows: Mask, seed: int) -> Any:
    """A new copy of ``estimator``, trained on ``rows``, with every step's randomness seeded."""
    if len(np.unique(labels[rows])) == 1:
        # A random half can miss a very rare class.
        return DummyClassifier().fit(features[rows], labels[rows])
    copy = clone(estimator)
    seeds = [name for name in copy.get_params() if name.split("__")[-1] == "random_state"]
    copy.set_params(**dict.fromkeys(seeds, seed % 2**32))
    with warnings.catch_warnings():
        # The number of epochs is part of the recipe.
        warnings.simplefilter("ignore", ConvergenceWarning)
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
    truth = np.clip((found * is_true).sum(axis=1), _SMALLEST_PROBABILITY, 1)
    return np.abs(np.log(truth)), is_true[np.arange(len(found)), found.argmax(axis=1)]


def shadow_losses(estimator: Any, features: Any, labels: Array, rows: Mask, seed: int) -> Floats:
    return losses_and_hits(fit(estimator, features, labels, rows, seed), features, labels)[0]
