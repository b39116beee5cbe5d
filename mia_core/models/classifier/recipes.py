"""The models that the product can train by name."""

from typing import Any

from sklearn import ensemble, linear_model, neural_network

from mia_core.base.options import RECIPES, check_choice


def make_estimator(recipe: str, *, is_regression: bool = False) -> Any:
    # On a large table, boosting would set aside a tenth of the members and never fit them.
    kinds: dict[str, tuple[Any, Any, dict[str, Any]]] = {
        "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, {}),
        "mlp": (
            neural_network.MLPClassifier,
            neural_network.MLPRegressor,
            {"hidden_layer_sizes": (64,), "max_iter": 300},
        ),
        "boosting": (
            ensemble.HistGradientBoostingClassifier,
            ensemble.HistGradientBoostingRegressor,
            {"early_stopping": False},
        ),
        "logistic": (linear_model.LogisticRegression, linear_model.Ridge, {"max_iter": 1000}),
    }
    classifier, regressor, settings = kinds[check_choice("model", recipe, RECIPES)]
    return (regressor if is_regression else classifier)(**settings)
