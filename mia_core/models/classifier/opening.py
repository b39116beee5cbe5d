"""From what the user gives to an auditor."""

from typing import Any

import pandas as pd
from sklearn.base import is_regressor

from mia_core.base.errors import InputError
from mia_core.base.options import RECIPES, check_choice
from mia_core.models.classifier.auditor import ClassifierAuditor
from mia_core.models.classifier.recipes import make_estimator
from mia_core.models.classifier.records import encoded_records, own_records
from mia_core.models.classifier.task import check_apart, read_task
from mia_core.tables.reading.read import Source, read_table
from mia_core.tables.table import Part, Reading


def open_classifier(
    members: Source, holdout: Source, target: str, model: Any, reading: Reading, seed: int
) -> ClassifierAuditor:
    """``model`` is the name of a recipe, or an estimator. A saved model is never loaded."""
    sources: dict[Part, Source] = {"members": members, "holdout": holdout}
    frames = {part: table for part, table in sources.items() if isinstance(table, pd.DataFrame)}
    if isinstance(model, str):
        check_choice("model", model, RECIPES)
    elif not hasattr(model, "fit") or len(frames) < len(sources):
        raise InputError(
            "Give the name of a recipe as the model, or a scikit-learn estimator with both tables "
            "as DataFrames. Model files are never opened, as they can run code."
        )
    raw = {
        part: read_table(table, part, reading.sheets.get(part)) for part, table in sources.items()
    }
    is_regression = (
        None
        if isinstance(model, str)
        else hasattr(model, "__sklearn_tags__") and is_regressor(model)
    )
    task = read_task(raw, target, reading, seed, is_regression=is_regression)
    check_apart(task)
    if isinstance(model, str):
        estimator = make_estimator(model, is_regression=task.is_regression)
        return ClassifierAuditor(encoded_records(task), estimator, model, seed)
    return ClassifierAuditor(own_records(task, frames, model), model, type(model).__name__, seed)
