"""From what the user gives to an auditor."""

from typing import Any

import pandas as pd

from mia_core.base.errors import InputError
from mia_core.models.classifier.auditor import ClassifierAuditor
from mia_core.models.classifier.recipes import make_estimator
from mia_core.models.classifier.records import encoded_records, labelled_study, own_records
from mia_core.tables.reading.read import Source, read_table
from mia_core.tables.table import Part, Reading


def open_classifier(
    members: Source, holdout: Source, target: str, model: Any, reading: Reading, seed: int
) -> ClassifierAuditor:
    """``model`` is the name of a recipe, or an estimator. A saved model is never loaded."""
    sources: dict[Part, Source] = {"members": members, "holdout": holdout}
    frames = {part: table for part, table in sources.items() if isinstance(table, pd.DataFrame)}
    if isinstance(model, str):
        estimator = make_estimator(model)
    elif not hasattr(model, "fit") or len(frames) < len(sources):
        raise InputError(
            "Give the name of a recipe as the model, or a scikit-learn estimator with both tables "
            "as DataFrames. Model files are never opened, as they can run code."
        )
    raw = {
        part: read_table(table, part, reading.sheets.get(part)) for part, table in sources.items()
    }
    study, target = labelled_study(raw, target, reading)
    if isinstance(model, str):
        return ClassifierAuditor(encoded_records(study, target), estimator, model, seed)
    records = own_records(study, target, frames, model)
    return ClassifierAuditor(records, model, type(model).__name__, seed)
