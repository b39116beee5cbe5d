"""The classifiers that the product can train by name."""

from typing import Any

from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from mia_core.base.options import RECIPES, check_choice


def make_estimator(recipe: str) -> Any:
    makers = {
        "forest": lambda: RandomForestClassifier(100),
        "mlp": lambda: MLPClassifier((64,), max_iter=300),
        "boosting": HistGradientBoostingClassifier,
        "logistic": lambda: LogisticRegression(max_iter=1000),
    }
    return makers[check_choice("model", recipe, RECIPES)]()
