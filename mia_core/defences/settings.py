"""The defences that can be tried on a model, as named numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mia_core.base.errors import InputError
from mia_core.base.options import RECIPES, check_choice, check_number, check_whole

LANGUAGE_MODEL = "language_model"
_TREES = ("forest", "boosting")
_ITERATIVE = ("mlp", "boosting", "logistic", LANGUAGE_MODEL)
_ALL = (*RECIPES, LANGUAGE_MODEL)


@dataclass(frozen=True)
class Setting:
    """Whole bounds mean a whole number; bounds of 1 and 1, a switch."""

    layer: str
    models: tuple[str, ...]
    least: float
    most: float
    suggested: float


SETTINGS = {
    "epsilon": Setting("privacy", (LANGUAGE_MODEL,), 0.05, 100.0, 8.0),
    "min_leaf": Setting("regularisation", _TREES, 1, 100_000, 30),
    "max_depth": Setting("regularisation", _TREES, 1, 1_000, 3),
    "weight_decay": Setting("regularisation", _ITERATIVE, 0.001, 100.0, 3.0),
    "dropout": Setting("regularisation", (*_TREES, LANGUAGE_MODEL), 0.0, 0.9, 0.3),
    "label_smoothing": Setting("regularisation", _ITERATIVE, 0.0, 0.9, 0.1),
    "early_stopping": Setting("regularisation", ("mlp", "boosting"), 1, 1, 1),
    "epochs": Setting("regularisation", _ITERATIVE, 1, 10_000, 1),
    "dedupe": Setting("deduplication", _ALL, 1, 1, 1),
    "filter": Setting("filter", (LANGUAGE_MODEL,), 3, 50, 8),
    "noise": Setting("randomisation", _ALL, 0.0, 10.0, 0.3),
    "decimals": Setting("randomisation", RECIPES, 0, 6, 1),
}
_ON_PROBABILITIES = ("label_smoothing", "noise", "decimals")


def settings_for(model: str, *, is_regression: bool = False) -> dict[str, Setting]:
    return {
        name: setting
        for name, setting in SETTINGS.items()
        if model in setting.models and not (is_regression and name in _ON_PROBABILITIES)
    }


def check_settings(
    settings: Mapping[str, object], model: str, *, is_regression: bool = False
) -> dict[str, float]:
    allowed, checked = settings_for(model, is_regression=is_regression), dict[str, float]()
    for name, value in settings.items():
        bounds = allowed[check_choice("defence", name, allowed)]
        if isinstance(bounds.least, int):
            whole = 1 if value is True else value
            checked[name] = check_whole(name, whole, bounds.least, int(bounds.most))
        else:
            checked[name] = check_number(name, value, bounds.least, bounds.most)
    return checked


def check_trials(
    trials: Sequence[Mapping[str, object]], model: str, *, is_regression: bool = False
) -> list[dict[str, float]]:
    if trials and model not in _ALL:
        raise InputError(
            "Defences are tried on the recipes. Change your own estimator, and audit it again."
        )
    listed = [trials] if isinstance(trials, Mapping) else trials
    return [check_settings(each, model, is_regression=is_regression) for each in listed if each]


def parse_settings(text: str, model: str) -> dict[str, float]:
    """From "min_leaf=20,dedupe". A name alone takes its suggested value."""
    allowed, named = settings_for(model), dict[str, object]()
    for written, _, value in (item.partition("=") for item in text.split(",")):
        name = check_choice("defence", written.strip().replace("-", "_"), allowed)
        named[name] = _value(value) if value else allowed[name].suggested
    return check_settings(named, model)


def _value(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text
