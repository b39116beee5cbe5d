"""A classifier recipe with its defences on."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from mia_core.base.arrays import Array, Floats, first_rows, group_equal_rows
from mia_core.base.scikit_learn import logistic_penalty
from mia_core.defences.randomisation import Randomiser
from mia_core.models.classifier.recipes import make_estimator


class Defended(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The shadow models are clones of it, so the attacker knows the defences."""

    def __init__(self, recipe: str, settings: Mapping[str, float], random_state: int = 0) -> None:
        self.recipe, self.settings, self.random_state = recipe, settings, random_state

    def fit(self, features: Floats, labels: Array) -> Self:
        if "dedupe" in self.settings:
            rows = first_rows(group_equal_rows([*features.T, labels], len(labels)))
            features, labels = features[rows], labels[rows]
        self.classes_, weights = np.unique(labels), None
        if smoothing := self.settings.get("label_smoothing"):
            # Soft labels, as one weighted copy of each row for each class.
            count = len(self.classes_)
            weights = (
                smoothing / count + (1 - smoothing) * (labels[:, None] == self.classes_)
            ).ravel()
            features, labels = features.repeat(count, axis=0), np.tile(self.classes_, len(labels))
        estimator = make_estimator(self.recipe).set_params(**self._regularisation())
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

    def _regularisation(self) -> dict[str, object]:
        """Each setting's counterpart in scikit-learn."""
        found: dict[str, object] = {"random_state": self.random_state}
        renamed = {"min_leaf": "min_samples_leaf", "max_depth": "max_depth", "epochs": "max_iter"}
        for name, value in self.settings.items():
            match name, self.recipe:
                case "weight_decay", "logistic":
                    found |= logistic_penalty(1 / value)
                case "weight_decay", recipe:
                    found["alpha" if recipe == "mlp" else "l2_regularization"] = value
                case "dropout", recipe:
                    found["max_samples" if recipe == "forest" else "max_features"] = 1.0 - value
                case "early_stopping", _:
                    found["early_stopping"] = True
                case _ if name in renamed:
                    found[renamed[name]] = value
        return found
