"""A recipe with its defences on."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from mia_core.base.arrays import Array, Floats
from mia_core.base.scikit_learn import logistic_penalty
from mia_core.defences.randomisation import Randomiser
from mia_core.models.classifier.recipes import make_estimator


class Defended(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The shadow models are clones of it, so the attacker knows the defences."""

    def __init__(self, recipe: str, settings: Mapping[str, float], random_state: int = 0) -> None:
        self.recipe, self.settings, self.random_state = recipe, settings, random_state

    def fit(self, features: Floats, labels: Array) -> Self:
        self.classes_, weights = np.unique(labels), None
        if smoothing := self.settings.get("label_smoothing"):
            # Soft labels, as one weighted copy of each row for each class.
            count = len(self.classes_)
            weights = (
                smoothing / count + (1 - smoothing) * (labels[:, None] == self.classes_)
            ).ravel()
            features, labels = features.repeat(count, axis=0), np.tile(self.classes_, len(labels))
        estimator = regularised(self.recipe, self.settings).set_params(
            random_state=self.random_state
        )
        self.model_ = estimator.fit(features, labels, sample_weight=weights)
        return self

    def predict_proba(self, features: Floats) -> Floats:
        found: Floats = self.model_.predict_proba(features)
        if not {"noise", "decimals"} & self.settings.keys():
            return found
        decimals: Any = self.settings.get("decimals")
        noise = self.settings.get("noise", 0)
        randomiser = Randomiser(str(self.random_state), noise=noise, decimals=decimals)
        return randomiser.probabilities(features, found)


def regularised(recipe: str, settings: Mapping[str, float], *, is_regression: bool = False) -> Any:
    """The recipe, with each setting's counterpart in scikit-learn."""
    found: dict[str, object] = {}
    renamed = {"min_leaf": "min_samples_leaf", "max_depth": "max_depth", "epochs": "max_iter"}
    for name, value in settings.items():
        match name, recipe:
            case "weight_decay", "logistic" if not is_regression:
                found |= logistic_penalty(1 / value)
            case "weight_decay", _:
                found["l2_regularization" if recipe == "boosting" else "alpha"] = value
            case "dropout", _:
                found["max_samples" if recipe == "forest" else "max_features"] = 1.0 - value
            case "early_stopping", _:
                found["early_stopping"] = True
            case _ if name in renamed:
                found[renamed[name]] = value
    return make_estimator(recipe, is_regression=is_regression).set_params(**found)
