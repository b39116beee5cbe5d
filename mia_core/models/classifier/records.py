"""Members and holdout as one pool of features and labels."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mia_core.base.arrays import Array, Floats, Mask
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.models.validity import sets_overlap
from mia_core.space.encoding import Scale
from mia_core.tables.align import align
from mia_core.tables.checks.identities import shared_beyond_chance
from mia_core.tables.column_names import find_name
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Part, Reading, Study, Table, row_identities, stack

_MOST_LEVELS = 100
_FEWEST_ROWS_A_CLASS = 4


@dataclass(frozen=True)
class Records:
    """Members first. ``features`` is whatever the estimator takes: an array or a DataFrame."""

    study: Study
    target: str
    features: Any
    labels: Array
    findings: tuple[Finding, ...] = ()

    @property
    def is_member(self) -> Mask:
        return np.arange(len(self.labels)) < len(self.study.tables["members"])


def labelled_study(
    raw: Mapping[Part, RawTable], target: str, reading: Reading
) -> tuple[Study, str]:
    """The study, and the target's name as the members write it."""
    names = {p: find_name(target, list(table.columns), table.label) for p, table in raw.items()}
    target = names["members"]
    study = align(raw, replace(reading, roles={**reading.roles, target: "categorical"}))
    for part, table in study.tables.items():
        _check_target(table.columns.get(target, np.zeros(len(table))), target, raw[part], part)
    identities = row_identities(study.tables)
    is_named_twice = any(finding.code == "people_shared" for finding in study.findings)
    if is_named_twice or shared_beyond_chance(identities["members"], identities["holdout"]):
        raise sets_overlap(raw["members"].label, raw["holdout"].label)
    return study, target


def encoded_records(study: Study, target: str) -> Records:
    pool = stack(*study.tables.values())
    table = pool.select(pool.columns.keys() - {target})
    features = encode(table) if table.columns else np.empty((0, 0))
    if not features.size:
        raise InputError(
            "{file} has no column that varies besides {column}. Give the columns that the model "
            "learns from.",
            file=study.inputs["members"].name or "members",
            column=[target],
        )
    crowded = [name for name, c in table.categories.items() if len(np.unique(c)) > _MOST_LEVELS]
    grouped = Finding("levels_grouped", {"columns": crowded, "levels": _MOST_LEVELS})
    return Records(study, target, features, pool.columns[target], (grouped,) if crowded else ())


def own_records(
    study: Study, target: str, frames: Mapping[Part, pd.DataFrame], estimator: Any
) -> Records:
    """The user's cells exactly as they are, as their estimator was fitted on them."""
    names = {str(name).strip(): name for name in frames["members"].columns}
    label = names[find_name(target, list(names), "members")]
    expected = getattr(estimator, "feature_names_in_", None)
    wanted = [name for name in names.values() if name != label] if expected is None else [*expected]
    for part, frame in frames.items():
        if missing := [name for name in [*wanted, label] if name not in frame.columns]:
            raise InputError(
                "{file} lacks {columns}, which the model needs. Give the columns that it was "
                "fitted on.",
                file=part,
                columns=missing,
            )
    pool = pd.concat(frames.values(), ignore_index=True)
    return Records(study, target, pool[wanted], np.asarray(pool[label].to_list()))


def encode(table: Table) -> Floats:
    """Z-scores, a flag for each column with gaps, and an indicator for each common level."""
    blocks: list[Array] = [np.empty((len(table), 0))]
    for values in table.quantities.values():
        blocks += [scale.apply(values)] if (scale := Scale.fit(values)) else []
        blocks += [np.isnan(values)] if np.isnan(values).any() else []
    for codes in table.categories.values():
        levels, counts = np.unique(codes, return_counts=True)
        common = levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
        blocks.append(codes[:, None] == (common if len(levels) > 2 else common[1:]))
    return np.column_stack(blocks)


def _check_target(codes: Array, target: str, table: RawTable, part: Part) -> None:
    place = {"file": table.label, "column": [target]}
    if gaps := int((codes == 0).sum()):
        raise InputError(
            "In {file}, column {column} has no value in {rows} rows. Fill them in, or remove "
            "those rows.",
            rows=gaps,
            **place,
        )
    classes = len(np.unique(codes))
    if part == "members" and classes == 1:
        raise InputError(
            "In {file}, column {column} has one class only. Choose a column with two or more.",
            **place,
        )
    if part == "members" and classes * _FEWEST_ROWS_A_CLASS > len(codes):
        raise InputError(
            "In {file}, column {column} has {classes} different values, too many to be classes. "
            "Choose a category; for a regression, audit a table of its losses.",
            classes=classes,
            **place,
        )
